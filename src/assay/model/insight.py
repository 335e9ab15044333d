"""What the chosen predictor relies on, measured on rows that it did not learn from."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from assay.assessment import explanations
from assay.assessment.explanations import HeldOut
from assay.learning.ensembles import Contender
from assay.learning.pairs import balanced_sample
from assay.learning.problem import Problem
from assay.learning.workers import on_all_cores
from assay.storage import stored
from assay.tables.schema import Column

SHUFFLED_ROWS = 4000  # for each of two folds, over all columns
WHAT_IF_ROWS = 60


@stored
@dataclass(frozen=True)
class Insight:
    importance: pd.DataFrame
    what_if: pd.DataFrame


def look_inside(
    problem: Problem, chosen: Contender, features: list[Column], places: list[int]
) -> Insight:
    task, held_out = problem.task, []
    for fold in range(len(problem.folds))[-2:]:
        rows = problem.folds[fold][1]
        # Rare classes are kept whole: a plain sample might hold no defect.
        rows = rows[
            balanced_sample(problem.y[rows], len(task.labels), SHUFFLED_ROWS // len(places))
        ]
        held_out.append(HeldOut(chosen.predictor.of_fold(fold), problem.x[rows], problem.y[rows]))
    rises = on_all_cores(
        lambda _, held: explanations.loss_after_shuffling(task, held, places), None, held_out
    )
    importance = explanations.importance_table(np.hstack(rises), places, features)

    rows = problem.folds[-1][1]
    sample, x = problem.x[rows[balanced_sample(rows, 0, WHAT_IF_ROWS)]], problem.x[:20_000]
    place_of = {column.name: place for place, column in enumerate(features)}
    curves = on_all_cores(
        lambda score, place: explanations.what_if_curve(
            task, score, x, features[place], place, sample
        ),
        held_out[-1].score,
        [place_of[name] for name in importance["column"].head(explanations.CURVES)],
    )
    return Insight(importance, pd.concat(curves, ignore_index=True))
