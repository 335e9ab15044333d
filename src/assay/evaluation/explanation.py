"""What the chosen predictor relies on, measured on rows that it did not learn from."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from assay.compute.threads import on_all_cores
from assay.learning.predictor import Predictor
from assay.learning.training_data import TrainingData
from assay.statistics.importance import (
    HeldOut,
    Score,
    importance_table,
    loss_after_shuffling,
    usual_values,
    what_if_curve,
)
from assay.storage import stored
from assay.tables.sampling import shuffled_sample
from assay.tables.typing.features import Driver
from assay.tables.typing.schema import Column

FOLDS = 2  # the last ones, which under a time split are most like the final model
SHUFFLED_ROWS = 4000  # for each fold, over all columns
CURVES = 6
CURVE_ROWS, GRID_ROWS = 60, 20_000


@stored("Insight")
@dataclass(frozen=True)
class Explanation:
    importance: pd.DataFrame
    what_if: pd.DataFrame


def explain(data: TrainingData, predictor: Predictor, drivers: list[Driver]) -> Explanation:
    """`predictor` still has its fold models."""
    held_out = []
    for number, fold in list(enumerate(data.folds))[-FOLDS:]:
        rows = data.balanced_sample(fold.valid, SHUFFLED_ROWS // len(drivers))
        held_out.append(HeldOut(predictor.of_fold(number), data.x[rows], data.y[rows]))
    rises = on_all_cores(partial(loss_after_shuffling, drivers=drivers), data.task, held_out)
    importance = importance_table(np.hstack(rises), drivers)

    valid = data.folds[-1].valid
    sample = data.x[valid[shuffled_sample(len(valid), CURVE_ROWS)]]

    def curve(score: Score, single: tuple[Column, int]) -> pd.DataFrame:
        column, index = single
        grid = usual_values(column, data.x[:GRID_ROWS, index])
        return what_if_curve(data.task, score, sample, column, index, grid)

    singles = {each.name: (each.column, each.indices[0]) for each in drivers if each.column}
    leading = [singles[name] for name in importance["column"] if name in singles][:CURVES]
    curves = on_all_cores(curve, held_out[-1].score, leading)
    return Explanation(importance, pd.concat(curves, ignore_index=True))
