"""The one evaluation on the test rows: the model, the baseline and the champion."""

import hashlib
import timeit
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from assay.evaluation.champion import Champion
from assay.evaluation.champion_comparison import ChampionComparison, compare_with_champion
from assay.evaluation.summary import TrainingSummary
from assay.model.model import Model
from assay.model.plant_figures import WORKLOAD, PlantFigures
from assay.statistics.bootstrap import Bootstrap, Estimate, Interval, Predictions
from assay.storage import stored
from assay.tables.formats.layout import RawTable
from assay.tables.linking.long_form import in_long_form
from assay.tables.linking.scoring import NewSources
from assay.tables.splitting.subsets import Subset
from assay.tables.splitting.units import independent_periods

BASELINE_THRESHOLD = 0.5
LATENCY_CALLS = 9
LISTED_PLANT_FIGURES = (*WORKLOAD, "defect_rate", "cost", "interval_coverage", "bias")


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
    task, features, y = model.task, test.table.features, test.table.y
    ours = Predictions(model.scores(features.wide), model.threshold, model.unfamiliar(features))
    baseline = Predictions(training.selection.baseline(features.wide), BASELINE_THRESHOLD)
    units = test.units
    if test.ordered:
        units = independent_periods(units, task.ideal(y) - ours.scores)
    bootstrap = Bootstrap(task, y, units, ours)
    plant = Bootstrap(task, y, units, ours, measure=PlantFigures.of(model)).estimates()
    own_mean = Predictions(np.tile(task.ideal(y).mean(axis=0), (len(y), 1)), BASELINE_THRESHOLD)
    comparison = None
    if champion:
        comparison = compare_with_champion(model, ours, test, champion, training.data)
    return HoldoutResult(
        identity=identity_of(test),
        uses=earlier_uses + 1,
        scores=ours.scores,
        metrics=bootstrap.values() | {"rows": len(y)} | _beside_the_metrics(model, plant),
        intervals=bootstrap.intervals(),
        baseline=task.measure(y, baseline.scores, baseline.threshold),
        baseline_intervals=bootstrap.intervals(baseline),
        over_baseline=bootstrap.differences(baseline),
        comparison=comparison,
        latency_ms=_latency_ms(model, test),
        over_own_mean=bootstrap.differences(own_mean),
        plant=plant,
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
