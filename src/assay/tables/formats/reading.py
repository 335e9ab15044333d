"""Reading a user's file, whatever its format, whole or in chunks."""

import gzip
import zlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import BinaryIO, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from assay.errors import AssayError
from assay.parameters.sections import ReadingSettings
from assay.tables.formats.delimited import open_text
from assay.tables.formats.layout import Layout, RawTable, without_empty_rows, without_totals
from assay.tables.formats.workbooks import read_sheet
from assay.tables.limits import MAX_UNPACKED_BYTES, check_columns, check_limit, check_rows

CHUNK_CELLS = 1_000_000


WORTH_THREADS_BYTES = 2**23
# A shorter last chunk joins the one before it, so that a totals row is seen among real rows.
MIN_LAST_CHUNK_ROWS = 10

GZIP, PARQUET, XLSX, XLS = b"\x1f\x8b", b"PAR1", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class TableFile:
    """An open file, which a model reads with the settings that it carries."""

    stream: BinaryIO
    name: str


def read_table(
    file: BinaryIO, name: str, settings: ReadingSettings, columns: Sequence[str] = ()
) -> RawTable:
    chunks = []
    for chunk in read_chunks(file, name, settings, columns, whole=True):
        check_rows(name, chunk.first_row + len(chunk.cells))
        chunks.append(chunk)
    cells = pd.concat([chunk.cells for chunk in chunks], ignore_index=True)
    return replace(chunks[-1], cells=cells, first_row=0)


def read_chunks(
    file: BinaryIO,
    name: str,
    settings: ReadingSettings,
    columns: Sequence[str] = (),
    *,
    whole: bool = False,
) -> Iterator[RawTable]:
    """Yield at least one chunk. With `whole`, a file too large to hold is refused at once.

    `columns` are those that a model needs, where the file is read for one.
    """
    name = PurePosixPath(name).name
    try:
        if _starts_with(file, GZIP):
            file = cast(BinaryIO, gzip.GzipFile(fileobj=file))
        if _starts_with(file, PARQUET):
            yield from _parquet_chunks(file, name, whole)
        elif _starts_with(file, XLSX) or _starts_with(file, XLS):
            cells, layout = read_sheet(file, name, settings)
            yield from _tidied([cells], layout, name, delimiter=None)
        else:
            text = open_text(file, name, settings, columns)
            size, quoted = _survey(file, name) if whole else (0, True)
            chunks = text.chunks(at_once=size > WORTH_THREADS_BYTES, quoted=quoted)
            yield from _tidied(chunks, text.layout, name, text.delimiter)
    except (gzip.BadGzipFile, EOFError, zlib.error, pa.ArrowException) as error:
        raise AssayError(f"{name} is damaged or cut short ({error}). Export it again.") from error
    except OSError as error:
        raise AssayError(f"{name} cannot be read: {error}. Check the path.") from error


def _starts_with(file: BinaryIO, signature: bytes) -> bool:
    start = file.read(len(signature))
    file.seek(0)
    return start == signature


def _survey(file: BinaryIO, name: str) -> tuple[int, bool]:
    """The size, and whether any cell is quoted. Limits are checked before any memory is spent."""
    lines, quoted = 0, False
    file.seek(0)
    while block := file.read(2**20):
        lines += int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord("\n")))
        quoted = quoted or b'"' in block
        check_rows(name, lines - 1)
        check_limit(name, file.tell(), MAX_UNPACKED_BYTES, "bytes of text", "Use a sample of it.")
    return file.tell(), quoted


def _parquet_chunks(file: BinaryIO, name: str, whole: bool) -> Iterator[RawTable]:
    parquet = pyarrow.parquet.ParquetFile(file, pre_buffer=False)
    rows, columns = parquet.metadata.num_rows, parquet.metadata.num_columns
    check_columns(name, columns)
    if whole:
        check_rows(name, rows)
        check_limit(name, 8 * rows * columns, MAX_UNPACKED_BYTES, "bytes", "Use a sample of it.")
    batches = parquet.iter_batches(max(1, CHUNK_CELLS // max(columns, 1)))
    first_row = 0
    for batch in batches if rows else [parquet.schema_arrow.empty_table()]:
        # Whole numbers with gaps must not turn into floats: they may be long IDs.
        frame = batch.to_pandas(
            ignore_metadata=True, types_mapper={pa.int64(): pd.Int64Dtype()}.get
        )
        chunk = RawTable.of(frame.drop(columns="__index_level_0__", errors="ignore"), name)
        yield replace(chunk, first_row=first_row)
        first_row += len(frame)


def _tidied(
    frames: Iterable[pd.DataFrame], layout: Layout, name: str, delimiter: str | None
) -> Iterator[RawTable]:
    """Drop empty rows everywhere and totals from the last chunk, which needs a look ahead."""
    first_row = 0

    def finish(cells: pd.DataFrame) -> RawTable:
        nonlocal first_row
        blank = [
            header
            for header in cells.columns.intersection(layout.unnamed)
            if without_empty_rows(cells[[header]]).empty
        ]
        cells = cells.drop(columns=blank).reset_index(drop=True)
        chunk = RawTable(cells, name, delimiter, layout.notes, first_row=first_row)
        first_row += len(cells)
        return chunk

    previous = None
    for frame in map(without_empty_rows, frames):
        if previous is not None and len(frame) < MIN_LAST_CHUNK_ROWS:
            frame = pd.concat([previous, frame], ignore_index=True)
        elif previous is not None:
            yield finish(previous)
        previous = frame
    if previous is not None:
        yield finish(without_totals(previous, layout.notes))
