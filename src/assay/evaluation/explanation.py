"""What the chosen predictor relies on, measured on rows that it did not learn from."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from assay.compute.threads import on_all_cores
from assay.learning.limit_risk import RiskScorer
from assay.learning.predictor import Predictor
from assay.learning.training_data import TrainingData
from assay.statistics import importance, responses
from assay.statistics.importance import HeldOut
from assay.statistics.responses import Axis, ResponseMap, Score
from assay.storage import stored
from assay.tables.sampling import balanced_sample, shuffled_sample, thinned
from assay.tables.typing.features import Driver
from assay.tables.typing.schema import Column

FOLDS = 2  # the last ones, which under a time split are most like the final model
SHUFFLED_ROWS = 4000  # for each fold, over all columns
SCREENING_ROWS, SCREENING_ROWS_PER_CLASS, SCREENING_BANDS = 36, 2, 8
CURVES = 6
CURVE_ROWS, GRID_ROWS = 60, 20_000
INTERACTION_ROWS, MAP_ROWS, MAPS = 150, 20, 3
MIN_INTERACTION = 0.01  # of the scores' variance

Single = tuple[Column, int]


@stored("Insight")
@dataclass(frozen=True)
class Explanation:
    importance: pd.DataFrame
    what_if: pd.DataFrame
    maps: list[ResponseMap] = field(default_factory=list)

    def leading(self, drivers: list[Driver]) -> list[Driver]:
        """Those of the drivers that were measured, the strongest first."""
        by_name = {each.name: each for each in drivers}
        return [by_name[name] for name in self.importance["column"]]


def explain(
    data: TrainingData, predictor: Predictor | RiskScorer, drivers: list[Driver]
) -> Explanation:
    """`predictor` still has its fold models."""
    table = _importance(data, predictor, drivers)
    singles = {each.name: (each.column, each.indices[0]) for each in drivers if each.column}
    leading = [singles[name] for name in table["column"] if name in singles][:CURVES]
    score, valid = predictor.of_fold(len(data.folds) - 1), data.folds[-1].valid
    sample = data.x[valid[shuffled_sample(len(valid), CURVE_ROWS)]]

    def curve(score: Score, single: Single) -> pd.DataFrame:
        column, index = single
        grid = responses.usual_values(column, data.x[:GRID_ROWS, index])
        return responses.what_if_curve(data.task, score, sample, column, index, grid)

    curves = pd.concat(on_all_cores(curve, score, leading), ignore_index=True)
    return Explanation(table, curves, _maps(data, score, leading, sample))


def _importance(
    data: TrainingData, predictor: Predictor | RiskScorer, drivers: list[Driver]
) -> pd.DataFrame:
    def held_out(kinds: np.ndarray, rows: int) -> list[HeldOut]:
        samples = []
        for number, fold in list(enumerate(data.folds))[-FOLDS:]:
            own = fold.valid[balanced_sample(kinds[fold.valid], rows)]
            samples.append(HeldOut(predictor.of_fold(number), data.x[own], data.y[own]))
        return samples

    # Few rows must show every column's effect, so they span all classes or the target's range.
    task, classes = data.task, data.task.class_numbers(data.y)
    bands = classes if task.classes else pd.cut(data.y, SCREENING_BANDS, labels=False)
    few = held_out(bands, max(SCREENING_ROWS, SCREENING_ROWS_PER_CLASS * task.classes))

    groups = importance.moving_together(data.x, [each for each in drivers if each.column])
    kept = importance.screen(task, few, [*map(importance.indices_of, groups)])
    groups = [groups[place] for place in kept]
    members = [each for group in groups for each in group]
    kept = importance.screen(task, few, [each.indices for each in members])
    names = {members[place].name for place in kept}
    # Curves and histories are few, and always measured.
    groups += [[each] for each in drivers if not each.column]
    measured = []
    for group in groups:
        measured += [each for each in group if each.name in names] or group[:1]
    many = held_out(classes, SHUFFLED_ROWS // len(measured))
    return importance.importance_table(task, many, measured, groups)


def _maps(
    data: TrainingData, score: Score, leading: list[Single], sample: np.ndarray
) -> list[ResponseMap]:
    x = thinned(data.x, GRID_ROWS)
    axes = {index: Axis.of(column, index, x[:, index]) for column, index in leading}
    axes = {index: axis for index, axis in axes.items() if len(axis.grid) > 1}
    rows = data.x[data.balanced_sample(data.folds[-1].valid, INTERACTION_ROWS)]
    strengths = responses.interaction_strengths(score, rows, list(axes))
    pairs = sorted(strengths, key=strengths.__getitem__, reverse=True)[:MAPS]

    def draw(score: Score, pair: tuple[int, int]) -> ResponseMap:
        own, others = [axes[index] for index in pair], thinned(sample, MAP_ROWS + 1)
        return responses.response_map(data.task, score, others, x, own, strengths[pair])

    strong = [pair for pair in pairs if strengths[pair] >= MIN_INTERACTION]
    return [
        each for each in on_all_cores(draw, score, strong) if np.isfinite(each.mean_scores).any()
    ]
