"""A model's track record, from its validation rows and its one test."""

import numpy as np
import pandas as pd

from assay.evaluation.holdout import HoldoutResult
from assay.model.assembly import OutOfFold, column_distributions, score_distribution
from assay.model.model import Model
from assay.model.plant_figures import PlantFigures
from assay.model.track_record import TrackRecord
from assay.statistics.bootstrap import Bootstrap
from assay.statistics.drift import Distribution
from assay.tables.splitting.subsets import Subset
from assay.tables.splitting.units import errors_persist, intraclass_correlation


def track_record(
    model: Model, held: OutOfFold, test: Subset, holdout: HoldoutResult
) -> TrackRecord:
    predictions, figures = held.predictions(model), PlantFigures(model.operating_point)
    validation = Bootstrap(
        model.task, held.rows.table.y, held.rows.units, predictions, measure=figures
    )
    return TrackRecord(
        validation=validation.estimates(),
        test=holdout.plant,
        test_score=score_distribution(test, holdout.scores),
        production_columns=_production_columns(model, held.rows, test),
        flag_correlation=_flag_correlation(model, held),
        errors_persist=_may_persist(held.rows, held.scores) or _may_persist(test, holdout.scores),
    )


def _may_persist(rows: Subset, scores: np.ndarray) -> bool:
    residuals = rows.table.schema.task.ideal(rows.table.y) - scores
    return not rows.ordered or errors_persist(rows.units, residuals)


def _flag_correlation(model: Model, held: OutOfFold) -> float:
    if (group := model.schema.name_of("group")) is None:
        return 0.0
    groups = pd.factorize(held.rows.table.rows[group])[0]
    flags = model.charted_rows(held.predictions(model))
    return intraclass_correlation(flags.astype(float), groups)


def _production_columns(model: Model, validation: Subset, test: Subset) -> list[Distribution]:
    if rate := model.operating_point and model.operating_point.given_rate:
        return column_distributions(_at_the_rate(test if test.ordered else validation, rate))
    return column_distributions(test) if test.ordered else []


def _at_the_rate(rows: Subset, rate: float) -> Subset:
    """As many of the rows as can be kept with that share of defects."""
    defects = rows.table.schema.task.defects(rows.table.y)
    good, bad = (np.flatnonzero(defects == label) for label in (0, 1))
    total = min(len(good) / (1 - rate), len(bad) / rate)
    random = np.random.default_rng(0)
    kept = [
        random.permutation(side)[: round(share * total)]
        for side, share in ((good, 1 - rate), (bad, rate))
    ]
    indices = np.sort(np.concatenate(kept))
    return rows.take(indices) if len(indices) else rows
