"""Why the model scores as it does: importance, what-if curves, and reasons for single rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.tables.checks.leaks import bands, lookup_skill
from assay.tables.typing.schema import Column
from assay.tasks.base import Task

Score = Callable[[np.ndarray], np.ndarray]

MAX_COLUMNS = 24
SCREENING_CLASSES, SCREENING_BANDS = 5, 6
CURVE_POINTS, CURVE_LEVELS = 12, 8
MAX_REASONS = 3
MIN_REASON_SHARE = 0.05  # of the row's strongest


@dataclass(frozen=True)
class HeldOut:
    """Rows, and a model that never learned from them."""

    score: Score
    x: np.ndarray
    y: np.ndarray


def promising_columns(x: np.ndarray, scores: np.ndarray, features: list[Column]) -> list[int]:
    """In a wide table, the columns that the scores follow most closely."""
    if len(features) <= MAX_COLUMNS:
        return list(range(len(features)))
    units, one_class = np.arange(len(x)), np.zeros(len(x), int)
    most_varied = scores[:, np.argsort(-scores.var(axis=0))[:SCREENING_CLASSES]]
    skills = []
    for column, values in zip(features, x.T, strict=True):
        cells = values if column.levels else bands(values, one_class, SCREENING_BANDS)
        skills.append(lookup_skill(cells, most_varied, units))
    return np.argsort(skills)[::-1][:MAX_COLUMNS].tolist()


def _with_values(x: np.ndarray, changes: list[tuple[int, np.ndarray | float]]) -> np.ndarray:
    """Copies of the rows, one after another, each with one column replaced."""
    copies = np.tile(x, (len(changes), 1, 1))
    for copy, (index, values) in zip(copies, changes, strict=True):
        copy[:, index] = values
    return copies.reshape(-1, x.shape[1])


def loss_after_shuffling(task: Task, held: HeldOut, indices: list[int]) -> np.ndarray:
    """For each column and row, how much the loss rises when the column is shuffled."""
    order = np.random.default_rng(0).permutation(len(held.x))
    shuffled = _with_values(held.x, [(index, held.x[order, index]) for index in indices])
    losses = task.losses(np.tile(held.y, len(indices)), held.score(shuffled))
    return losses.reshape(len(indices), -1) - task.losses(held.y, held.score(held.x))


def importance_table(rises: np.ndarray, indices: list[int], features: list[Column]) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "column": [features[index].name for index in indices],
            "loss_increase": rises.mean(axis=1),
            "standard_error": rises.std(axis=1) / np.sqrt(rises.shape[1]),
        }
    )
    return table.sort_values("loss_increase", ascending=False, ignore_index=True)


def usual_values(column: Column, values: np.ndarray) -> np.ndarray:
    filled = values[np.isfinite(values)]
    if column.levels or not len(filled):
        return pd.Series(filled).value_counts().index[:CURVE_LEVELS].to_numpy()
    shares = np.linspace(0.01, 0.99, CURVE_POINTS)
    return np.unique(np.quantile(filled, shares, method="nearest"))


def what_if_curve(
    task: Task, score: Score, sample: np.ndarray, column: Column, index: int, grid: np.ndarray
) -> pd.DataFrame:
    """The mean score of the sample when the column is set to each value of the grid."""
    means = np.zeros((0, task.width))
    if len(grid):
        scores = score(_with_values(sample, [(index, value) for value in grid]))
        means = scores.reshape(len(grid), len(sample), task.width).mean(axis=1)
    shown = task.curve_column(means)
    return pd.DataFrame(
        {
            "column": column.name,
            "value": grid,
            "level": [column.show(value) if column.levels else "" for value in grid],
            "output": task.labels[shown] if task.labels else "",
            "mean_score": means[:, shown],
        }
    )


def row_reasons(
    task: Task, score: Score, x: np.ndarray, typical: dict[int, float], features: list[Column]
) -> list[str]:
    """For each row, the columns whose typical value would change its score the most."""
    scores = score(x)
    explained = (np.arange(len(x)), task.explained_columns(scores))
    effects = np.column_stack(
        [(scores - score(_with_values(x, [change])))[explained] for change in typical.items()]
    )
    indices = list(typical)

    def reasons(row: np.ndarray, effect: np.ndarray, strength: np.ndarray) -> Iterator[str]:
        least = max(MIN_REASON_SHARE * strength.max(), 1e-9)
        for rank in np.argsort(-strength)[:MAX_REASONS]:
            if strength[rank] > least:
                column, value = features[indices[rank]], row[indices[rank]]
                yield f"{column.name} = {column.show(value)} ({effect[rank]:+.2g})"

    by_row = zip(x, effects, task.reason_strengths(effects), strict=True)
    return ["; ".join(reasons(*row)) for row in by_row]
