"""From the tested model to the one that is registered."""

from dataclasses import dataclass, replace

import numpy as np

from assay.learning.predictor import Predictor
from assay.learning.training_data import TrainingData
from assay.model.fingerprint import TrainingFingerprint
from assay.model.model import Model
from assay.model.track_record import TrackRecord
from assay.statistics.novelty import fit_novelty
from assay.storage import stored
from assay.tables.splitting.subsets import Subset


@stored("Refit")
@dataclass(frozen=True)
class Refit:
    """The model that has learned from the test rows too, if `--refit-all` asks for one."""

    model: Model | None = None


def all_rows(train: Subset, test: Subset) -> Subset:
    """The test rows become one more fold."""
    test = test.take(test.earliest_first)
    joined = Subset(
        table=train.table.followed_by(test.table),
        units=np.concatenate([train.units, train.units.max() + 1 + test.units]),
        fold=np.concatenate([train.fold, np.full(len(test.fold), train.fold.max() + 1)]),
        ordered=train.ordered,
    )
    # A test table of the user's own need not be the later one.
    return joined.take(joined.earliest_first) if joined.table.schema.time else joined


def having_learned(tested: Model, rows: Subset, predictor: Predictor) -> Model:
    """The model with a predictor that was fitted on these rows, which are now familiar to it."""
    data = TrainingData.of(rows)
    ordinary = data.task.ordinary(data.y)
    novelty, _ = fit_novelty(rows.table.x, tested.schema.features, ordinary, data.folds)
    fingerprint = TrainingFingerprint.of(rows)
    return replace(tested, predictor=predictor, novelty=novelty, fingerprint=fingerprint)


def released(tested: Model, refit: Refit, record: TrackRecord) -> Model:
    model = (refit.model or tested).deciding_like(tested)
    return replace(model, settings=tested.settings, record=record)
