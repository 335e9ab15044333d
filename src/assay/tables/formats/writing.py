"""Writing tables in which text stays text, even when a spreadsheet opens them."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

from assay.errors import AssayError
from assay.storage.files import replacing
from assay.tables.formats.layout import RawTable
from assay.text.names import FORMULA

EXCEL_ROWS = 1_048_575
_PLAIN_NUMBER = r"[+-]?[\d.,]+(?:[eE][+-]?\d+)?"


def guard(text: pd.Series) -> pd.Series:
    """Put a quote before text that a spreadsheet would run."""
    risky = text.str.match(FORMULA, na=False)
    if not risky.any():
        return text
    return text.mask(risky & ~text.str.fullmatch(_PLAIN_NUMBER, na=False), "'" + text)


def write_table(chunks: Iterable[pd.DataFrame], path: Path) -> None:
    """The extension picks Parquet, Excel or CSV. Only Excel holds all chunks at once."""
    writers = {".parquet": _write_parquet, ".xlsx": _write_excel}
    write = writers.get(path.suffix.lower(), _write_csv)
    with replacing(path) as draft:
        write(chunks, draft)


def _write_csv(chunks: Iterable[pd.DataFrame], path: Path) -> None:
    with path.open("wb") as file:
        for index, chunk in enumerate(chunks):
            if index == 0:
                headers = guard(pd.Series(chunk.columns, dtype="str"))
                file.write(pd.DataFrame(columns=headers).to_csv(index=False).encode())
            columns = [_for_csv(chunk[name]) for name in chunk]
            table = pa.table(columns, names=[str(name) for name in chunk])
            plain = not any(
                column.str.contains('[",\r\n]').any() for column in columns if column.dtype == "str"
            )
            options = pyarrow.csv.WriteOptions(
                include_header=False, quoting_style="none" if plain else "needed"
            )
            pyarrow.csv.write_csv(table, file, options)


def _for_csv(column: pd.Series) -> pd.Series:
    return column if column.dtype.kind in "biuf" else guard(column.astype("str"))


def _write_parquet(chunks: Iterable[pd.DataFrame], path: Path) -> None:
    tables = (pa.Table.from_pandas(chunk, preserve_index=False) for chunk in chunks)
    first = next(tables)
    with pyarrow.parquet.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table.cast(first.schema))


def _write_excel(chunks: Iterable[pd.DataFrame], path: Path) -> None:
    held = []
    for chunk in chunks:
        held.append(chunk)
        if sum(map(len, held)) > EXCEL_ROWS:
            raise AssayError(f"Excel holds {EXCEL_ROWS:,} rows. Write to .csv or .parquet instead.")
    table = pd.concat(held).replace([np.inf, -np.inf], np.nan)
    zoned = table.select_dtypes("datetimetz").columns
    options = {"options": {"strings_to_formulas": False, "strings_to_urls": False}}
    with path.open("wb") as file:
        table.astype(dict.fromkeys(zoned, "str")).to_excel(
            file, index=False, engine="xlsxwriter", engine_kwargs=options
        )


def frame_as_parquet(frame: pd.DataFrame) -> bytes:
    if not isinstance(frame, pd.DataFrame):
        raise AssayError(f"Give a pandas DataFrame or a path, not a {type(frame).__name__}.")
    cells = RawTable.of(frame).cells.infer_objects()
    # Parquet has one type for each column, and text can hold whatever is mixed in one.
    objects = [name for name, dtype in cells.dtypes.items() if dtype == "object"]
    mixed = [name for name in objects if pd.api.types.infer_dtype(cells[name]) != "boolean"]
    return cells.astype(dict.fromkeys(mixed, "str")).to_parquet(index=False)
