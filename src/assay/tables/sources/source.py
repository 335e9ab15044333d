"""A table wherever it lies, read in chunks or whole."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import Any

import pandas as pd

from assay.errors import AssayError, quoted, require_extra, without_credentials
from assay.parameters.sections import ReadingSettings
from assay.tables.formats.layout import RawTable
from assay.tables.formats.reading import read_chunks
from assay.tables.limits import check_rows
from assay.tables.sources import listing
from assay.tables.sources.databases import is_a_database, query_chunks
from assay.tables.sources.stacking import stack
from assay.text.locations import is_a_glob, place_and_part, without_login
from assay.text.names import are_mostly_the_same, match_headers

QUICK_TO_FAIL = {"connect_timeout": 4, "retries": {"max_attempts": 1}}


@dataclass(frozen=True)
class Source:
    """A file, a folder, a glob or a database. A closing #NAME picks a sheet or a table."""

    location: str
    query: str | None = None
    credentials: dict[str, Any] = field(default_factory=dict, repr=False)
    output: str | None = None  # a file that this run writes, and so no part of the table

    @property
    def name(self) -> str:
        return PurePosixPath(without_login(self.location).replace("\\", "/")).name

    def read(self, settings: ReadingSettings, columns: Sequence[str] = ()) -> RawTable:
        chunks, rows = [], 0
        for chunk in self.chunks(settings, columns, whole=True):
            check_rows(self.name, rows := rows + len(chunk.cells))
            chunks.append(chunk)
        return stack(chunks, self.name, settings.decimal)

    def chunks(
        self, settings: ReadingSettings, columns: Sequence[str] = (), *, whole: bool = False
    ) -> Iterator[RawTable]:
        """Yield at least one. `columns` are those that a model needs, if it is read for one."""
        place, part = place_and_part(self.location)
        if is_a_database(place):
            login = self.credentials.get("database", {})
            yield from query_chunks(place, self.name, query=self.query, table=part, login=login)
            return
        if self.query:
            raise AssayError(f"--query needs a database, and {self.name} is none. Leave it out.")
        if part:
            settings = settings.model_copy(update={"sheet": part})
        first = None
        for chunk in self._file_chunks(settings, columns, whole):
            first = first or chunk
            _check_alike(chunk, first, self.name, columns)
            yield chunk

    def _file_chunks(
        self, settings: ReadingSettings, columns: Sequence[str], whole: bool
    ) -> Iterator[RawTable]:
        with self._storage() as (storage, path):
            paths, root, notes = self._files(storage, path)
            for each in paths:
                name, values = without_credentials(each), listing.partitions(each, root, columns)
                with storage.open(each, "rb") as file:
                    for chunk in read_chunks(file, name, settings, columns, whole=whole):
                        if notes:
                            own = [f"{chunk.name}: {note}" for note in chunk.notes]
                            chunk = replace(chunk, notes=notes + own)
                        yield _with_partitions(chunk, values)

    def digest(self, as_read: RawTable | None = None) -> str:
        """Of a file's bytes, of those of several with their partitions, or of a query's rows."""
        digest = hashlib.sha256()
        if is_a_database(self._place):
            for chunk in [as_read] if as_read else self.chunks(ReadingSettings.automatic()):
                rows = pd.util.hash_pandas_object(chunk.cells, index=False)
                digest.update(rows.to_numpy().tobytes())
            return digest.hexdigest()
        with self._storage() as (storage, path):
            paths, root, _ = self._files(storage, path)
            for each in paths:
                if partitions := listing.partitions(each, root, wanted=()):
                    digest.update(repr(partitions).encode())
                with storage.open(each, "rb") as file:
                    while block := file.read(2**22):
                        digest.update(block)
        return digest.hexdigest()

    def exists(self) -> bool:
        if is_a_database(self._place):
            return True
        with self._storage() as (storage, path):
            return bool(storage.exists(path) or storage.glob(path))

    @property
    def _place(self) -> str:
        return place_and_part(self.location)[0]

    def _files(self, storage: Any, path: str) -> tuple[list[str], PurePosixPath, list[str]]:
        """The files, the folder that holds them, and a note on what was read if they are many."""
        is_served = self.location.startswith(("http://", "https://"))
        if is_served or storage.isfile(path) or not (is_a_glob(path) or storage.isdir(path)):
            return [path], PurePosixPath(path).parent, []
        tables, others = listing.list_files(storage, path)
        tables = [each for each in tables if Path(each) != Path(self.output or "")]
        if not tables:
            raise AssayError(
                f"{self.location} holds no CSV, Excel or Parquet file. Check the path."
            )
        note = f"Read {len(tables):,} file(s) in order of name"
        if others:
            note += f", but not {quoted((PurePosixPath(each).name for each in others), most=3)}"
        return tables, listing.root_of(storage, path), [f"{note}."]

    @contextmanager
    def _storage(self) -> Iterator[tuple[Any, str]]:
        import fsspec

        place = self._place
        try:
            if "://" not in place:
                yield fsspec.filesystem("file"), Path(place).absolute().as_posix()
            elif place.startswith("s3://"):
                require_extra("s3fs", "team", "Reading from S3")
                options = {"config_kwargs": QUICK_TO_FAIL} | self.credentials.get("storage", {})
                yield fsspec.url_to_fs(place, **options)
            else:
                yield fsspec.url_to_fs(place)
        except (AssayError, MemoryError):
            raise
        except Exception as error:
            # Each storage library has errors of its own, but on disk all others are Assay's.
            if "://" not in place and not isinstance(error, OSError):
                raise
            reason = "there is no such file" if isinstance(error, FileNotFoundError) else error
            raise AssayError(f"{place} cannot be read: {reason}. Check the path.") from None


def _check_alike(table: RawTable, first: RawTable, source: str, needed: Sequence[str]) -> None:
    if table.cells.columns.equals(first.cells.columns):
        return
    own, usual = (match_headers(needed, each.cells.columns).keys() for each in (table, first))
    if own != usual:
        lacking, columns = (table, usual - own) if usual - own else (first, own - usual)
        raise AssayError(
            f"In {source}, {lacking.name} lacks {quoted(sorted(columns))}, which the model needs. "
            "Add that, or leave the file out."
        )
    if not own and not are_mostly_the_same(first.cells.columns, table.cells.columns):
        raise AssayError(
            f"In {source}, {table.name} has mostly other columns than {first.name}. Name the "
            "files that belong together with a glob such as 'line_*.csv', and others with --join."
        )


def _with_partitions(table: RawTable, values: dict[str, str | None]) -> RawTable:
    present = match_headers(values, table.cells.columns)
    added = {
        column: pd.Series(value, table.cells.index, dtype="str")
        for column, value in values.items()
        if column not in present
    }
    return replace(table, cells=table.cells.assign(**added)) if added else table
