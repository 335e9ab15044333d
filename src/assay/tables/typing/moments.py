"""A column of raw cells as moments that can be subtracted: seconds for dates, else its numbers."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd

from assay.errors import AssayError
from assay.tables.formats.layout import RawTable
from assay.tables.typing.cells import infer_kind
from assay.tables.typing.dates import (
    has_times_of_day,
    is_day_first,
    looks_like_times_of_day,
    read_dates,
    read_times_of_day,
)
from assay.tables.typing.numbers import NumberReader, looks_numeric, spread_sample

_ZONE = re.compile(r":\d\d(\.\d+)?\s?(Z|UTC|[+-]\d\d(:?\d\d)?)\s*$")


def date_columns(table: RawTable) -> list[str]:
    return [name for name, cells in table.cells.items() if infer_kind(name, cells) == "date"]


def is_its_clock(dates: pd.Series, following: pd.Series) -> bool:
    """Whether the next column holds the times of day that these dates lack."""
    is_number = looks_numeric(spread_sample(following))
    return not is_number and looks_like_times_of_day(following) and not has_times_of_day(dates)


def with_its_clock(table: RawTable, header: str) -> list[str]:
    following = dict(pairwise(table.cells.columns)).get(header)
    has_clock = following and is_its_clock(table.cells[header], table.cells[following])
    return [header, following] if following and has_clock else [header]


def read_moments(
    table: RawTable, headers: list[str], *, are_dates: bool, day_first: bool | None = None
) -> np.ndarray:
    """`headers` are the time's and, if it has one, its clock's."""
    header, *clocks = headers
    cells = table.cells[header]
    if are_dates:
        day_first = is_day_first(cells, header, table.name, day_first)
        dates = read_dates(cells, day_first)
        for clock in clocks:
            dates = dates.dt.normalize() + read_times_of_day(table.cells[clock])
        values = (dates - pd.Timestamp(0)).dt.total_seconds().to_numpy()
    else:
        values = NumberReader(table, [header]).read(header).values
    if np.isnan(values).all() and (filled := cells[cells.notna() & (cells != "")]).size:
        raise AssayError(
            f'"{header}" of {table.name} should order the rows, but holds "{filled.iloc[0]}". '
            f"Give {'dates' if are_dates else 'numbers'} there."
        )
    return values


def names_its_zone(cells: pd.Series) -> bool:
    return any(_ZONE.search(str(cell)) for cell in cells.dropna().head(1))
