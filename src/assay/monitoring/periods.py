"""How new rows hang together: their order in time, their units, and their periods or batches."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.parameters.sections import ReadingSettings
from assay.tables.formats.layout import RawTable
from assay.tables.splitting.units import blocks, periods
from assay.tables.typing.cells import as_text, group_keys
from assay.tables.typing.dates import is_day_first, read_dates
from assay.tables.typing.schema import Schema
from assay.text.names import match_headers

MIN_PERIODS, MAX_PERIODS = 3, 60
MIN_PERIOD_ROWS = 20
PERIOD_LENGTHS = ("h", "D", "W", "M", "Y")


@dataclass(frozen=True)
class RowStructure:
    order: np.ndarray
    units: np.ndarray
    periods: pd.Series
    units_are_periods: bool  # numbered in order of time
    dates: str | None  # the first and the last


def find_structure(schema: Schema, table: RawTable, reading: ReadingSettings) -> RowStructure:
    count = len(table.cells)
    headers = match_headers(schema.passed_through, table.cells.columns)
    group = headers.get(schema.name_of("group") or "")
    time = headers.get(schema.name_of("time") or "")
    most = min(MAX_PERIODS, max(count // MIN_PERIOD_ROWS, 1))
    order, units, names = np.arange(count), np.arange(count), None
    dates = None

    if time and schema.with_role("time")[0].kind == "date":
        known = schema.day_first if reading.day_first is None else reading.day_first
        cells = table.cells[time]
        moments = read_dates(cells, is_day_first(cells, time, table.name, known))
        order = np.argsort(moments.to_numpy(), kind="stable")
        names = _calendar_periods(moments, most)
        if moments.notna().any():
            dates = f"{moments.min():%Y-%m-%d} to {moments.max():%Y-%m-%d}"
    if group:
        keys = group_keys(table.cells[group]).fillna("no group")
        units = pd.factorize(keys)[0]
        if names is None and MIN_PERIODS <= keys.nunique() <= most:
            names = as_text(table.cells[group]).groupby(units).transform("first").fillna("no group")
    elif time:
        units[order] = periods(np.arange(count))
    if names is None:
        names = _runs_of_rows(order, units, size=count / most)
    return RowStructure(
        order, units, names, units_are_periods=bool(time and not group), dates=dates
    )


def _calendar_periods(moments: pd.Series, most: int) -> pd.Series | None:
    """The shortest that are few enough, unless those are too few."""
    for length in PERIOD_LENGTHS:
        spans = moments.dt.to_period(length)
        if spans.nunique() < MIN_PERIODS:
            break
        if spans.nunique() <= most:
            return spans.dt.start_time.astype("str").fillna("no date")
    return None


def _runs_of_rows(order: np.ndarray, units: np.ndarray, size: float) -> pd.Series:
    run = pd.Series(blocks(units[order], size), order).sort_index()
    first_row = run.index.to_series().groupby(run).transform("min") + 1
    return "from row " + first_row.astype("str")
