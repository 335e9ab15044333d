"""Which columns and pairs a fold uses, as its own training rows rank them."""

import lightgbm
import numpy as np

from assay.learning.families.boosting import lightgbm_basics
from assay.learning.pairs import all_pairs, pair_values
from assay.learning.shape import Inputs
from assay.learning.training_data import TrainingData
from assay.tables.correlations import correlations
from assay.tasks.base import Task

SAMPLE_ROWS = 4000
PAIRED_COLUMNS = 7  # these already make 63 pairs
MAX_PLAIN_COLUMNS = 200  # that pairs must compete with
MIN_GAIN_SHARE = 0.002
RANKING_TREES, MIN_RANKING_ROUNDS = 40, 3
RANKING_BOOSTER = {
    "num_leaves": 12,
    "learning_rate": 0.2,
    "feature_fraction": 0.5,
    "max_bin": 63,
    "min_data_in_leaf": 10,
    "lambda_l2": 1,
}


def best_columns(
    data: TrainingData, fold: int | None, rows: np.ndarray, inputs: Inputs, most: int | None
) -> np.ndarray:
    """At most so many of the numeric columns."""
    numeric = data.numeric(inputs)
    if not most or most >= len(numeric):
        return numeric
    key = ("columns", fold, inputs)
    if key not in data.shared:
        sample = data.balanced_sample(rows, SAMPLE_ROWS)
        data.shared[key] = _rank_columns(data.x[sample], data.task.ideal(data.y[sample]), numeric)
    return np.sort(data.shared[key][:most])


def best_pairs(
    data: TrainingData, fold: int | None, rows: np.ndarray, numeric: np.ndarray, most: int
) -> np.ndarray:
    if not most:
        return all_pairs(numeric[:0])
    key = ("pairs", fold, numeric.tobytes())
    if key not in data.shared:
        sample = data.balanced_sample(rows, SAMPLE_ROWS)
        used = np.union1d(numeric, np.flatnonzero(data.levels))
        x, y = data.x[sample][:, used], data.y[sample]
        pairs = _rank_pairs(data.task, x, y, numeric=np.searchsorted(used, numeric))
        data.shared[key] = np.column_stack([pairs[:, 0], used[pairs[:, 1:]]])
    return data.shared[key][:most]


def few_outputs(targets: np.ndarray, most: int, seed: int) -> np.ndarray:
    """A task's ideal scores, for a quick model that minimises the squared error."""
    if targets.shape[1] <= 2:
        # One wild measurement would otherwise be all of the squared error.
        low, high = np.quantile(targets[:, -1], [0.005, 0.995])
        return targets[:, -1:].clip(low, high) if high > low else targets[:, -1:]
    if targets.shape[1] <= most:
        return targets
    # A random projection keeps squared errors roughly as they are.
    return targets @ np.random.default_rng(seed).normal(size=(targets.shape[1], most))


def _rank_columns(x: np.ndarray, targets: np.ndarray, numeric: np.ndarray) -> np.ndarray:
    """The columns, best first, by how their value or their spread follows a target."""
    values = np.nan_to_num(x[:, numeric], nan=np.nan, posinf=np.nan, neginf=np.nan)
    filled = np.maximum(np.isfinite(values).sum(axis=0), 1)
    centred = np.nan_to_num(values - np.nansum(values, axis=0) / filled)
    strengths = [
        np.abs(correlations(each, targets)).max(axis=1) for each in (centred, np.abs(centred))
    ]
    return numeric[np.argsort(-np.maximum(*strengths), kind="stable")]


def _rank_pairs(task: Task, x: np.ndarray, y: np.ndarray, numeric: np.ndarray) -> np.ndarray:
    """The pairs that a small booster finds of use beside the plain columns, best first."""
    if len(numeric) > PAIRED_COLUMNS:
        numeric = numeric[np.argsort(-_gains(task, x, y)[numeric])[:PAIRED_COLUMNS]]
    pairs = all_pairs(numeric)
    if not len(pairs):
        return pairs
    gains = _gains(task, np.column_stack([pair_values(x, pairs), x[:, :MAX_PLAIN_COLUMNS]]), y)
    order = np.argsort(-gains[: len(pairs)], kind="stable")
    return pairs[order[gains[order] > MIN_GAIN_SHARE * gains.sum()]]


def _gains(task: Task, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    rounds = max(MIN_RANKING_ROUNDS, RANKING_TREES // max(1, task.classes - 1))
    booster = lightgbm.train(
        RANKING_BOOSTER | lightgbm_basics(task), lightgbm.Dataset(x, y), rounds
    )
    return booster.feature_importance("gain")
