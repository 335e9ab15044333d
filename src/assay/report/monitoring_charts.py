"""The figures of the monitoring page."""

import numpy as np
import pandas as pd

from assay.monitoring.comparison import MonitoringResult
from assay.report.drawing import (
    BLUE,
    GREY,
    MAX_BARS,
    PALE_BLUE,
    RED,
    Figure,
    chart,
    dots,
    guide,
    line,
    named_axis,
    ranked_bars,
)
from assay.tables.sampling import thinned

MAX_TICKS = 10


def draw_monitoring(result: MonitoringResult) -> dict[str, Figure]:
    drift = result.drift.head(MAX_BARS)
    colours = np.where(drift["alarm"], RED, PALE_BLUE).tolist()
    return {
        "drift": ranked_bars(
            drift["column"], drift["stability_index"], "population stability index", colour=colours
        ),
        "p_chart": _control_chart(result.chart, result.chart_of),
    }


def _control_chart(points: pd.DataFrame, charted: str) -> Figure:
    at, percent = np.arange(len(points)), 100 * points[["lower", "upper", "centre", "rate"]]
    colours = np.where(points["outside"], RED, BLUE).tolist()
    traces = [
        guide(at, percent["lower"], "limits", showlegend=False),
        guide(at, percent["upper"], "limits", showlegend=True),
        line(at, percent["centre"], "mean", colour=GREY),
        line(at, percent["rate"], f"share {charted}"),
        dots(at, percent["rate"], colour=colours, size=7) | {"showlegend": False},
    ]
    ticks = thinned(at, MAX_TICKS)
    x = named_axis(points["period"].iloc[ticks], tickvals=ticks.tolist())
    return chart(traces, x, {"ticksuffix": "%", "rangemode": "tozero"}, height=320, legend=True)
