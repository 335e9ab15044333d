"""Files under data/. Each is written whole or not at all, and previews itself in kedro-viz."""

import json
from abc import abstractmethod
from operator import attrgetter
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from kedro.io import AbstractDataset
from kedro_datasets._typing import HTMLPreview, JSONPreview, PlotlyPreview, TablePreview

# Every stored type must be known before a file is read.
import assay.challenge.trials
import assay.evaluation.result
import assay.learning.tuning
import assay.model.release  # noqa: F401
from assay.errors import AssayError
from assay.storage import archive
from assay.storage.files import as_json, write_text
from assay.tables.formats.writing import write_table

PREVIEW_ROWS, PREVIEW_COLUMNS = 20, 40


def table_preview(table: pd.DataFrame) -> TablePreview:
    corner = table.iloc[:PREVIEW_ROWS, :PREVIEW_COLUMNS].round(4)
    return TablePreview(corner.astype("str").fillna("").to_dict("split"))


class File(AbstractDataset):
    """Keeps what it saved, so that the next node need not read it back."""

    def __init__(self, filepath: str, metadata: dict[str, Any] | None = None) -> None:
        self.filepath = Path(filepath)
        self.metadata = metadata
        self._held: Any = None

    @abstractmethod
    def read(self) -> Any: ...

    @abstractmethod
    def write(self, data: Any) -> None: ...

    def load(self) -> Any:
        if self._held is None:
            if not self.filepath.exists():
                raise AssayError(
                    f"{self.filepath} does not exist yet. Run the stage that makes it."
                )
            self._held = self.read()
        return self._held

    def save(self, data: Any) -> None:
        self.write(data)
        self._held = data

    def _release(self) -> None:
        self._held = None
        # Arrow keeps what a large table took, unless it is told to hand it back.
        pa.default_memory_pool().release_unused()

    def _exists(self) -> bool:
        return self.filepath.exists()

    def _describe(self) -> dict[str, Any]:
        return {"filepath": str(self.filepath)}


class StoredObject(File):
    """Any of Assay's own objects, in the pickle-free format of `assay.storage`."""

    def read(self) -> Any:
        return archive.load(self.filepath)

    def write(self, data: Any) -> None:
        archive.dump(data, self.filepath)


class StoredRows(StoredObject):
    def preview(self, shown: str) -> TablePreview:
        return table_preview(attrgetter(shown)(self.read()))


class CsvFile(File):
    def read(self) -> pd.DataFrame:
        return pd.read_csv(
            self.filepath, keep_default_na=False, na_values=[""], float_precision="round_trip"
        )

    def write(self, data: pd.DataFrame) -> None:
        write_table([data], self.filepath)

    def preview(self) -> TablePreview:
        return table_preview(pd.read_csv(self.filepath, nrows=PREVIEW_ROWS))


class TextFile(File):
    def read(self) -> Any:
        return self.filepath.read_text(encoding="utf-8")

    def write(self, data: Any) -> None:
        write_text(self.filepath, data)


class MarkdownFile(TextFile):
    def preview(self) -> HTMLPreview:
        return HTMLPreview(self.read())


class JsonFile(TextFile):
    def read(self) -> Any:
        return json.loads(super().read())

    def write(self, data: Any) -> None:
        super().write(as_json(data, indent=2) + "\n")

    def preview(self) -> JSONPreview:
        return JSONPreview(super().read())


class FigureFile(JsonFile):
    def preview(self) -> PlotlyPreview:
        return PlotlyPreview(self.read())
