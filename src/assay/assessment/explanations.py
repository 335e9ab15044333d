"""Why the model scores as it does: importance, what-if curves, and reasons for single rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.assessment.tasks import Task
from assay.tables.leaks import bands, lookup_skill
from assay.tables.schema import Column

Score = Callable[[np.ndarray], np.ndarray]

MOST_COLUMNS = 24
CURVES = 6
REASONS = 3


@dataclass(frozen=True)
class HeldOut:
    """Rows, and a model that never learned from them."""

    score: Score
    x: np.ndarray
    y: np.ndarray


def promising_columns(x: np.ndarray, scores: np.ndarray, features: list[Column]) -> list[int]:
    """In a wide table, the columns that the scores follow most closely."""
    if len(features) <= MOST_COLUMNS:
        return list(range(len(features)))
    rows = np.arange(len(x))
    leading = scores[:, np.argsort(-scores.var(axis=0))[:5]]
    skills = [
        lookup_skill(values if column.levels else bands(values, 0 * rows, 6), leading, rows)
        for column, values in zip(features, x.T, strict=True)
    ]
    return np.argsort(skills)[::-1][:MOST_COLUMNS].tolist()


def _with_values(x: np.ndarray, changes: list[tuple[int, np.ndarray | float]]) -> np.ndarray:
    """Copies of the rows, one after another, each with one column replaced."""
    copies = np.tile(x, (len(changes), 1, 1))
    for copy, (place, values) in zip(copies, changes, strict=True):
        copy[:, place] = values
    return copies.reshape(-1, x.shape[1])


def loss_after_shuffling(task: Task, held: HeldOut, places: list[int]) -> np.ndarray:
    """For each column and row, how much the loss rises when the column is shuffled."""
    order = np.random.default_rng(0).permutation(len(held.x))
    shuffled = _with_values(held.x, [(place, held.x[order, place]) for place in places])
    losses = task.losses(np.tile(held.y, len(places)), held.score(shuffled))
    return losses.reshape(len(places), -1) - task.losses(held.y, held.score(held.x))


def importance_table(rises: np.ndarray, places: list[int], features: list[Column]) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "column": [features[place].name for place in places],
            "loss_increase": rises.mean(axis=1),
            "standard_error": rises.std(axis=1) / np.sqrt(rises.shape[1]),
        }
    )
    return table.sort_values("loss_increase", ascending=False, ignore_index=True)


def what_if_curve(
    task: Task, score: Score, x: np.ndarray, column: Column, place: int, sample: np.ndarray
) -> pd.DataFrame:
    """The mean score of the sample when the column is set to each of its usual values."""
    values = x[np.isfinite(x[:, place]), place]
    if column.levels or not len(values):
        grid = pd.Series(values).value_counts().index[:8].to_numpy()
    else:
        grid = np.unique(np.quantile(values, np.linspace(0.01, 0.99, 12), method="nearest"))
    scores = (
        score(_with_values(sample, [(place, value) for value in grid])) if len(grid) else sample[:0]
    )
    means = scores.reshape(len(grid), len(sample), task.width).mean(axis=1)
    # Of many classes, show the one that this column moves most.
    output = 1 if task.has_threshold else int(means.var(axis=0).argmax()) if len(grid) else 0
    return pd.DataFrame(
        {
            "column": column.name,
            "value": grid,
            "level": [column.show(value) if column.levels else "" for value in grid],
            "output": task.labels[output] if task.labels else "",
            "mean_score": means[:, output],
        }
    )


def row_reasons(
    task: Task, score: Score, x: np.ndarray, typical: dict[int, float], features: list[Column]
) -> list[str]:
    """For each row, the columns whose typical value would change its score the most."""
    scores, rows = score(x), np.arange(len(x))
    output = np.ones(len(x), int) if task.has_threshold else scores.argmax(axis=1)
    effects = np.column_stack(
        [(scores - score(_with_values(x, [change])))[rows, output] for change in typical.items()]
    )
    strength, places = effects if task.classifies else np.abs(effects), list(typical)
    return [
        "; ".join(
            f"{features[places[i]].name} = {features[places[i]].show(row[places[i]])} "
            f"({effect[i]:+.2g})"
            for i in np.argsort(-pull)[:REASONS]
            if pull[i] > max(0.05 * pull.max(), 1e-9)
        )
        for row, effect, pull in zip(x, effects, strength, strict=True)
    ]
