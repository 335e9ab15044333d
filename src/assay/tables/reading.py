"""Reading a user's file, whatever its format, whole or in chunks."""

import gzip
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePosixPath
from typing import BinaryIO, cast

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from assay.errors import AssayError
from assay.parameters import Reading
from assay.tables.delimited import DelimitedText
from assay.tables.layout import Layout, RawTable, without_empty_rows, without_totals
from assay.tables.limits import MOST_UNPACKED_BYTES, check_columns, check_limit, check_rows
from assay.tables.workbooks import read_sheet

CHUNK_CELLS = 1_000_000
WORTH_THREADS_BYTES = 2**23


def read_table(file: BinaryIO, name: str, settings: Reading) -> RawTable:
    chunks = []
    for chunk in read_chunks(file, name, settings, whole=True):
        check_rows(name, chunk.first_row + len(chunk.cells))
        chunks.append(chunk)
    cells = pd.concat([chunk.cells for chunk in chunks], ignore_index=True)
    return replace(chunks[-1], cells=cells, first_row=0)


def read_chunks(
    file: BinaryIO, name: str, settings: Reading, whole: bool = False
) -> Iterator[RawTable]:
    """Yield at least one chunk. With `whole`, a file too large to hold is refused at once."""
    name = PurePosixPath(name).name
    try:
        if _starts_with(file, b"\x1f\x8b"):
            file = cast(BinaryIO, gzip.GzipFile(fileobj=file))
        if _starts_with(file, b"PAR1"):
            yield from _parquet_chunks(file, name, whole)
        elif _starts_with(file, b"PK\x03\x04") or _starts_with(file, b"\xd0\xcf\x11\xe0"):
            cells, layout = read_sheet(file, name, settings)
            yield from _tidied([cells], layout, name, None)
        else:
            text = DelimitedText(file, name, settings)
            size, quoted = _survey(file, name) if whole else (0, True)
            chunks = text.chunks(size > WORTH_THREADS_BYTES, quoted)
            yield from _tidied(chunks, text.layout, name, text.delimiter)
    except (gzip.BadGzipFile, EOFError, zlib.error, pa.ArrowException) as error:
        raise AssayError(f"{name} is damaged or cut short ({error}). Export it again.") from error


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
        check_limit(name, file.tell(), MOST_UNPACKED_BYTES, "bytes of text", "Use a sample of it.")
    return file.tell(), quoted


def _parquet_chunks(file: BinaryIO, name: str, whole: bool) -> Iterator[RawTable]:
    parquet = pyarrow.parquet.ParquetFile(file, pre_buffer=False)
    rows, columns = parquet.metadata.num_rows, parquet.metadata.num_columns
    check_columns(name, columns)
    if whole:
        check_rows(name, rows)
        check_limit(name, 8 * rows * columns, MOST_UNPACKED_BYTES, "bytes", "Use a sample of it.")
    batches = parquet.iter_batches(max(1, CHUNK_CELLS // max(columns, 1)))
    first_row = 0
    for batch in batches if rows else [parquet.schema_arrow.empty_table()]:
        # Whole numbers with gaps must not turn into floats: they may be long IDs.
        frame = batch.to_pandas(
            ignore_metadata=True, types_mapper={pa.int64(): pd.Int64Dtype()}.get
        )
        chunk = RawTable.of(frame.drop(columns="__index_level_0__", errors="ignore"), name)
        chunk.first_row, first_row = first_row, first_row + len(frame)
        yield chunk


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

    held = None
    for frame in map(without_empty_rows, frames):
        if held is not None and len(frame) < 10:
            frame = pd.concat([held, frame], ignore_index=True)
        elif held is not None:
            yield finish(held)
        held = frame
    if held is not None:
        yield finish(without_totals(held, layout.notes))
