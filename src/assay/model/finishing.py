"""From the chosen predictor to a model that carries all it needs, using no test row."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from assay.assessment.drift import Distribution
from assay.assessment.explanations import promising_columns
from assay.assessment.novelty import fit_novelty
from assay.assessment.policies import Policy
from assay.assessment.ranges import Ranges
from assay.assessment.thresholds import Validation, operating_point
from assay.learning.candidates import fold_scores
from assay.learning.predictor import Predictor
from assay.learning.problem import Problem
from assay.model.model import Model
from assay.model.reference import Expectation, Lineage, Reference
from assay.parameters import Evaluation
from assay.storage import stored
from assay.tables.splits import Part

REFERENCE_ROWS = 20_000
# Under a time split, the earlier folds' models knew too little to speak for the final one.
LATEST_SHARE = 0.6


@stored
@dataclass(frozen=True)
class OutOfFold:
    """The validated training rows, with the scores and marks that they got when held out."""

    rows: Part
    scores: np.ndarray
    unfamiliar: np.ndarray


def finish(train: Part, scores: np.ndarray, predictor: Predictor) -> tuple[Model, OutOfFold]:
    problem, features = Problem.of(train), train.table.schema.features
    task, held = problem.task, problem.validated
    novelty, marked = fit_novelty(problem.x, features, task.ordinary(problem.y), problem.folds)
    folds = fold_scores(problem, task.comparison_metric, scores)
    error = folds.std(ddof=1) / np.sqrt(len(folds)) if len(folds) > 1 else 0.0
    some = slice(None, None, len(held) // REFERENCE_ROWS + 1)
    every = slice(None, None, len(problem.y) // REFERENCE_ROWS + 1)
    x, units = problem.x[every], problem.units[held][some]
    reference = Reference(
        columns=[
            Distribution.fit(values, problem.units[every], column.kind == "category")
            for column, values in zip(features, x.T, strict=True)
        ],
        score=Distribution.fit(task.watched(scores[some]), units, categorical=False),
        unfamiliar=Distribution.fit(marked[held][some].astype(float), units, categorical=True),
        expectation=Expectation(task.comparison_metric, float(folds.mean()), float(error)),
    )
    ordinary = x[task.ordinary(problem.y[every])]
    typical = {
        place: _typical(ordinary[:, place], features[place].kind == "category")
        for place in promising_columns(problem.x[held[some]], scores[some], features)
    }
    latest = slice(-int(np.ceil(LATEST_SHARE * len(held))) if train.ordered else 0, None)
    ranges = None if task.classifies else Ranges.fit(problem.y[held][latest], scores[latest, 0])
    schema = train.table.schema
    model = Model(schema, predictor, novelty, reference, Lineage.of(train), typical, ranges)
    return model, OutOfFold(train.take(held), scores, marked[held])


def _typical(values: np.ndarray, categorical: bool) -> float:
    filled = pd.Series(values[np.isfinite(values)])
    return float(filled.mode().iloc[0] if categorical and len(filled) else filled.median())


def set_threshold(
    model: Model, held: OutOfFold, settings: Evaluation
) -> tuple[Model, pd.DataFrame]:
    if not model.task.has_threshold:
        return model, pd.DataFrame(columns=["threshold"])
    rows = Validation(held.rows.table.y, held.scores[:, 1], held.unfamiliar, held.rows.units)
    policy = Policy.parse(settings.threshold)
    point, table = operating_point(rows, policy, settings.confidence, settings.defect_rate)
    return replace(model, point=point), table
