"""The baseline, and linear and polynomial models."""

from dataclasses import dataclass
from itertools import combinations_with_replacement
from math import comb
from typing import Any

import numpy as np
from sklearn.linear_model import Lasso, LogisticRegression, Ridge

from assay.learning.families.family import Family, FitData, FitResult, Hyperparameters, settings_of
from assay.learning.shape import TableShape
from assay.storage import stored

MAX_TERMS = 5000


@stored("Polynomial")
@dataclass(frozen=True)
class Polynomial:
    """Each row of `terms` lists the columns to multiply, where -1 stands for none."""

    terms: np.ndarray
    weights: np.ndarray
    bias: np.ndarray

    def __call__(self, x: np.ndarray) -> np.ndarray:
        return _expand(x, self.terms) @ self.weights + self.bias


def _expand(x: np.ndarray, terms: np.ndarray) -> np.ndarray:
    if terms.shape[1] == 1:
        return x[:, terms[:, 0]].astype(float)
    padded = np.column_stack([x, np.ones(len(x))])
    return np.prod([padded[:, factor] for factor in terms.T], axis=0)


def logistic(alpha: float, **settings: Any) -> LogisticRegression:
    """scikit-learn 1.10 calls the strength of the penalty `alpha`; before that it is 1 / C."""
    strength = {"alpha": alpha} if hasattr(LogisticRegression(), "alpha") else {"C": 1 / alpha}
    return LogisticRegression(**strength | {"max_iter": 300} | settings)


def fit_baseline(data: FitData, settings: Hyperparameters) -> FitResult:
    bias = data.task.constant_output(data.y)
    return FitResult(
        Polynomial(terms=np.zeros((0, 1), int), weights=np.zeros((0, len(bias))), bias=bias)
    )


def fit_linear(data: FitData, settings: Hyperparameters) -> FitResult:
    degree, width = settings.pop("degree"), data.x.shape[1]
    if degree > 1 and comb(width + degree, degree) > MAX_TERMS:
        raise ValueError(f"degree {degree} on {width} columns needs over {MAX_TERMS:,} terms")
    # The first combination multiplies no column, and the bias stands for it.
    terms = np.array(list(combinations_with_replacement(range(-1, width), degree))[1:])
    model = data.task.pick(classifier=_classifier, regressor=_regressor)(data, **settings)
    model.fit(_expand(data.x, terms), data.y, sample_weight=data.weights)
    weights = np.atleast_2d(model.coef_).T
    return FitResult(Polynomial(terms, weights, np.atleast_1d(model.intercept_)))


def _classifier(data: FitData, *, alpha: float, lasso: bool, **settings: Any) -> Any:
    if lasso:
        settings = {"l1_ratio": 1.0, "solver": "saga", "random_state": data.seed} | settings
    return logistic(alpha, **settings)


def _regressor(data: FitData, *, alpha: float, lasso: bool, **settings: Any) -> Any:
    # scikit-learn's lasso averages its loss over the rows, and its ridge sums it.
    return Lasso(alpha / len(data.y), **settings) if lasso else Ridge(alpha, **settings)


def _linear_cost(shape: TableShape, settings: Hyperparameters) -> float:
    terms = comb(shape.width + settings["degree"], settings["degree"])
    return 0.005 + shape.rows * (terms + 20) * (4 + shape.task.classes) * 1.2e-8


BASELINE = Family(
    fit_baseline,
    cost=lambda shape, settings: 0,
    complexity=0,
    kind="baseline",
    scaling="keep_gaps",
    categories="native",
)


LINEAR = Family(
    fit_linear,
    _linear_cost,
    complexity=1,
    defaults={"alpha": 1.0, "degree": 1, "lasso": False},
    more_settings=settings_of(LogisticRegression, Ridge, Lasso),
    scaling="standard",
    capacity=("alpha", [1000, 100, 10, 1, 0.01]),
)
