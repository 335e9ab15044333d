"""The figures about data, training and errors. Those about the test rows are in result_charts."""

import numpy as np
import pandas as pd

from assay.assessment.metrics import sign
from assay.assessment.slices import errors_by_slice
from assay.model.monitoring import Watch
from assay.report import diagnoses
from assay.report.drawing import (
    AMBER,
    BLUE,
    GREY,
    INK,
    LIGHT,
    PALE_BLUE,
    RED,
    Figure,
    bars,
    chart,
    dots,
    labels,
    line,
    named_axis,
    ranked_bars,
    whiskers,
)
from assay.report.result_charts import RESULT_CHARTS
from assay.report.story import Story
from assay.wording import metric_title

MOST_BARS = 15


def draw_all(story: Story) -> dict[str, Figure]:
    study, curves = story.study, story.study.curves
    loss = metric_title(story.task.loss_metric)
    importance = study.insight.importance.head(MOST_BARS)
    members = pd.Series(study.selection.weights).sort_values(ascending=False)
    effects = diagnoses.setting_effects(study.trials).iloc[::-1]
    by_capacity = curves.by_capacity.assign(x=np.arange(len(curves.by_capacity)))
    capacity = named_axis(
        map("{:g}".format, curves.by_capacity["x"]), title=f"{curves.setting} (simple to rich)"
    )
    sizes = {"title": "training rows", "type": "log", "tickformat": ",d"}
    sizes["tickvals"] = curves.by_rows["x"].tolist()
    figures = {
        "split": _split(story),
        "leaderboard": _leaderboard(study.selection.leaderboard),
        "members": ranked_bars(members.index, 100 * members, "weight (%)"),
        "validation_curve": _two_curves(by_capacity, capacity, loss),
        "learning_curve": _two_curves(curves.by_rows, sizes, loss),
        "importance": ranked_bars(
            importance["column"],
            importance["loss_increase"],
            "rise in loss when the column is shuffled",
            error_x=whiskers(importance["standard_error"]),
        ),
    }
    if len(curves.by_round):
        stop = {"x0": curves.stopped_at, "x1": curves.stopped_at, "y0": 0, "y1": 1, "yref": "paper"}
        shape = stop | {"type": "line", "line": {"color": INK, "dash": "dot", "width": 1}}
        figures["loss_curve"] = _two_curves(curves.by_round, {"title": "round"}, "loss", "lines")
        figures["loss_curve"]["layout"]["shapes"] = [shape]
    if len(epochs := curves.network_by_round):
        figures["network_curve"] = _two_curves(epochs, {"title": "epoch"}, "loss", "lines")
    if len(study.trials):
        figures["tuning"] = _tuning(study.trials)
    if len(effects):
        figures["settings"] = ranked_bars(
            effects.index, 100 * effects, "variation explained alone (%)"
        )
    if len(story.slices):
        figures["pareto"] = _pareto(story)
    what_if = study.insight.what_if
    for place, (name, curve) in enumerate(what_if.groupby("column", sort=False)):
        figures[f"what_if_{place}"] = _what_if(str(name), curve, what_if["mean_score"])
    return figures | RESULT_CHARTS[story.task.name](story.run)


def _split(story: Story) -> Figure:
    audit = story.study.data.audit.iloc[1:]
    places, total = np.arange(len(audit)), audit["learns_from"].iloc[-1]
    is_test = (audit["part"] == "test").to_numpy()
    held, learned = audit["rows"].to_numpy(), audit["learns_from"].to_numpy()
    before = learned
    if not story.study.test.ordered:
        never_validated = total - held[:-1].sum()
        before = np.where(is_test, total, never_validated + np.cumsum(held) - held)
    pieces = [
        (before, "learned from", LIGHT),
        (held * ~is_test, "validation", BLUE),
        (learned - before, "", LIGHT),
        (held * is_test, "test, scored once", AMBER),
    ]
    traces = [
        bars(sizes, places, colour, orientation="h", name=name, showlegend=bool(name), width=0.66)
        for sizes, name, colour in pieces
    ]
    title = "rows, in order of time" if story.study.test.ordered else "rows, in order of fold"
    axis = named_axis(audit["part"], autorange="reversed")
    return chart(traces, title, axis, 90 + 24 * len(audit), legend=True, barmode="stack")


