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


def explain(
    data: TrainingData, predictor: Predictor, features: list[Column], indices: list[int]
) -> Explanation:
    """`predictor` still has its fold models. Only the columns at `indices` are tried."""
    held_out = []
    for number, fold in list(enumerate(data.folds))[-FOLDS:]:
        rows = data.balanced_sample(fold.valid, SHUFFLED_ROWS // len(indices))
        held_out.append(HeldOut(predictor.of_fold(number), data.x[rows], data.y[rows]))
    rises = on_all_cores(partial(loss_after_shuffling, indices=indices), data.task, held_out)
    importance = importance_table(np.hstack(rises), indices, features)

    valid = data.folds[-1].valid
    sample = data.x[valid[shuffled_sample(len(valid), CURVE_ROWS)]]

    def curve(score: Score, index: int) -> pd.DataFrame:
        grid = usual_values(features[index], data.x[:GRID_ROWS, index])
        return what_if_curve(data.task, score, sample, features[index], index, grid)

    index_of = {column.name: index for index, column in enumerate(features)}
    leading = [index_of[name] for name in importance["column"].head(CURVES)]
    curves = on_all_cores(curve, held_out[-1].score, leading)
    return Explanation(importance, pd.concat(curves, ignore_index=True))
