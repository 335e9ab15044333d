"""A regression's headline and test charts."""

from functools import partial

import numpy as np

from assay.evaluation.result import EvaluationResult
from assay.report.drawing import AMBER, Figure, bars, chart, dots, evenly_spaced, guide, short_label
from assay.report.headline import Card, Headline, compare_alternatives, per_thousand
from assay.statistics.conformal import COVERAGE
from assay.text.wording import figure, plural, span

MAX_DOTS = 1500
COVERAGE_BANDS = 5


def headline(result: EvaluationResult) -> Headline:
    test, intervals = result.holdout.metrics, result.holdout.intervals
    unit, target = result.verdict.settings["unit"], result.model.schema.target.name
    y, covered = result.archive.held.rows.table.y, test["interval_coverage"]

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
                per_thousand(1 - covered), "of 1,000 miss their range", "100 would be as promised"
            ),
            Card(
                per_thousand(test["unfamiliar_share"]),
                "of 1,000 are unfamiliar",
                "unlike the training rows",
            ),
        ],
        counts=(
            f"typically off by {figure(test['mae'])}; {covered:.0%} lie within their 90% interval"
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


def holdout_charts(result: EvaluationResult) -> dict[str, Figure]:
    intervals = result.model.intervals
    assert intervals
    order = np.argsort(result.holdout.scores[:, 0])
    predicted, y = result.holdout.scores[order, 0], result.archive.test.table.y[order]
    half_width = intervals.around(predicted)["upper"] - predicted
    at, truth, reach = evenly_spaced(predicted, y, half_width, most=MAX_DOTS)
    cloud = partial(dots, at, size=4, opacity=0.45)
    ends = at[[0, -1]]
    limits = [guide(at, side * reach, "90% interval", colour=AMBER) for side in (1, -1)]
    target = short_label(result.model.schema.target.name, most=26)
    return {
        "fit": chart([cloud(truth), guide(ends, ends)], "predicted", f"true {target}"),
        "residuals": chart([cloud(truth - at), *limits], "predicted", "true minus predicted"),
        "coverage": _coverage(intervals.cover(y, predicted)),
    }


def _coverage(inside: np.ndarray) -> Figure:
    """`inside` is in order of the predictions."""
    count = min(COVERAGE_BANDS, len(inside))
    shares = [100 * band.mean() for band in np.array_split(inside, count)]
    promised = guide([0.4, count + 0.6], [100 * COVERAGE] * 2, "promised", colour=AMBER)
    return chart(
        [bars(np.arange(1, count + 1), shares, width=0.6), promised],
        {"title": "fifth of the predictions, low to high", "dtick": 1, "showgrid": False},
        {"title": "inside the interval", "ticksuffix": "%", "range": [0, 102]},
    )
