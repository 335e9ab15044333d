"""The headline and charts of a measurement with limits: a binary model's and a regression's."""

from dataclasses import replace

import numpy as np

from assay.evaluation.result import EvaluationResult
from assay.report.by_task import binary, regression
from assay.report.drawing import BLUE, RED, Figure, bars, chart, short_label, upright
from assay.report.headline import Card, Headline, per_thousand
from assay.statistics.capability import Capability
from assay.text.wording import counted, figure, percent, resolved

BINS = 40


def headline(result: EvaluationResult) -> Headline:
    measured, test = regression.headline(result), result.holdout.metrics
    defects = round(test["tp"] + test["fn"])
    flags = f"none is outside the limits, and {test['fp']:,.0f} were flagged"
    counts = f"{binary.counts(result) if defects else flags}; {measured.counts}"
    note = f"The estimates are {measured.counts}. {_capability_in_words(result)}"
    if defects:
        return replace(binary.headline(result, measured.alternatives), counts=counts, note=note)
    unit, review = result.verdict.settings["unit"], per_thousand(test["review_share"])
    return replace(
        measured,
        title=f"None of the {counted(test['rows'], 'test row')} is outside the limits",
        cards=[
            *measured.cards[:3],
            Card(review, "go to review", f"flagged or unfamiliar, of {counted(1000, unit)}"),
        ],
        counts=counts,
        note=_capability_in_words(result),
    )


def _measurements(result: EvaluationResult) -> tuple[np.ndarray, np.ndarray]:
    """Of the validation and test rows, with their units."""
    held, test = result.archive.held.rows, result.archive.test
    units = np.append(held.units, held.units.max() + 1 + test.units)
    return np.append(held.table.y, test.table.y), units


def _capability_in_words(result: EvaluationResult) -> str:
    assert result.model.schema.limits
    found = Capability.of(*_measurements(result), result.model.schema.limits)
    ppk = found.ppk
    return (
        f"Ppk is {ppk.value:.2f} ({ppk.low:.2f} to {ppk.high:.2f}) over {found.rows:,} validation "
        f"and test rows, with a mean of {resolved(found.mean, found.deviation)} and a standard "
        f"deviation of {figure(found.deviation)}. Of those, {percent(found.outside)} are outside, "
        f"where a normal distribution would have {percent(found.outside_if_normal)}."
    )


def holdout_charts(result: EvaluationResult) -> dict[str, Figure]:
    figures = regression.holdout_charts(result) | {"distribution": _distribution(result)}
    return (
        figures | binary.holdout_charts(result) if "recall" in result.holdout.metrics else figures
    )


def _distribution(result: EvaluationResult) -> Figure:
    schema, (y, _) = result.model.schema, _measurements(result)
    assert schema.limits
    ends = schema.limits.ends
    low, high = np.quantile(y, [0.0005, 0.9995])
    low, high = min(low, *ends), max(high, *ends)
    # The bins meet at the limits, so that none has parts of both kinds.
    width = (high - low) / BINS
    if len(ends) == 2:
        width = np.ptp(ends) / np.ceil(np.ptp(ends) / width)
    steps = (y.clip(low, high) - ends[0]) / width
    # A part on the upper limit is within it.
    cell = np.where(y == schema.limits.high, np.round(steps) - 1, np.floor(steps))
    centres = ends[0] + width * (cell + 0.5)
    is_outside = schema.task.defects(y) == 1
    traces = [
        bars(*np.unique(centres[rows], return_counts=True), name, colour=colour, width=0.92 * width)
        for rows, name, colour in ((~is_outside, "within", BLUE), (is_outside, "outside", RED))
    ]
    x = {
        "title": short_label(schema.target.name, most=60),
        "range": [low - 2 * width, high + 2 * width],
    }
    shapes = [upright(end, colour=RED) for end in ends]
    return chart(traces, x, "rows", height=220, legend=True, barmode="stack", shapes=shapes)
