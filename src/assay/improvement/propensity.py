"""How likely a part was to run inside a window, going by its other columns."""

from typing import NamedTuple

import numpy as np

from assay.compute.threads import on_all_cores
from assay.learning.combining import fit_stack
from assay.learning.folds import FitJob, fit_fold
from assay.learning.specs import CandidateSpec
from assay.learning.training_data import TrainingData
from assay.tables.correlations import correlations
from assay.tables.splitting.subsets import Subset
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


class Circumstances(NamedTuple):
    """All that a window leaves as it is: the other columns, and the time in a dated table."""

    names: list[str]
    x: np.ndarray
    levels: np.ndarray

    @classmethod
    def of(cls, rows: Subset, others: np.ndarray) -> "Circumstances":
        schema, x = rows.table.schema, rows.table.x[:, others]
        names = [schema.features[index].name for index in others]
        levels = [len(schema.features[index].levels) for index in others]
        if rows.ordered:
            x = np.column_stack([x, np.argsort(rows.earliest_first)])
            names, levels = [*names, schema.time or "the order of the rows"], [*levels, 0]
        return cls(names, x, np.array(levels))

    def closest_to(self, is_inside: np.ndarray) -> str | None:
        strengths = np.abs(correlations(self.x, is_inside[:, None])[:, 0])
        return self.names[strengths.argmax()] if self.names else None


def propensity(given: Circumstances, units: np.ndarray, is_inside: np.ndarray) -> np.ndarray:
    """Each row's chance of lying inside, from folds that lack it."""
    fold = folds_by_unit(units, FOLDS)
    if not given.names or len(np.unique(fold)) < FOLDS:
        return np.full(len(units), is_inside.mean())
    data = TrainingData(
        task=Binary(["outside", "inside"]),
        x=given.x,
        y=is_inside.astype(float),
        levels=given.levels,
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
