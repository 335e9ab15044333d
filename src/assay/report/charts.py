"""The report's figures about data, training and errors. Those of the test rows are in by_task."""

from typing import Any

import numpy as np
import pandas as pd

from assay.learning.learning_curves import LearningCurves
from assay.report import diagnoses
from assay.report.context import ReportContext
from assay.report.curve_charts import draw_curves
from assay.report.drawing import (
    AMBER,
    BLUE,
    GREY,
    GRID,
    LIGHT,
    MAX_BARS,
    ROW_HEIGHT,
    Figure,
    bars,
    chart,
    dots,
    line,
    named_axis,
    ranked_bars,
    ranked_chart,
    short_label,
    upright,
    whiskers,
)
from assay.report.driver_charts import draw_drivers
from assay.report.period_charts import errors_along
from assay.statistics import periods
from assay.statistics.slices import errors_by_slice
from assay.tasks.metrics import direction
from assay.text.wording import metric_title

MAX_PARETO_SLICES = 10
MAX_TRIAL_TICKS = 12


def draw_all(context: ReportContext) -> dict[str, Figure]:
    training = context.training
    members = pd.Series(training.selection.weights).sort_values(ascending=False)
    figures = {
        "split": _split(training.data.audit, ordered=context.test.ordered),
        "leaderboard": _leaderboard(training.selection.leaderboard),
        "members": ranked_bars(members.index, 100 * members, "weight (%)"),
        **_learning(training.curves, loss=metric_title(context.task.loss_metric)),
        **_tuning(training.trials),
        **draw_drivers(training.explanation, context.held.rows),
        **draw_curves(training.profiles),
        **context.task_report.holdout_charts(context.result),
    }
    if len(context.error_by_period):
        figures["periods"] = _periods(context.error_by_period)
    if len(context.slices):
        figures["pareto"] = _pareto(context)
    return figures


def _split(audit: pd.DataFrame, *, ordered: bool) -> Figure:
    parts = audit[audit["part"] != "train"]
    is_test = (parts["part"] == "test").to_numpy()
    own, learned = parts["rows"].to_numpy(), parts["learns_from"].to_numpy()
    before = learned
    if not ordered:
        training_rows = learned[-1]
        never_validated = training_rows - own[:-1].sum()
        before = np.where(is_test, training_rows, never_validated + np.cumsum(own) - own)
    pieces = [
        (before, "learned from", LIGHT),
        (np.where(is_test, 0, own), "validation", BLUE),
        (learned - before, "", LIGHT),
        (np.where(is_test, own, 0), "test, scored once", AMBER),
    ]
    at = np.arange(len(parts))
    traces = [
        bars(sizes, at, name, colour=colour, orientation="h", showlegend=bool(name), width=0.66)
        for sizes, name, colour in pieces
    ]
    title = "rows, in order of time" if ordered else "rows, in order of fold"
    axis = named_axis(parts["part"], autorange="reversed")
    height = 90 + ROW_HEIGHT * len(parts)
    return chart(traces, title, axis, height=height, legend=True, barmode="stack")


def _leaderboard(board: pd.DataFrame) -> Figure:
    shown = board[board["fold_mean"].notna() & (board["kind"] != "baseline")]
    shown = shown[(np.arange(len(shown)) < MAX_BARS) | shown["chosen"]]
    colours = np.where(shown["chosen"], AMBER, BLUE).tolist()
    trace = dots(shown["fold_mean"], np.arange(len(shown)), colour=colours, size=9)
    trace |= {"error_x": whiskers(shown["fold_std"]), "hoverinfo": "x"}
    metric = board["metric"].iloc[0]
    better = "higher" if direction(metric) > 0 else "lower"
    title = f"{metric_title(metric)}, fold mean and spread ({better} is better)"
    return ranked_chart(trace, shown["candidate"], title)


