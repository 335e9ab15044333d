"""Finding the table inside an export: the header, a units row, a totals row and empty rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from statistics import median_high

import numpy as np
import pandas as pd

from assay.errors import AssayError
from assay.tables.limits import check_columns
from assay.text.names import GAPS, POSSIBLE_GAPS, distinct_headers, label_key

HEAD_ROWS = 60
MIN_HEADER_WIDTH = 0.75  # of the usual row's

Row = Sequence[object]

_NUMBER_LIKE = re.compile(r"[<>(]?\s*[+\-−]?[\d.,'\s]*\d[.,]?([eE][+-]?\d+)?\s*[%)]?")
_TOTAL = re.compile(
    r"(grand |sub)?(totals?|sum|summe|gesamt|totale?|totaal|average|mean|count)\b\W*(\d+ \w+)?",
    re.IGNORECASE,
)


@dataclass
class RawTable:
    """Cells as the file holds them: text, or values where the format has types."""

    cells: pd.DataFrame
    name: str = "The table"
    delimiter: str | None = None
    notes: list[str] = field(default_factory=list)
    digest: str = ""
    first_row: int = 0  # of a chunk, within its file

    @classmethod
    def of(cls, frame: pd.DataFrame, name: str = "The table") -> "RawTable":
        check_columns(name, frame.shape[1])
        given = frame.columns.tolist()
        headers = distinct_headers(given)
        cells = frame if headers == given else frame.set_axis(headers, axis=1)
        for header, dtype in zip(headers, cells.dtypes.tolist(), strict=True):
            if dtype == np.object_ and any(map(pd.api.types.is_list_like, cells[header])):
                cells = cells.astype({header: "str"})
        return cls(cells, name)


@dataclass(frozen=True)
class Layout:
    headers: list[str]
    unnamed: list[str]
    first_data_row: int
    notes: list[str]


def _is_filled(cell: object) -> bool:
    return cell is not None and bool(str(cell).strip())


def _is_number(cell: object) -> bool:
    return not isinstance(cell, bool) and bool(_NUMBER_LIKE.fullmatch(str(cell).strip()))


def _is_word(cell: object) -> bool:
    return isinstance(cell, str) and not _is_number(cell)


def find_layout(head: Sequence[Row], table: str, header_row: int | None) -> Layout:
    widths = [sum(map(_is_filled, row)) for row in head]
    if not any(widths):
        raise AssayError(f"{table} is empty. Give a table with a header row and rows under it.")
    header = header_row - 1 if header_row else _find_header(head, widths)
    if header >= len(head) or not widths[header]:
        raise AssayError(f"Row {header + 1} of {table} is empty. Correct reading.header_row.")
    check_columns(table, len(head[header]))
    notes = [f"Skipped {header} row(s) above the header."] if any(widths[:header]) else []
    below = [index for index in range(header + 1, len(head)) if widths[index]]
    first_data_row = header + 1
    if len(below) > 1 and _is_units_row(head[below[0]], [head[index] for index in below[1:]]):
        first_data_row = below[0] + 1
        notes.append("Skipped the row of units under the header.")
    width = max(len(row) for row in [head[header], *(head[index] for index in below)])
    padding = [None] * (width - len(head[header]))
    cells = [*head[header], *padding]
    headers = distinct_headers(cells)
    unnamed = [name for name, cell in zip(headers, cells, strict=True) if not _is_filled(cell)]
    return Layout(headers, unnamed, first_data_row, notes)


def _find_header(head: Sequence[Row], widths: list[int]) -> int:
    """The first row that is about as wide as the rows of the table: titles are narrower."""
    filled = [width for width in widths if width]
    usual = median_high(filled[-HEAD_ROWS // 2 :])
    first = next(index for index, width in enumerate(widths) if width >= MIN_HEADER_WIDTH * usual)
    above = [cell for cell in head[first - 1] if _is_filled(cell)] if first else []
    # A header may leave some columns unnamed, such as the one with the row numbers.
    has_blanks = 2 * len(above) >= usual and len(above) > 1 and all(map(_is_word, above))
    if has_blanks and any(map(_is_number, head[first])):
        return first - 1
    return first


def _is_units_row(row: Row, below: Sequence[Row]) -> bool:
    """It holds no number or category, and has words over half of the columns of numbers."""
    if any(_is_number(cell) for cell in row):
        return False
    if {str(cell).strip() for cell in row if _is_filled(cell)} == {"-"}:
        return True
    over_numbers = []
    for index, cell in enumerate(row):
        under = [other[index] for other in below if index < len(other) and _has_value(other[index])]
        if under and sum(map(_is_number, under)) >= 0.9 * len(under):
            over_numbers.append(_is_word(cell) and _has_value(cell) and "<" not in str(cell))
        elif _has_value(cell) and cell in under:
            return False
    return any(over_numbers) and 2 * sum(over_numbers) >= len(over_numbers)


def _has_value(cell: object) -> bool:
    return cell is not None and label_key(cell) not in GAPS + POSSIBLE_GAPS


def without_empty_rows(cells: pd.DataFrame) -> pd.DataFrame:
    empty = cells.index
    for name in cells:
        # Almost always the first column settles it.
        column = cells[name] if len(empty) == len(cells) else cells[name].loc[empty]
        empty = empty[column.isna() | (column.astype("str").str.strip() == "")]
        if empty.empty:
            return cells
    return cells.drop(index=empty)


def is_totals_row(row: Row) -> bool:
    """Its first filled cell says Total or the like, and no other holds a word."""
    filled = [cell for cell in row if _has_value(cell)]
    starts_so = bool(filled) and bool(_TOTAL.fullmatch(str(filled[0]).strip()))
    return starts_so and not any(map(_is_word, filled[1:]))


def without_totals(cells: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Drop closing rows of totals, unless their word is also a value further up its column."""
    while len(cells) > 1 and is_totals_row(last := cells.iloc[-1].tolist()):
        index = next(index for index, cell in enumerate(last) if _has_value(cell))
        # In a small batch, "Average" may be a grade that happens to come only once.
        maybe_a_level = len(cells) < HEAD_ROWS and label_key(last[index]) in ("average", "mean")
        if (cells.iloc[:-1, index] == last[index]).any() or (maybe_a_level and not notes):
            break
        notes.append(f'Skipped the closing row "{last[index]}".')
        cells = cells.iloc[:-1]
    return cells
