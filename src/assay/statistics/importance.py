"""Why the model scores as it does: importance, what-if curves, and reasons for single rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from assay.tables.checks.leaks import bands, lookup_skill
from assay.tables.typing.features import Driver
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


def promising_drivers(x: np.ndarray, scores: np.ndarray, drivers: list[Driver]) -> list[Driver]:
    """All curves and histories, and of a wide table the columns that the scores follow most."""
    singles = [each for each in drivers if each.column]
    if len(singles) <= MAX_COLUMNS:
        return drivers
    units, one_class = np.arange(len(x)), np.zeros(len(x), int)
    most_varied = scores[:, np.argsort(-scores.var(axis=0))[:SCREENING_CLASSES]]
    skills = []
    for each in singles:
        values = x[:, each.indices[0]]
        is_category = each.column and each.column.levels
        cells = values if is_category else bands(values, one_class, SCREENING_BANDS)
        skills.append(lookup_skill(cells, most_varied, units))
    best = [singles[index] for index in np.argsort(skills)[::-1][:MAX_COLUMNS]]
    return best + [each for each in drivers if not each.column]


def _with_values(x: np.ndarray, changes: list[tuple[list[int], Any]]) -> np.ndarray:
    """Copies of the rows, one after another, each with some columns replaced."""
    copies = np.tile(x, (len(changes), 1, 1))
    for copy, (indices, values) in zip(copies, changes, strict=True):
        copy[:, indices] = values
    return copies.reshape(-1, x.shape[1])


def loss_after_shuffling(task: Task, held: HeldOut, drivers: list[Driver]) -> np.ndarray:
    """For each driver and row, how much the loss rises when its columns are shuffled together."""
    others = held.x[np.random.default_rng(0).permutation(len(held.x))]
    shuffled = _with_values(held.x, [(each.indices, others[:, each.indices]) for each in drivers])
    losses = task.losses(np.tile(held.y, len(drivers)), held.score(shuffled))
    return losses.reshape(len(drivers), -1) - task.losses(held.y, held.score(held.x))


def importance_table(rises: np.ndarray, drivers: list[Driver]) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "column": [each.name for each in drivers],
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
        scores = score(_with_values(sample, [([index], value) for value in grid]))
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
    task: Task, score: Score, x: np.ndarray, typical: dict[int, float], drivers: list[Driver]
) -> list[str]:
    """For each row, the columns whose typical value would change its score the most."""
    scores = score(x)
    explained = (np.arange(len(x)), task.explained_columns(scores))
    changes = [(each.indices, [typical[index] for index in each.indices]) for each in drivers]
    effects = np.column_stack(
        [(scores - score(_with_values(x, [change])))[explained] for change in changes]
    )

    def reasons(row: np.ndarray, effect: np.ndarray, strength: np.ndarray) -> Iterator[str]:
        least = max(MIN_REASON_SHARE * strength.max(), 1e-9)
        for rank in np.argsort(-strength)[:MAX_REASONS]:
            if strength[rank] > least:
                name, (index, *_), column, _ = drivers[rank]
                shown = f"{name} = {column.show(row[index])}" if column else name
                yield f"{shown} ({effect[rank]:+.2g})"

    by_row = zip(x, effects, task.reason_strengths(effects), strict=True)
    return ["; ".join(reasons(*row)) for row in by_row]
