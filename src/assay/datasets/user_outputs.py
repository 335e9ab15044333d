"""Files that go where the user says. Only a file that Assay wrote before is ever replaced."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import pandas as pd

from assay.datasets.files import File, JsonFile, TextFile
from assay.errors import AssayError
from assay.model.model import Scored, notes_on_lacking
from assay.parameters.sections import ReadingSettings
from assay.tables.formats.reading import read_chunks
from assay.tables.formats.writing import write_table

SIGNATURE = "Assay monitor"
RESULT_COLUMNS = (
    r"(.*\n)*prediction(\n(score.*|lower|upper))+\nunfamiliar"
    r"(\nreview)?(\nshort_history)?(\nreasons)?(\naudit)?(\nmodel_name\nmodel_version)?"
)


def _refuse_to_replace(path: Path, is_ours: Callable[[Path], bool]) -> None:
    if path.parent.is_file():
        raise AssayError(
            f"{path.parent} is a file, where a folder is needed. Choose another --out."
        )
    if path.is_dir() or (path.exists() and path.stat().st_size and not is_ours(path)):
        raise AssayError(f"{path} exists, and Assay did not write it. Choose another --out.")


def _is_predictions(path: Path) -> bool:
    with suppress(AssayError), path.open("rb") as file:
        names = next(read_chunks(file, path.name, ReadingSettings.automatic())).cells.columns
        # A column that the user added among Assay's makes the file theirs.
        return bool(re.fullmatch(RESULT_COLUMNS, "\n".join(names)))
    return False


def _is_monitoring(path: Path) -> bool:
    with path.open("rb") as file:
        return SIGNATURE.encode() in file.read(400)


class PredictionsFile(File):
    """Takes the whole stream of chunks in one save, so that the file appears only when complete."""

    on_progress: Callable[[int], None] = staticmethod(lambda rows: None)
    rows = flagged = audited = 0
    columns: Sequence[str] = ()
    _notes: Sequence[str] = ()
    _lacking: Counter[str] = Counter()  # noqa: RUF012 - it is replaced, never changed

    @property
    def notes(self) -> list[str]:
        return [*self._notes, *notes_on_lacking(self._lacking)]

    def read(self) -> pd.DataFrame:
        with self.filepath.open("rb") as file:
            chunks = read_chunks(file, self.filepath.name, ReadingSettings.automatic())
            return pd.concat(chunk.cells for chunk in chunks)

    def write(self, data: Iterator[Scored]) -> None:
        if self.filepath.suffix.lower() in (".xls", ".gz"):
            raise AssayError(
                f"Assay cannot write {self.filepath.name}. Use .csv, .xlsx or .parquet."
            )
        _refuse_to_replace(self.filepath, _is_predictions)
        write_table(map(self._count, data), self.filepath)

    def save(self, data: Any) -> None:
        self.write(data)

    def _count(self, chunk: Scored) -> pd.DataFrame:
        # Of a folder's files, some may lack a column that is only passed through.
        self.columns = self.columns or chunk.table.columns.tolist()
        table = chunk.table.reindex(columns=self.columns)
        # Chunks mostly repeat one another's notes, with other figures. A join's are running totals.
        self._notes = max(chunk.notes, self._notes, key=len)
        self._lacking = self._lacking + chunk.lacking
        if "audit" in table and table["audit"].dtype == bool:
            self.audited += int(table["audit"].sum())
        self.rows += len(table)
        self.flagged += int(table.get("review", table["unfamiliar"]).sum())
        self.on_progress(self.rows)
        return table


class MonitorPage(TextFile):
    def write(self, data: Any) -> None:
        _refuse_to_replace(self.filepath, _is_monitoring)
        super().write(data)


class MonitorSummary(JsonFile):
    def write(self, data: Any) -> None:
        _refuse_to_replace(self.filepath, _is_monitoring)
        super().write({"generator": SIGNATURE} | data)
