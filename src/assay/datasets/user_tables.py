"""Tables that come in: the example, a user's own, and new rows in chunks. None is written to."""

import hashlib
from collections.abc import Iterator, Sequence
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
from assay.parameters import Reading
from assay.tables.layout import RawTable
from assay.tables.reading import read_chunks, read_table
from assay.tables.writing import write_table

QUICK_TO_FAIL = {"connect_timeout": 4, "retries": {"max_attempts": 1}}


class UserTable(AbstractDataset):
    """A CSV, Excel or Parquet file, on disk or wherever fsspec reaches. No path loads as None."""

    def __init__(
        self,
        path: str | None,
        reading: dict[str, Any] | None = None,
        credentials: dict[str, Any] | None = None,
        metadata: dict[str, Any] | None = None,
    ) -> None:
        self.path, self.metadata, self._credentials = path, metadata, credentials or {}
        self.name = without_credentials(path or "")
        # The settings describe the plant's exports, not the one input file that Assay writes.
        own = not reading or self.name.endswith("holdout_input.csv")
        self.reading = Reading.automatic() if own else Reading.model_validate(reading)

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
            plain = {
                FileNotFoundError: "there is no such file",
                IsADirectoryError: "it is a folder",
            }
            reason = next((text for kind, text in plain.items() if isinstance(error, kind)), error)
            raise AssayError(f"{self.name} cannot be read: {reason}. Check the path.") from None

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

    def save(self, data: Any) -> None:
        raise AssayError(f"{self.name} is yours, and Assay does not write to it.")

    def preview(self) -> TablePreview:
        if not self.path:
            return table_preview(pd.DataFrame({"note": ["Not used in this run."]}))
        with self._opened() as file:
            return table_preview(next(read_chunks(file, self.name, self.reading)).cells)

    def _describe(self) -> dict[str, Any]:
        return {"filepath": self.name}


class ExampleTable(UserTable):
    """The generated table, which is neither written nor read where the user has their own."""

    def __init__(
        self, path: str, unless: str | None, metadata: dict[str, Any] | None = None
    ) -> None:
        super().__init__(None if unless else path, metadata=metadata)

    def save(self, data: pd.DataFrame) -> None:
        if self.path:
            write_table([data], Path(self.path))


class ChunkedTable(UserTable):
    """One file, or a folder's Parquet files in order of name, a chunk at a time."""

    notes: Sequence[str] = ()

    def load(self) -> Iterator[RawTable]:
        with self._storage() as (storage, path):
            paths = [path]
            if storage.isdir(path):
                paths = sorted(each for each in storage.find(path) if each.endswith(".parquet"))
            if not paths:
                raise AssayError(f"The folder {self.name} holds no .parquet file. Name a file.")
            for each in paths:
                with storage.open(each, "rb") as file:
                    for chunk in read_chunks(file, without_credentials(each), self.reading):
                        self.notes = chunk.notes
                        yield chunk
