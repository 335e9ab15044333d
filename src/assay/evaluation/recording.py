"""A model's track record, from its validation rows and its one test."""

from assay.evaluation.holdout import HoldoutResult
from assay.model.assembly import OutOfFold, column_distributions, score_distribution
from assay.model.model import Model
from assay.model.plant_figures import PlantFigures
from assay.model.track_record import TrackRecord
from assay.statistics.bootstrap import Bootstrap, Predictions
from assay.tables.splitting.subsets import Subset


def track_record(
    model: Model, held: OutOfFold, test: Subset, holdout: HoldoutResult
) -> TrackRecord:
    predictions = Predictions(held.scores, model.threshold, held.unfamiliar)
    validation = Bootstrap(
        model.task, held.rows.table.y, held.rows.units, predictions, measure=PlantFigures.of(model)
    )
    return TrackRecord(
        validation=validation.estimates(),
        test=holdout.plant,
        test_score=score_distribution(test, holdout.scores),
        latest_columns=column_distributions(test) if test.ordered else [],
    )
