"""The one evaluation on the test rows: the model, the baseline and the champion."""

import hashlib
import timeit
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.evaluation.champion import Champion, ChampionComparison, compare_with_champion
from assay.evaluation.summary import TrainingSummary
from assay.model.model import Model
from assay.statistics.bootstrap import Bootstrap, Interval, Predictions
from assay.storage import stored
from assay.tables.splitting.subsets import Subset
from assay.tables.splitting.units import independent_periods
from assay.thresholds.choice import OperatingPoint
from assay.thresholds.table import at_defect_rate

BASELINE_THRESHOLD = 0.5
LATENCY_CALLS = 9


@stored("Holdout")
@dataclass(frozen=True)
class HoldoutResult:
    identity: str
    uses: int  # this evaluation included
    scores: np.ndarray
    # The task's metrics on the test rows as they are, and figures for the plant beside them.
    metrics: dict[str, float]
    intervals: dict[str, Interval]
    baseline: dict[str, float]
    baseline_intervals: dict[str, Interval]
    over_baseline: dict[str, Interval]
    comparison: ChampionComparison | None
    latency_ms: float
    # The model's lead over the test rows' own mean, which nobody could know.
    over_own_mean: dict[str, Interval] | None = None


def identity_of(test: Subset) -> str:
    """The same for the same rows of the same file, whichever columns a run learns from."""
    rows = np.sort(test.table.rows.index.to_numpy()) - (test.table.first_test_row or 0)
    return hashlib.sha256(test.table.digests[-1].encode() + rows.tobytes()).hexdigest()[:16]


def evaluate(
    model: Model,
    test: Subset,
    training: TrainingSummary,
    champion: Champion | None,
    earlier_uses: int,
) -> HoldoutResult:
    task, x, y = model.task, test.table.x, test.table.y
    ours = Predictions(model.scores(x), model.threshold)
    baseline = Predictions(training.selection.baseline(x), BASELINE_THRESHOLD)
    units = test.units
    if test.ordered:
        units = independent_periods(units, task.ideal(y) - ours.scores)
    bootstrap = Bootstrap(task, y, units, ours)
    own_mean = Predictions(np.tile(task.ideal(y).mean(axis=0), (len(y), 1)), BASELINE_THRESHOLD)
    comparison = None
    if champion:
        groups_cross = training.data.groups_cross
        comparison = compare_with_champion(model, ours, test, champion, groups_cross=groups_cross)
    return HoldoutResult(
        identity=identity_of(test),
        uses=earlier_uses + 1,
        scores=ours.scores,
        metrics=task.measure(y, ours.scores, ours.threshold)
        | _plant_figures(model, test, ours.scores),
        intervals=bootstrap.intervals(),
        baseline=task.measure(y, baseline.scores, baseline.threshold),
        baseline_intervals=bootstrap.intervals(baseline),
        over_baseline=bootstrap.differences(baseline),
        comparison=comparison,
        latency_ms=_latency_ms(model, holdout_input(test).head(1)),
        over_own_mean=bootstrap.differences(own_mean),
    )


def _plant_figures(model: Model, test: Subset, scores: np.ndarray) -> dict[str, float]:
    y, unfamiliar = test.table.y, model.novelty(test.table.x)
    figures = {"rows": len(y), "unfamiliar_share": float(unfamiliar.mean())}
    if model.intervals:
        figures["interval_coverage"] = float(model.intervals.cover(y, scores[:, 0]).mean())
    if model.operating_point:
        figures |= _workload(model.operating_point, y, scores[:, 1], unfamiliar)
    return figures


def _workload(
    point: OperatingPoint, y: np.ndarray, score: np.ndarray, unfamiliar: np.ndarray
) -> dict[str, float]:
    """Shares of all parts, at the plant's defect rate if it was given."""
    rate = point.given_rate or float(y.mean())
    is_flagged = score >= point.threshold
    flagged = at_defect_rate(is_flagged, y, rate)
    caught = at_defect_rate(is_flagged & (y == 1), y, rate)
    figures = {
        "threshold": point.threshold,
        "defect_rate": rate,
        "share_flagged": flagged,
        "review_share": at_defect_rate(is_flagged | unfamiliar, y, rate),
    }
    if point.given_rate:
        figures["precision_in_production"] = caught / flagged if flagged else 0.0
    if point.policy.kind == "cost":
        figures["cost"] = point.policy.cost(missed=rate - caught, false_calls=flagged - caught)
    return figures


def _latency_ms(model: Model, row: pd.DataFrame) -> float:
    seconds = timeit.repeat(lambda: model.predict(row), repeat=LATENCY_CALLS, number=1)
    return 1000 * float(np.median(seconds))


def holdout_input(test: Subset) -> pd.DataFrame:
    schema = test.table.schema
    return test.table.rows[[*schema.passed_through, *schema.input_names]]
