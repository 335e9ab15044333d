"""From the chosen predictor to a model that carries all it needs, using no test row."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from assay.learning.candidates import fold_scores, standard_error
from assay.learning.predictor import Predictor
from assay.learning.training_data import TrainingData
from assay.model.fingerprint import TrainingFingerprint
from assay.model.model import Model
from assay.model.reference import DriftReference, ValidationEstimate
from assay.parameters.sections import EvaluationSettings
from assay.parameters.versions import VersionSettings
from assay.statistics.conformal import ConformalIntervals
from assay.statistics.drift import Distribution
from assay.statistics.importance import promising_drivers
from assay.statistics.novelty import fit_novelty
from assay.storage import stored
from assay.tables.sampling import thinned
from assay.tables.splitting.subsets import Subset
from assay.tables.typing.features import drivers
from assay.tables.typing.schema import Schema
from assay.thresholds.choice import choose_operating_point
from assay.thresholds.policy import Policy
from assay.thresholds.table import ValidationScores

REFERENCE_ROWS = 20_000
# Under a time split, the earlier folds' models knew too little to speak for the final one.
LATEST_SHARE = 0.6


@stored("OutOfFold")
@dataclass(frozen=True)
class OutOfFold:
    """The validated training rows, with the scores and marks that they got when held out."""

    rows: Subset
    scores: np.ndarray
    unfamiliar: np.ndarray


def assemble(
    train: Subset, scores: np.ndarray, predictor: Predictor, settings: VersionSettings
) -> tuple[Model, OutOfFold]:
    """`scores` are the predictor's out-of-fold ones. The model has no threshold yet."""
    data, schema = TrainingData.of(train), train.table.schema
    ordinary = data.task.ordinary(data.y)
    novelty, unfamiliar = fit_novelty(train.table.x, schema.features, ordinary, data.folds)
    unfamiliar |= train.table.features.falls_short
    # These rows are never scored again, so their details need not be kept.
    plain = replace(train, table=replace(train.table, details=None))
    held = OutOfFold(plain.take(data.validated), scores, unfamiliar[data.validated])
    model = Model(
        schema=schema,
        predictor=predictor,
        novelty=novelty,
        reference=_drift_reference(train, held),
        fingerprint=TrainingFingerprint.of(train),
        typical=_typical_values(data, schema, scores),
        settings=settings,
        intervals=_intervals(data, scores) if data.task.has_intervals else None,
    )
    return model, held


def _sample(rows: np.ndarray) -> np.ndarray:
    return thinned(rows, REFERENCE_ROWS)


def column_distributions(rows: Subset) -> list[Distribution]:
    features, units = rows.table.schema.features, _sample(rows.units)
    return [
        Distribution.fit(values, units, categorical=column.kind == "category")
        for column, values in zip(features, _sample(rows.table.x).T, strict=True)
    ]


def score_distribution(rows: Subset, scores: np.ndarray) -> Distribution:
    score = rows.table.schema.task.monitored_score(_sample(scores))
    return Distribution.fit(score, _sample(rows.units), categorical=False)


def _drift_reference(train: Subset, held: OutOfFold) -> DriftReference:
    data = TrainingData.of(train)
    metric, marks = data.task.comparison_metric, _sample(held.unfamiliar).astype(float)
    by_fold = fold_scores(data, metric, held.scores)
    return DriftReference(
        columns=column_distributions(train),
        score=score_distribution(held.rows, held.scores),
        unfamiliar=Distribution.fit(marks, _sample(held.rows.units), categorical=True),
        estimate=ValidationEstimate(metric, float(by_fold.mean()), standard_error(by_fold)),
    )


def _typical_values(data: TrainingData, schema: Schema, scores: np.ndarray) -> dict[int, float]:
    ordinary = _sample(data.x)[data.task.ordinary(_sample(data.y))]
    main = data.x[_sample(data.validated), : len(schema.features)]
    typical: dict[int, float] = {}
    for driver in promising_drivers(main, _sample(scores), drivers(schema)):
        values = pd.DataFrame(ordinary[:, driver.indices]).replace([np.inf, -np.inf], np.nan)
        takes_mode = driver.column and driver.column.kind == "category" and values[0].count()
        usual = values.mode().iloc[0] if takes_mode else values.median()
        typical |= dict(zip(driver.indices, usual.tolist(), strict=True))
    return typical


def _intervals(data: TrainingData, scores: np.ndarray) -> ConformalIntervals:
    y = data.y[data.validated]
    count = math.ceil(LATEST_SHARE * len(y)) if data.ordered else len(y)
    return ConformalIntervals.fit(y[-count:], scores[-count:, 0])


def set_threshold(
    model: Model, held: OutOfFold, settings: EvaluationSettings
) -> tuple[Model, pd.DataFrame]:
    """The model with its operating point, and the table of all points."""
    if not model.task.has_threshold:
        return model, pd.DataFrame(columns=["threshold"])
    rows = ValidationScores(held.rows.table.y, held.scores[:, 1], held.unfamiliar, held.rows.units)
    policy = Policy.parse(settings.threshold)
    point, table = choose_operating_point(rows, policy, settings.confidence, settings.defect_rate)
    return replace(model, operating_point=point), table