def _learning(curves: LearningCurves, loss: str) -> dict[str, Figure]:
    settings = map("{:g}".format, curves.by_capacity["x"])
    capacity = named_axis(settings, title=f"{curves.setting} (simple to rich)")
    by_capacity = curves.by_capacity.assign(x=np.arange(len(curves.by_capacity)))
    sizes = {
        "title": "training rows",
        "type": "log",
        "tickformat": ",d",
        "tickvals": curves.by_rows["x"].tolist(),
    }
    figures = {
        "validation_curve": _two_curves(by_capacity, capacity, loss),
        "learning_curve": _two_curves(curves.by_rows, sizes, loss),
    }
    if len(curves.by_round):
        figures["loss_curve"] = _two_curves(curves.by_round, "round", "loss", mode="lines")
        figures["loss_curve"]["layout"]["shapes"] = [upright(curves.stopped_at or 0)]
    if len(curves.network_by_round):
        figures["network_curve"] = _two_curves(
            curves.network_by_round, "epoch", "loss", mode="lines"
        )
    return figures


def _two_curves(
    table: pd.DataFrame, x: str | dict[str, Any], y: str, *, mode: str = "lines+markers"
) -> Figure:
    traces = [
        line(table["x"], table["training"], "training", colour=GREY, mode=mode),
        line(table["x"], table["validation"], "validation", mode=mode),
    ]
    return chart(traces, x, y, height=250, legend=True)


def _tuning(trials: pd.DataFrame) -> dict[str, Figure]:
    if trials.empty:
        return {}
    metric, untuned = trials["metric"].iloc[0], trials["untuned"].iloc[0]
    complete, pruned = trials[trials["state"] == "complete"], trials[trials["state"] == "pruned"]
    values = pd.Series([untuned, *trials["value"].where(trials["state"] == "complete")])
    best = (values.cummax() if direction(metric) > 0 else values.cummin()).ffill()
    steps = line(best.index, best, "best so far")
    steps["line"]["shape"] = "hv"
    projected = untuned + pruned["change_on_first_folds"]
    traces = [
        steps,
        dots(complete["trial"], complete["value"], "finished"),
        dots(
            pruned["trial"], projected, "ended early (projected)", colour=GREY, size=7, symbol="x"
        ),
        dots([0], [untuned], "untuned", colour=AMBER),
    ]
    x = {"title": "trial", "dtick": len(trials) // MAX_TRIAL_TICKS + 1}
    figures = {"tuning": chart(traces, x, metric_title(metric), height=250, legend=True)}
    effects = diagnoses.setting_effects(trials).iloc[::-1]
    if len(effects):
        figures["settings"] = ranked_bars(
            effects.index, 100 * effects, "variation explained alone (%)"
        )
    return figures


def _periods(table: pd.DataFrame) -> Figure:
    figure = errors_along(table["period"], table.drop(columns=periods.COLUMNS))
    tested = np.flatnonzero(table["part"] == "test")
    shade = {"x0": tested[0] - 0.5, "x1": tested[-1] + 0.5, "y0": 0, "y1": 1, "yref": "paper"}
    shade |= {"type": "rect", "layer": "below", "fillcolor": GRID, "line": {"width": 0}}
    figure["layout"]["shapes"] = [shade]
    return figure


def _pareto(context: ReportContext) -> Figure:
    column = context.slices["column"].iloc[0]
    table = errors_by_slice(context.held.rows, context.errors, column).head(MAX_PARETO_SLICES)
    at, cumulative = np.arange(len(table)), 100 * table["error_share"].cumsum()
    traces = [
        bars(at, 100 * table["error_share"], "share of the error"),
        bars(at, 100 * table["row_share"], "share of the rows", colour=LIGHT),
        line(at, cumulative, "cumulative error", colour=AMBER, mode="lines+markers"),
    ]
    x = named_axis(table["slice"], title=short_label(column, most=60))
    return chart(traces, x, {"ticksuffix": "%", "range": [0, 104]}, height=300, legend=True)
