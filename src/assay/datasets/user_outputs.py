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
from assay.improvement.what_if import Tally
from assay.model.scored import Scored, notes_on_lacking
from assay.parameters.sections import ReadingSettings
from assay.tables.formats.reading import read_chunks
from assay.tables.formats.writing import write_table

WHAT_IF_COLUMNS = (
    r"(.*\n)*prediction_before(\n.*_(before|after))+\nleaves_data(\nmodel_name\nmodel_version)?"
)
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


class PredictionsFile(File):
    """Takes the whole stream of chunks in one save, so that the file appears only when complete."""

    own_columns = RESULT_COLUMNS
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
        _refuse_to_replace(self.filepath, self._is_ours)
        write_table(map(self._count, data), self.filepath)

    def save(self, data: Any) -> None:
        self.write(data)

    def _is_ours(self, path: Path) -> bool:
        with suppress(AssayError), path.open("rb") as file:
            names = next(read_chunks(file, path.name, ReadingSettings.automatic())).cells.columns
            # A column that the user added among Assay's makes the file theirs.
            return bool(re.fullmatch(self.own_columns, "\n".join(names)))
        return False

    def _count(self, chunk: Scored) -> pd.DataFrame:
        # Of a folder's files, some may lack a column that is only passed through.
        self.columns = self.columns or chunk.table.columns.tolist()
        table = chunk.table.reindex(columns=self.columns)
        # Chunks mostly repeat one another's notes, with other figures. A join's are running totals.
        self._notes = max(chunk.notes, self._notes, key=len)
        self._lacking = self._lacking + chunk.lacking
        self._tally(table)
        self.rows += len(table)
        self.on_progress(self.rows)
        return table

    def _tally(self, table: pd.DataFrame) -> None:
        if "audit" in table and table["audit"].dtype == bool:
            self.audited += int(table["audit"].sum())
        self.flagged += int(table.get("review", table["unfamiliar"]).sum())


class WhatIfFile(PredictionsFile):
    own_columns = WHAT_IF_COLUMNS

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.tally = Tally()

    def _tally(self, table: pd.DataFrame) -> None:
        self.tally = self.tally.with_rows(table)


class SignedPage(TextFile):
    """It names its generator near its start, by which it is known again."""

    def __init__(self, generator: str, **options: Any) -> None:
        super().__init__(**options)
        self.generator = generator

    def write(self, data: Any) -> None:
        _refuse_to_replace(self.filepath, self._is_ours)
        super().write(data)

    def _is_ours(self, path: Path) -> bool:
        with path.open("rb") as file:
            return self.generator.encode() in file.read(400)


class SignedSummary(SignedPage, JsonFile):
    def write(self, data: Any) -> None:
        super().write({"generator": self.generator} | data)
