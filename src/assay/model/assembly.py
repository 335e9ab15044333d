"""From the chosen predictor to a model that carries all it needs, using no test row."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from assay.learning.candidates import fold_scores, standard_error
from assay.learning.limit_fitting import FittedRisk
from assay.learning.predictor import Predictor
from assay.learning.spread import FittedSpread
from assay.learning.training_data import TrainingData, telling_rows
from assay.model.fingerprint import TrainingFingerprint
from assay.model.model import Model
from assay.model.reference import DriftReference, ValidationEstimate
from assay.parameters.sections import EvaluationSettings
from assay.parameters.versions import VersionSettings
from assay.statistics.conformal import ConformalIntervals
from assay.statistics.drift import Distribution
from assay.statistics.novelty import fit_novelty
from assay.statistics.predictions import Predictions
from assay.storage import stored
from assay.tables.sampling import thinned
from assay.tables.splitting.subsets import Subset
from assay.tables.typing.features import Driver
from assay.thresholds.choice import choose_operating_point
from assay.thresholds.policy import Policy
from assay.thresholds.table import ValidationScores

REFERENCE_ROWS = 20_000


@stored("OutOfFold")
@dataclass(frozen=True)
class OutOfFold:
    """The validated training rows, with the scores and marks that they got when held out."""

    rows: Subset
    scores: np.ndarray
    unfamiliar: np.ndarray
    typical_errors: np.ndarray | None = None
    outside: np.ndarray | None = None

    def predictions(self, model: Model) -> Predictions:
        """With that model's threshold and coverage."""
        return model.predictions_from(
            self.scores, self.unfamiliar, self.typical_errors, self.outside
        )


@dataclass(frozen=True)
class Uncertainty:
    """What a measurement's model needs besides its predictor."""

    spread: FittedSpread | None = None
    risk: FittedRisk | None = None


def assemble(
    train: Subset,
    scores: np.ndarray,
    predictor: Predictor,
    uncertainty: Uncertainty,
    leading: list[Driver],
    settings: VersionSettings,
) -> tuple[Model, OutOfFold]:
    """`scores` are the predictor's out-of-fold ones. The model has no threshold or ranges yet."""
    data, schema = TrainingData.of(train), train.table.schema
    spread, risk = uncertainty.spread, uncertainty.risk
    ordinary = data.task.ordinary(data.y)
    novelty, unfamiliar = fit_novelty(train.table.x, schema.features, ordinary, data.folds)
    unfamiliar |= train.table.features.falls_short
    # These rows are never scored again, so their details need not be kept.
    plain = replace(train, table=replace(train.table, details=None))
    held = OutOfFold(
        plain.take(data.validated),
        scores,
        unfamiliar[data.validated],
        typical_errors=spread.held_out if spread else None,
        outside=risk.held_out if risk else None,
    )
    model = Model(
        schema=schema,
        predictor=predictor,
        novelty=novelty,
        reference=_drift_reference(train, held),
        fingerprint=TrainingFingerprint.of(train),
        typical=_typical_values(data, leading),
        settings=settings,
        spread=spread.spread if spread else None,
        limit_risk=risk.risk if risk else None,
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


def _typical_values(data: TrainingData, leading: list[Driver]) -> dict[int, float]:
    ordinary = _sample(data.x)[data.task.ordinary(_sample(data.y))]
    typical: dict[int, float] = {}
    for driver in leading:
        values = pd.DataFrame(ordinary[:, driver.indices]).replace([np.inf, -np.inf], np.nan)
        takes_mode = driver.column and driver.column.kind == "category" and values[0].count()
        usual = values.mode().iloc[0] if takes_mode else values.median()
        typical |= dict(zip(driver.indices, usual.tolist(), strict=True))
    return typical


def set_coverage(model: Model, held: OutOfFold, coverage: float) -> Model:
    if held.typical_errors is None:
        return model
    scaled_errors = (held.rows.table.y - held.scores[:, 0]) / held.typical_errors
    telling = telling_rows(len(scaled_errors), ordered=held.rows.ordered)
    return replace(model, intervals=ConformalIntervals.fit(scaled_errors[telling], coverage))


def set_threshold(
    model: Model, held: OutOfFold, settings: EvaluationSettings
) -> tuple[Model, pd.DataFrame]:
    """The model with its operating point, and the table of all points."""
    if not model.task.has_threshold:
        return model, pd.DataFrame(columns=["threshold"])
    rows = validation_scores(model, held.rows, held.predictions(model))
    policy = Policy.parse(settings.threshold)
    point, table = choose_operating_point(rows, policy, settings.confidence, settings.defect_rate)
    return replace(model, operating_point=point), table


def validation_scores(model: Model, rows: Subset, predictions: Predictions) -> ValidationScores:
    assert predictions.unfamiliar is not None
    defects = model.task.defects(rows.table.y)
    return ValidationScores(
        defects, predictions.risk, predictions.unfamiliar, rows.units, model.is_extrapolated
    )