def _leaderboard(board: pd.DataFrame) -> Figure:
    shown = board[board["fold_mean"].notna() & (board["kind"] != "baseline")]
    shown = shown[(np.arange(len(shown)) < MOST_BARS) | shown["chosen"]]
    colours = np.where(shown["chosen"], AMBER, BLUE).tolist()
    trace = dots(shown["fold_mean"], np.arange(len(shown)), "", colours, 9)
    trace |= {"error_x": whiskers(shown["fold_std"]), "hoverinfo": "x"}
    metric = board["metric"].iloc[0]
    title = (
        f"{metric_title(metric)}, fold mean and spread "
        f"({'higher' if sign(metric) > 0 else 'lower'} is better)"
    )
    axis = named_axis(shown["candidate"], range=[len(shown) - 0.4, -0.6])
    return chart([trace], title, axis, 70 + 24 * max(len(shown), 2))


def _two_curves(table: pd.DataFrame, x: dict, y: str, mode: str = "lines+markers") -> Figure:
    parts = {"training": GREY, "validation": BLUE}
    traces = [
        line(table["x"], table[part], part, colour, mode=mode) for part, colour in parts.items()
    ]
    return chart(traces, x, y, 250, legend=True)


def _tuning(trials: pd.DataFrame) -> Figure:
    metric, untuned = trials["metric"].iloc[0], trials["untuned"].iloc[0]
    done, ended = (trials[trials["state"] == state] for state in ("complete", "pruned"))
    values = pd.Series([untuned, *trials["value"].where(trials["state"] == "complete")])
    best = sign(metric) * (sign(metric) * values).cummax().ffill()
    projected = untuned + ended["change_on_first_folds"]
    traces = [
        line(best.index, best, "best so far"),
        dots(done["trial"], done["value"], "finished"),
        dots(ended["trial"], projected, "ended early (projected)", GREY, 7, symbol="x"),
        dots([0], [untuned], "untuned", AMBER),
    ]
    traces[0]["line"]["shape"] = "hv"
    x = {"title": "trial", "dtick": len(trials) // 12 + 1}
    return chart(traces, x, metric_title(metric), 250, legend=True)


def _pareto(story: Story) -> Figure:
    column = story.slices["column"].iloc[0]
    table = errors_by_slice(story.study.held.rows, story.errors, column).head(10)
    places = np.arange(len(table))
    traces = [
        bars(places, 100 * table["error_share"], name="share of the error"),
        bars(places, 100 * table["row_share"], LIGHT, name="share of the rows"),
        line(
            places,
            100 * table["error_share"].cumsum(),
            "cumulative error",
            AMBER,
            mode="lines+markers",
        ),
    ]
    x = named_axis(table["slice"], title=labels([column], 60)[0])
    return chart(traces, x, {"ticksuffix": "%", "range": [0, 104]}, 300, legend=True)


def _what_if(name: str, curve: pd.DataFrame, all_scores: pd.Series) -> Figure:
    title, output = labels([name], 40)[0], curve["output"].iloc[0]
    # One scale for all, so that a column of little effect looks flat.
    margin = 0.06 * np.ptp(all_scores)
    y: dict = {"range": [all_scores.min() - margin, all_scores.max() + margin]}
    y |= {"title": f"score for “{labels([output], 16)[0]}”" if output else "prediction"}
    if curve["level"].any():
        trace = dots(np.arange(len(curve)), curve["mean_score"], "", size=10)
        return chart([trace], named_axis(curve["level"], title=title), y, 210)
    return chart([line(curve["value"], curve["mean_score"], "")], title, y, 210)


def draw_watch(watch: Watch) -> dict[str, Figure]:
    drift, points = watch.drift.head(MOST_BARS), watch.chart
    places, step = np.arange(len(points)), len(points) // 10 + 1
    traces = [
        line(places, 100 * points[name], "limits", GREY, "dot", showlegend=name == "upper")
        for name in ("lower", "upper")
    ]
    traces += [
        line(places, 100 * points["centre"], "mean", GREY),
        line(places, 100 * points["rate"], f"share {watch.chart_of}"),
        dots(places, 100 * points["rate"], "", np.where(points["outside"], RED, BLUE).tolist(), 7)
        | {"showlegend": False},
    ]
    x = named_axis(points["period"].iloc[::step]) | {"tickvals": places[::step].tolist()}
    colours = np.where(drift["alarm"], RED, PALE_BLUE).tolist()
    return {
        "drift": ranked_bars(
            drift["column"], drift["stability_index"], "population stability index", colours
        ),
        "p_chart": chart(traces, x, {"ticksuffix": "%", "rangemode": "tozero"}, 320, legend=True),
    }
