"""The figures of the monitoring page."""

import numpy as np
import pandas as pd

from assay.model.shifts import level_names
from assay.monitoring.drift import Shift
from assay.monitoring.history import PastCheck
from assay.monitoring.result import MonitoringResult
from assay.monitoring.workload import FlagChart
from assay.report.drawing import (
    BLUE,
    GREY,
    LIGHT,
    MAX_BARS,
    PALE_BLUE,
    RED,
    Figure,
    bars,
    chart,
    dots,
    guide,
    line,
    named_axis,
    ranked_bars,
)
from assay.report.period_charts import errors_along, period_axis
from assay.statistics.drift import percentiles_of

BINS, MAX_LEVELS = 24, 8
MAX_TRENDS = 4
PERCENT = {"ticksuffix": "%", "rangemode": "tozero"}


def draw_monitoring(result: MonitoringResult, trend: list[PastCheck]) -> dict[str, Figure]:
    figures = {
        f"shift_{index}": _before_and_after(each) for index, each in enumerate(result.shifts)
    }
    if not result.is_excerpt:
        figures |= {
            "drift": _drift(result.drift.head(MAX_BARS), result.drift_size),
            "p_chart": _control_chart(result.chart),
        }
    if result.performance and len(periods := result.performance.by_period) > 1:
        figures["errors"] = errors_along(periods["period"], periods.drop(columns="period"))
    return figures | {
        f"trend_{name}": _trend(name, result, trend) for name in trend_figures(result, trend)
    }


def trend_figures(result: MonitoringResult, trend: list[PastCheck]) -> list[str]:
    """The figures that have a limit, then the usual ones, of those that two checks have."""
    limited = [each.limit.figure for each in result.commitments]
    usual = [result.chart.figure, "recall", "precision", "rmse", "accuracy"]
    return [
        name
        for name in dict.fromkeys(limited + usual)
        if sum(name in check.figures for check in trend) > 1
    ][:MAX_TRENDS]


def _drift(drift: pd.DataFrame, limit: float) -> Figure:
    colours = np.where(drift["alarm"], RED, PALE_BLUE).tolist()
    figure = ranked_bars(
        drift["column"], drift["stability_index"], "population stability index", colour=colours
    )
    # The limit also sets the scale. Without it, bars of mere noise would fill the chart.
    figure["data"].append(guide([limit, limit], [-1, len(drift)]))
    return figure


def _before_and_after(shift: Shift) -> Figure:
    usual, filled = shift.usual, shift.values[np.isfinite(shift.values)]
    if usual.categorical or not (len(filled) and len(usual.sample)):
        before, after = usual.shares, usual.shares_of(shift.values)
        if usual.categorical:
            names = np.array([*level_names(shift.column, usual), "empty"])
        else:
            names = np.array(["filled", "empty"])
            before, after = (np.array([1 - shares[-1], shares[-1]]) for shares in (before, after))
        shown = np.argsort(-np.maximum(before, after), kind="stable")[:MAX_LEVELS]
        shown = shown[(before + after)[shown] > 0]
        at, x, mode = np.arange(len(shown)), named_axis(names[shown]), "group"
        before, after = before[shown], after[shown]
    else:
        # Percentiles on both sides, so that one wild value does not stretch the axis.
        samples = usual.sample, percentiles_of(filled)
        edges = np.histogram_bin_edges(np.concatenate(samples), BINS)
        before, after = (np.histogram(each, edges)[0] / len(each) for each in samples)
        at, x, mode = (edges[1:] + edges[:-1]) / 2, {"showgrid": False}, "overlay"
    traces = [
        bars(at, 100 * before, "in training", colour=LIGHT),
        bars(at, 100 * after, "now", colour=RED, opacity=0.65),
    ]
    return chart(traces, x, PERCENT, height=220, legend=True, barmode=mode, bargap=0.08)


def _control_chart(flags: FlagChart) -> Figure:
    points = flags.periods
    at, percent = np.arange(len(points)), 100 * points[["lower", "upper", "centre", "rate"]]
    colours = np.where(points["outside"], RED, BLUE).tolist()
    # Half a step past each end, so that the limits of a single period show too.
    across, ends = np.array([-0.5, *at, len(at) - 0.5]), [0, *at, -1]
    traces = [
        guide(across, percent["lower"].iloc[ends], "limits", showlegend=False),
        guide(across, percent["upper"].iloc[ends], "limits", showlegend=True),
        line(across, percent["centre"].iloc[ends], "usual" if flags.usual else "mean", colour=GREY),
        line(at, percent["rate"], f"share {flags.of}"),
        dots(at, percent["rate"], colour=colours, size=7) | {"showlegend": False},
    ]
    return chart(traces, period_axis(points["period"]), PERCENT, height=320, legend=True)


def _trend(name: str, result: MonitoringResult, trend: list[PastCheck]) -> Figure:
    at = np.arange(len(trend))
    limited = next((each for each in result.commitments if each.limit.figure == name), None)
    values = np.array([check.figures.get(name, np.nan) for check in trend])
    colours = [RED if check.alarms else BLUE for check in trend]
    traces = [line(at, values), dots(at, values, colour=colours)]
    if limited:
        ends = [end for end in (limited.limit.low, limited.limit.high) if np.isfinite(end)]
        traces += [guide([-0.5, len(at) - 0.5], [end, end]) for end in ends]
    return chart(traces, period_axis(pd.Series([check.table for check in trend])), "", height=240)
