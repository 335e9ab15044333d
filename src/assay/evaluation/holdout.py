"""The one evaluation on the test rows: the model, the baseline and the champion."""

import hashlib
import timeit
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from assay.evaluation.causes import count_causes
from assay.evaluation.champion import Champion
from assay.evaluation.champion_comparison import ChampionComparison, compare_with_champion
from assay.evaluation.summary import TrainingSummary
from assay.model.assembly import OutOfFold
from assay.model.model import Model
from assay.model.plant_figures import WORKLOAD, PlantFigures
from assay.statistics.bootstrap import Bootstrap, Estimate, Interval
from assay.statistics.predictions import Predictions
from assay.storage import stored
from assay.tables.formats.layout import RawTable
from assay.tables.linking.long_form import in_long_form
from assay.tables.linking.scoring import NewSources
from assay.tables.splitting.subsets import Subset
from assay.tables.splitting.units import independent_periods
from assay.tasks.metrics import NEED_A_DEFECT

BASELINE_THRESHOLD = 0.5
LATENCY_CALLS = 9
LISTED_PLANT_FIGURES = (
    *WORKLOAD,
    "defect_rate",
    "outgoing_defect_rate",
    "cost",
    "interval_coverage",
    "bias",
)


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
    plant: dict[str, Estimate] = field(default_factory=dict)
    half_width: np.ndarray | None = None
    outside: np.ndarray | None = None
    rules: pd.DataFrame = field(default_factory=pd.DataFrame)

    def predictions(self, model: Model, test: Subset) -> Predictions:
        unfamiliar = model.unfamiliar(test.table.features)
        return Predictions(self.scores, model.threshold, unfamiliar, self.half_width, self.outside)


def identity_of(test: Subset) -> str:
    """The same for the same rows of the same file, whichever columns a run learns from."""
    rows = np.sort(test.table.rows.index.to_numpy()) - (test.table.first_test_row or 0)
    return hashlib.sha256(test.table.digests[-1].encode() + rows.tobytes()).hexdigest()[:16]


def evaluate(
    model: Model,
    test: Subset,
    held: OutOfFold,
    training: TrainingSummary,
    champion: Champion | None,
    earlier_uses: int,
) -> HoldoutResult:
    task, features, y = model.task, test.table.features, test.table.y
    ours = model.assess(features)
    baseline = Predictions(training.selection.baseline(features.wide), BASELINE_THRESHOLD)
    if model.limit_risk:
        defect_rate = task.defects(held.rows.table.y).mean()
        baseline = replace(baseline, outside=np.full(len(y), defect_rate))
    units = test.units
    if test.ordered:
        units = independent_periods(units, task.ideal(y) - ours.scores)
    bootstrap = Bootstrap(task, y, units, ours)
    plant = Bootstrap(task, y, units, ours, measure=PlantFigures(model.operating_point)).estimates()
    own_mean = Predictions(np.tile(task.ideal(y).mean(axis=0), (len(y), 1)), BASELINE_THRESHOLD)
    comparison = None
    if champion:
        comparison = compare_with_champion(model, ours, test, champion, training.data)
    # Limits that no test part is outside leave nothing to catch.
    undefined = set() if task.defects(y).any() else NEED_A_DEFECT

    def defined(figures: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in figures.items() if name not in undefined}

    return HoldoutResult(
        identity=identity_of(test),
        uses=earlier_uses + 1,
        scores=ours.scores,
        metrics=defined(bootstrap.values()) | {"rows": len(y)} | _beside_the_metrics(model, plant),
        intervals=defined(bootstrap.intervals()),
        baseline=defined(bootstrap.values(baseline)),
        baseline_intervals=defined(bootstrap.intervals(baseline)),
        over_baseline=defined(bootstrap.differences(baseline)),
        comparison=comparison,
        latency_ms=_latency_ms(model, test),
        over_own_mean=bootstrap.differences(own_mean),
        plant=plant,
        half_width=ours.half_width,
        outside=ours.outside,
        rules=count_causes(training.causes, test),
    )


def _beside_the_metrics(model: Model, plant: dict[str, Estimate]) -> dict[str, float]:
    figures = {name: plant[name].value for name in LISTED_PLANT_FIGURES if name in plant}
    if point := model.operating_point:
        figures["threshold"] = point.threshold
        if point.given_rate:
            figures["precision_in_production"] = plant["precision"].value
    return figures


def _latency_ms(model: Model, test: Subset) -> float:
    """For one part, with its curves and as many earlier rows as it can use."""
    schema, context = model.schema, test.table.context
    rows = holdout_input(test).head(1 + (schema.history.rows_needed if schema.history else 0))
    curves = None
    if schema.long_form and context and context.curves:
        own = context.curves.take(context.rows.index.get_indexer(rows.index))
        curves = RawTable(in_long_form(own, rows, schema.long_form))
    sources = NewSources(RawTable(rows), curves=curves)
    seconds = timeit.repeat(lambda: model.score_tables(sources), repeat=LATENCY_CALLS, number=1)
    return 1000 * float(np.median(seconds))


def holdout_input(test: Subset) -> pd.DataFrame:
    schema = test.table.schema
    return test.table.rows[list(dict.fromkeys([*schema.passed_through, *schema.needed]))]
