"""How a model's scores respond when one column changes, or two together."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from assay.storage import stored
from assay.tables.typing.schema import Column
from assay.tasks.base import Task

Score = Callable[[np.ndarray], np.ndarray]

CURVE_POINTS, CURVE_LEVELS = 12, 8
MAP_CELLS = 10  # along each side


def with_values(x: np.ndarray, changes: list[tuple[list[int], Any]]) -> np.ndarray:
    """Copies of the rows, one after another, each with some columns replaced."""
    copies = np.tile(x, (len(changes), 1, 1))
    for copy, (indices, values) in zip(copies, changes, strict=True):
        copy[:, indices] = values
    return copies.reshape(-1, x.shape[1])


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
    means = _mean_scores(task, score, sample, [([index], value) for value in grid])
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


def interaction_strengths(
    score: Score, x: np.ndarray, columns: list[int]
) -> dict[tuple[int, int], float]:
    """For each pair, the share of the scores' variance that only the two together explain.

    Swapping in another row's a, b and both gives f(a, b) - f(a) - f(b) + f, whose mean square is
    four times the variance of the pair's interaction (Liu and Owen's total interaction index).
    """
    pairs = list(combinations(columns, 2))
    swapped = [[], *([index] for index in columns), *map(list, pairs)]
    others = x[np.random.default_rng(0).permutation(len(x))]
    scores = score(with_values(x, [(each, others[:, each]) for each in swapped]))
    after = dict(zip(map(tuple, swapped), np.split(scores, len(swapped)), strict=True))
    variance = max(after[()].var(axis=0).sum(), 1e-300)
    strengths = {}
    for a, b in pairs:
        together = after[a, b] - after[a,] - after[b,] + after[()]
        strengths[a, b] = float(np.sum(together**2) / len(x) / 4 / variance)
    return strengths


@stored("ResponseMap")
@dataclass(frozen=True)
class ResponseMap:
    """The mean score over a grid of two columns. A cell that holds no part has none."""

    columns: list[str]
    grids: list[np.ndarray]
    mean_scores: np.ndarray  # a row for each value of the first column
    output: str  # the class that the score is of
    strength: float


class Axis(NamedTuple):
    column: Column
    position: int  # among the features
    grid: np.ndarray

    @classmethod
    def of(cls, column: Column, position: int, values: np.ndarray) -> "Axis":
        """Evenly spaced, since trouble mostly lies in the tails."""
        filled = values[np.isfinite(values)]
        if column.levels:
            return cls(column, position, np.sort(usual_values(column, values)))
        grid = np.unique(filled)
        if len(grid) > MAP_CELLS:
            low, high = np.quantile(filled, [0.005, 0.995])
            grid = np.unique(np.linspace(low, high, MAP_CELLS))
        return cls(column, position, grid)

    def cells(self, x: np.ndarray) -> np.ndarray:
        """Each row's nearest value of the grid, or -1 for a gap or a rare level."""
        values = x[:, self.position]
        has_one = np.isin(values, self.grid) if self.column.levels else np.isfinite(values)
        return np.where(has_one, np.searchsorted((self.grid[1:] + self.grid[:-1]) / 2, values), -1)


def response_map(
    task: Task, score: Score, sample: np.ndarray, x: np.ndarray, axes: list[Axis], strength: float
) -> ResponseMap:
    """`sample` supplies the other columns, and `x` tells where there are parts."""
    first, second = axes
    cells = np.unique(np.column_stack([first.cells(x), second.cells(x)]), axis=0)
    cells = cells[cells.min(axis=1) >= 0]
    positions = [first.position, second.position]
    changes = [(positions, [first.grid[row], second.grid[column]]) for row, column in cells]
    means = _mean_scores(task, score, sample, changes)
    shown = task.curve_column(means)
    mean_scores = np.full((len(first.grid), len(second.grid)), np.nan)
    mean_scores[tuple(cells.T)] = means[:, shown]
    return ResponseMap(
        columns=[axis.column.name for axis in axes],
        grids=[axis.grid for axis in axes],
        mean_scores=mean_scores,
        output=task.labels[shown] if task.labels else "",
        strength=strength,
    )


def _mean_scores(
    task: Task, score: Score, sample: np.ndarray, changes: list[tuple[list[int], Any]]
) -> np.ndarray:
    if not changes:
        return np.zeros((0, task.width))
    scores = score(with_values(sample, changes))
    return scores.reshape(len(changes), len(sample), task.width).mean(axis=1)
