"""Tables that come in: the example, a user's own, and new rows. None is written to."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO

import fsspec
import pandas as pd
from kedro.io import AbstractDataset
from kedro_datasets._typing import TablePreview

from assay.datasets.files import table_preview
from assay.errors import AssayError, require_extra, without_credentials
from assay.parameters.sections import ReadingSettings
from assay.tables.formats.reading import TableFile, read_chunks, read_table
from assay.tables.formats.writing import write_table

QUICK_TO_FAIL = {"connect_timeout": 4, "retries": {"max_attempts": 1}}
PLAIN_REASONS: dict[type, str] = {
    FileNotFoundError: "there is no such file",
    IsADirectoryError: "it is a folder",
}


class UserFile(AbstractDataset):
    """A file on disk, or wherever fsspec reaches."""

    def __init__(
        self,
        path: str | None,
        credentials: dict[str, Any] | None = None,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        self.path = path
        self.name = without_credentials(path or "")
        self.metadata = metadata
        self._credentials = credentials or {}

    @contextmanager
    def _storage(self) -> Iterator[tuple[Any, str]]:
        path = self.path or ""
        try:
            if "://" not in path:
                yield fsspec.filesystem("file"), path
            elif path.startswith("s3://"):
                require_extra("s3fs", "team", "Reading from S3")
                yield fsspec.url_to_fs(path, **{"config_kwargs": QUICK_TO_FAIL} | self._credentials)
            else:
                yield fsspec.url_to_fs(path)
        except (AssayError, MemoryError):
            raise
        except Exception as error:
            # Each storage library has errors of its own, but on disk all others are Assay's.
            if "://" not in path and not isinstance(error, OSError):
                raise
            reason = PLAIN_REASONS.get(type(error), error)
            raise AssayError(f"{self.name} cannot be read: {reason}. Check the path.") from None

    def save(self, data: Any) -> None:
        raise AssayError(f"{self.name} is yours, and Assay does not write to it.")

    def _exists(self) -> bool:
        with self._storage() as (storage, path):
            return bool(self.path and storage.exists(path))

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self.name}


class UserTable(UserFile):
    """The cells of a CSV, Excel or Parquet file. No path loads as None."""

    def __init__(
        self,
        path: str | None,
        reading: dict[str, Any] | None = None,
        credentials: dict[str, Any] | None = None,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        super().__init__(path, credentials, metadata)
        self.reading = (
            ReadingSettings.model_validate(reading) if reading else ReadingSettings.automatic()
        )

    @contextmanager
    def _opened(self) -> Iterator[BinaryIO]:
        with self._storage() as (storage, path), storage.open(path, "rb") as file:
            yield file

    @cached_property
    def digest(self) -> str | None:
        if not self.path:
            return None
        digest = hashlib.sha256()
        with self._opened() as file:
            while block := file.read(2**22):
                digest.update(block)
        return digest.hexdigest()

    def load(self) -> Any:
        if not self.path:
            return None
        with self._opened() as file:
            return replace(read_table(file, self.name, self.reading), digest=self.digest or "")

    def preview(self) -> TablePreview:
        if not self.path:
            return table_preview(pd.DataFrame({"note": ["Not used in this run."]}))
        with self._opened() as file:
            return table_preview(next(read_chunks(file, self.name, self.reading)).cells)


class ExampleTable(UserTable):
    """The generated table, which is neither written nor read where the user has their own."""

    def __init__(
        self, path: str, unless: str | None, metadata: dict[str, Any] | None = None
    ) -> None:
        super().__init__(None if unless else path, metadata=metadata)

    def save(self, data: pd.DataFrame) -> None:
        if self.path:
            write_table([data], Path(self.path))


class NewRows(UserFile):
    """Open files, since only the model knows how to read them.

    With `folders`, a folder gives its Parquet files in order of name.
    """

    def __init__(self, path: str | None, folders: bool = False, **options: Any) -> None:
        super().__init__(path, **options)
        self.folders = folders

    def load(self) -> Iterator[TableFile]:
        if not self.path:
            raise AssayError(
                "Name the new rows with inference.table, or use `assay predict` or `assay monitor`."
            )
        return self._files()

    def _files(self) -> Iterator[TableFile]:
        with self._storage() as (storage, path):
            paths = [path]
            if self.folders and storage.isdir(path):
                paths = sorted(each for each in storage.find(path) if each.endswith(".parquet"))
            if not paths:
                raise AssayError(f"The folder {self.name} holds no .parquet file. Name a file.")
            for each in paths:
                with storage.open(each, "rb") as stream:
                    yield TableFile(stream, without_credentials(each))
