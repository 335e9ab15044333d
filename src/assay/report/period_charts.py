"""Charts along time, for the report and the monitoring page."""

from typing import Any

import numpy as np
import pandas as pd

from assay.report.drawing import AMBER, BLUE, Figure, chart, line, named_axis
from assay.tables.sampling import thinned

MAX_TICKS = 10
# Errors that are counted are shown as shares of the rows. The others are in the target's units.
COUNTED = {"misses", "false calls", "wrong"}


def period_axis(names: pd.Series) -> dict[str, Any]:
    ticks = thinned(np.arange(len(names)), MAX_TICKS)
    return named_axis(names.iloc[ticks], tickvals=ticks.tolist())


def errors_along(names: pd.Series, errors: pd.DataFrame) -> Figure:
    """`errors` has a row for each period, and a column for each kind of error."""
    are_shares = COUNTED.issuperset(errors.columns)
    at, scale = np.arange(len(errors)), 100 if are_shares else 1
    traces = [
        line(at, scale * errors[kind], kind, colour=colour, mode="lines+markers")
        for kind, colour in zip(errors.columns, (BLUE, AMBER), strict=False)
    ]
    y = {"rangemode": "tozero", "zeroline": True, "ticksuffix": "%" if are_shares else ""}
    return chart(traces, period_axis(names), y, height=280, legend=True)
