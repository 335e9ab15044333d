"""A column of raw cells as moments that can be subtracted: seconds for dates, else its numbers."""

import re
from itertools import pairwise
from typing import NamedTuple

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


class Moments(NamedTuple):
    values: np.ndarray
    are_dates: bool
    day_first: bool | None = None


def date_columns(table: RawTable) -> list[str]:
    return [name for name, cells in table.cells.items() if infer_kind(name, cells) == "date"]


def is_its_clock(dates: pd.Series, following: pd.Series) -> bool:
    """Whether the next column holds the times of day that these dates lack."""
    is_number = looks_numeric(spread_sample(following))
    return not is_number and looks_like_times_of_day(following) and not has_times_of_day(dates)


def clock_of(table: RawTable, header: str) -> str | None:
    following = dict(pairwise(table.cells.columns)).get(header)
    is_clock = following and is_its_clock(table.cells[header], table.cells[following])
    return following if is_clock else None


def read_moments(
    table: RawTable,
    header: str,
    *,
    day_first: bool | None = None,
    are_dates: bool | None = None,
    clock: str | None = None,
) -> Moments:
    """`are_dates` is told from the cells, unless training has settled it."""
    cells = table.cells[header]
    if are_dates is None:
        are_dates = infer_kind(header, cells) == "date"
    if are_dates:
        day_first = is_day_first(cells, header, table.name, day_first)
        dates = read_dates(cells, day_first)
        if clock:
            dates = dates.dt.normalize() + read_times_of_day(table.cells[clock])
        values = (dates - pd.Timestamp(0)).dt.total_seconds().to_numpy()
    else:
        values = NumberReader(table, [header]).read(header).values
    if np.isnan(values).all() and (filled := cells[cells.notna() & (cells != "")]).size:
        raise AssayError(
            f'"{header}" of {table.name} should order the rows, but holds "{filled.iloc[0]}". '
            f"Give {'dates' if are_dates else 'dates or numbers'} there."
        )
    return Moments(values, are_dates, day_first)


def names_its_zone(cells: pd.Series) -> bool:
    return any(_ZONE.search(str(cell)) for cell in cells.dropna().head(1))
