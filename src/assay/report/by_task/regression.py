"""A regression's headline and test charts."""

from functools import partial

import numpy as np

from assay.evaluation.result import EvaluationResult
from assay.report.drawing import (
    AMBER,
    BLUE,
    Figure,
    bars,
    chart,
    dots,
    evenly_spaced,
    guide,
    short_label,
)
from assay.report.headline import Card, Headline, compare_alternatives, per_thousand
from assay.text.wording import exact_percent, figure, plural, span

MAX_DOTS = 1500
COVERAGE_BANDS = 5


def headline(result: EvaluationResult) -> Headline:
    test, intervals = result.holdout.metrics, result.holdout.intervals
    unit, target = result.verdict.settings["unit"], result.model.schema.target.name
    y, covered = result.archive.held.rows.table.y, test["interval_coverage"]
    promised = _promised_coverage(result)

    def errors(estimates: np.ndarray) -> list[float]:
        off = y - estimates
        return [float(np.abs(off).mean()), float(np.sqrt(np.mean(off**2)))]

    return Headline(
        title=f'For new {plural(unit)}, in the units of "{target}"',
        cards=[
            Card(
                figure(test["mae"]),
                "typical error",
                f"95% interval {span(intervals['mae'])}",
                "warn",
            ),
            Card(
                f"{max(test['r2'], 0):.0%}",
                "of the variation explained",
                f"R² {span(intervals['r2'])}",
                "good",
            ),
            Card(
                per_thousand(1 - covered),
                "of 1,000 miss their range",
                f"{per_thousand(1 - promised)} would be as promised",
            ),
            Card(
                per_thousand(test["unfamiliar_share"]),
                "of 1,000 are unfamiliar",
                "unlike the training rows",
            ),
        ],
        counts=(
            f"typically off by {figure(test['mae'])}; {covered:.0%} lie within their "
            f"{exact_percent(promised)} interval"
        ),
        alternatives=compare_alternatives(
            result,
            title="Errors",
            columns=["Typical", "RMSE"],
            baseline=errors(y.mean()),
            errors=lambda scores: errors(scores[:, 0]),
            show=figure,
            beside_baseline="which always gives the mean, the typical error is",
        ),
    )


def _promised_coverage(result: EvaluationResult) -> float:
    assert result.model.intervals
    return result.model.intervals.coverage


def holdout_charts(result: EvaluationResult) -> dict[str, Figure]:
    order = np.argsort(result.holdout.scores[:, 0])
    predictions, y = result.test_predictions.take(order), result.archive.test.table.y[order]
    inside = predictions.cover(y)
    at, truth, is_inside = evenly_spaced(predictions.scores[:, 0], y, inside, most=MAX_DOTS)
    cloud = partial(dots, at, size=4, opacity=0.45)
    ends, colours = at[[0, -1]], np.where(is_inside, BLUE, AMBER).tolist()
    target = short_label(result.model.schema.target.name, most=26)
    residuals = [cloud(truth - at, colour=colours), guide(ends, [0, 0])]
    assert predictions.half_width is not None
    narrowest_first = np.argsort(predictions.half_width, kind="stable")
    return {
        "fit": chart([cloud(truth), guide(ends, ends)], "predicted", f"true {target}"),
        "residuals": chart(residuals, "predicted", "true minus predicted"),
        "coverage": _coverage(inside[narrowest_first], _promised_coverage(result)),
    }


def _coverage(inside: np.ndarray, promised: float) -> Figure:
    """`inside` is in order of the ranges' widths."""
    count = min(COVERAGE_BANDS, len(inside))
    shares = [100 * band.mean() for band in np.array_split(inside, count)]
    aim = guide([0.4, count + 0.6], [100 * promised] * 2, "promised", colour=AMBER)
    return chart(
        [bars(np.arange(1, count + 1), shares, width=0.6), aim],
        {"title": "fifth of the ranges, narrow to wide", "dtick": 1, "showgrid": False},
        {"title": "inside the interval", "ticksuffix": "%", "range": [0, 102]},
    )
