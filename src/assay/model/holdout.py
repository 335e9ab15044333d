"""The one evaluation on the test rows: the model, the baseline and the champion."""

import hashlib
import time
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from assay.assessment.intervals import Bootstrap, Interval, Scored
from assay.assessment.metrics import COUNTS
from assay.assessment.thresholds import at_defect_rate
from assay.model.model import Model, free_name
from assay.model.rivalry import Champion, Rivalry, compare_with_champion
from assay.model.study import Study
from assay.storage import stored
from assay.tables.splits import Part

LATENCY_CALLS = 9


@stored
@dataclass(frozen=True)
class Holdout:
    identity: str
    uses: int  # this evaluation included
    scores: np.ndarray
    # The task's metrics on the test rows as they are, and figures for the plant beside them.
    metrics: dict[str, float]
    intervals: dict[str, Interval]
    baseline: dict[str, float]
    baseline_intervals: dict[str, Interval]
    over_baseline: dict[str, Interval]
    rivalry: Rivalry | None
    latency_ms: float


def identity_of(test: Part) -> str:
    """The same for the same rows of the same file, whichever columns a run learns from."""
    rows = np.sort(test.table.rows.index.to_numpy()) - (test.table.first_test_row or 0)
    return hashlib.sha256(test.table.digests[-1].encode() + rows.tobytes()).hexdigest()[:16]


def evaluate(model: Model, study: Study, champion: Champion | None, earlier_uses: int) -> Holdout:
    task, test = model.task, study.test
    x, y = test.table.x, test.table.y
    ours = Scored(model.scores(x), model.threshold)
    baseline = Scored(study.selection.baseline(x), 0.5)
    bootstrap = Bootstrap(task, y, test.units, ours)
    metrics = task.measure(y, ours.scores, ours.threshold)
    return Holdout(
        identity=identity_of(test),
        uses=earlier_uses + 1,
        scores=ours.scores,
        metrics=metrics | _plant_figures(model, test, ours.scores),
        intervals=bootstrap.intervals(),
        baseline=task.measure(y, baseline.scores, baseline.threshold),
        baseline_intervals=bootstrap.intervals(baseline),
        over_baseline=bootstrap.differences(baseline),
        rivalry=compare_with_champion(model, ours, study, champion) if champion else None,
        latency_ms=_latency_ms(model, holdout_input(test)),
    )


def _plant_figures(model: Model, test: Part, scores: np.ndarray) -> dict[str, float]:
    y, unfamiliar = test.table.y, model.novelty(test.table.x)
    figures = {"rows": len(y), "unfamiliar_share": float(unfamiliar.mean())}
    if model.ranges:
        ends = model.ranges.around(scores[:, 0])
        figures["interval_coverage"] = float(np.mean((ends["lower"] <= y) & (y <= ends["upper"])))
    if model.point:
        flagged, rate = scores[:, 1] >= model.threshold, model.point.given_rate or float(y.mean())
        share = at_defect_rate(flagged, y, rate)
        figures |= {"threshold": model.threshold, "defect_rate": rate, "share_flagged": share}
        figures["review_share"] = at_defect_rate(flagged | unfamiliar, y, rate)
        caught = at_defect_rate(flagged & (y == 1), y, rate)
        if model.point.given_rate:
            figures["precision_in_production"] = caught / share if share else 0.0
        if model.point.policy.kind == "cost":
            miss, false_call = model.point.policy.figures
            figures["cost"] = miss * (rate - caught) + false_call * (share - caught)
    return figures


def _latency_ms(model: Model, rows: pd.DataFrame) -> float:
    row, moments = rows.head(1), [time.perf_counter()]
    for _ in range(LATENCY_CALLS):
        model.predict(row)
        moments.append(time.perf_counter())
    return 1000 * float(np.median(np.diff(moments)))


def holdout_input(test: Part) -> pd.DataFrame:
    schema = test.table.schema
    return test.table.rows[[*schema.passed_through, *(column.name for column in schema.inputs)]]


def holdout_predictions(model: Model, test: Part, holdout: Holdout) -> pd.DataFrame:
    table = model.tabulate(test.table.rows, test.table.x, holdout.scores)
    table[free_name(model.schema.target.name, table, "true")] = model.task.spelled(test.table.y)
    return table


def metric_files(model: Model, test: Part, holdout: Holdout) -> tuple[dict[str, Any], ...]:
    """The contents of holdout_metrics.json and baseline_holdout.json."""

    def flat(metrics: dict[str, float]) -> dict[str, Any]:
        return {name: round(value) if name in COUNTS else value for name, value in metrics.items()}

    ours = flat(holdout.metrics) | model.task.details(test.table.y, holdout.scores)
    ours |= {"intervals": holdout.intervals, "difference_from_baseline": holdout.over_baseline}
    baseline = flat(holdout.baseline) | ({"threshold": 0.5} if model.point else {})
    return ours, baseline | {"intervals": holdout.baseline_intervals}
