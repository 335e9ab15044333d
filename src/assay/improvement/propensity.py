"""How likely a part was to run inside a window, going by its other columns."""

import numpy as np

from assay.compute.threads import on_all_cores
from assay.improvement.process import Process
from assay.learning.combining import fit_stack
from assay.learning.folds import FitJob, fit_fold
from assay.learning.specs import CandidateSpec
from assay.learning.training_data import TrainingData
from assay.tables.splitting.units import folds_by_unit
from assay.tasks import Binary

FOLDS = 4
# A booster alone falls short in the tails of a column that a setting follows in a straight line.
PROPENSITY_MODELS = [
    CandidateSpec("line", "linear", {"most_rows": 10_000, "most_columns": 100}),
    CandidateSpec(
        "booster",
        "lightgbm",
        {"most_rows": 20_000, "most_columns": 100}
        | {"learning_rate": 0.15, "num_leaves": 5, "min_data_in_leaf": 30, "num_iterations": 150},
    ),
]


def propensity(process: Process, others: np.ndarray, is_inside: np.ndarray) -> np.ndarray:
    """Each row's chance of lying inside, given its other columns, from folds that lack it."""
    features, units = process.model.schema.features, process.rows.units
    fold = folds_by_unit(units, FOLDS)
    if not len(others) or len(np.unique(fold)) < FOLDS:
        return np.full(len(units), is_inside.mean())
    data = TrainingData(
        task=Binary(["outside", "inside"]),
        x=process.x[:, others],
        y=is_inside.astype(float),
        levels=np.array([len(features[index].levels) for index in others]),
        units=units,
        fold=fold,
        ordered=False,
    )
    jobs = [FitJob(spec, number, seed=0) for spec in PROPENSITY_MODELS for number in range(FOLDS)]
    scores = np.vstack([fit.valid_scores for fit in on_all_cores(fit_fold, data, jobs)])
    scores = scores.reshape(len(PROPENSITY_MODELS), len(units), -1)
    chances = np.empty(len(units))
    chances[data.validated] = fit_stack(data.task, scores, data.y[data.validated])(scores)[:, 1]
    return chances
