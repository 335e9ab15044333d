"""The baseline, linear and polynomial models, and quadratic discriminants."""

from dataclasses import dataclass
from itertools import combinations_with_replacement
from math import comb
from typing import Any

import numpy as np
from scipy.linalg import solve_triangular
from sklearn.linear_model import Lasso, LogisticRegression, Ridge

from assay.learning.families.family import Family, Settings, settings_of
from assay.learning.problem import Learned, Lesson, Shape
from assay.storage import stored

MOST_TERMS = 5000


@stored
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


def fit_baseline(lesson: Lesson, settings: Settings) -> Learned:
    counts = np.bincount(lesson.y, minlength=lesson.classes) if lesson.classes else None
    bias = np.array([lesson.y.mean()]) if counts is None else np.log(counts / counts.sum())
    return Learned(Polynomial(np.zeros((0, 1), int), np.zeros((0, len(bias))), bias))


def fit_linear(lesson: Lesson, settings: Settings) -> Learned:
    degree, alpha, lasso = (settings.pop(name) for name in ("degree", "alpha", "lasso"))
    width = lesson.x.shape[1]
    if degree > 1 and comb(width + degree, degree) > MOST_TERMS:
        raise ValueError(f"degree {degree} on {width} columns needs over {MOST_TERMS:,} terms")
    terms = np.array(list(combinations_with_replacement(range(-1, width), degree))[1:])
    if lesson.classes:
        sparse = {"l1_ratio": 1.0, "solver": "saga", "random_state": lesson.seed} if lasso else {}
        model = logistic(alpha, **sparse | settings)
    else:
        model = Lasso(alpha / len(lesson.y), **settings) if lasso else Ridge(alpha, **settings)
    model.fit(_expand(lesson.x, terms), lesson.y, sample_weight=lesson.weights)
    weights = np.atleast_2d(model.coef_).T
    return Learned(Polynomial(terms, weights, np.atleast_1d(model.intercept_)))


@stored
@dataclass(frozen=True)
class Discriminant:
    """Each class is a Student's t cloud with a shape of its own."""

    whitening: np.ndarray
    centres: np.ndarray
    offsets: np.ndarray
    tails: float

    def __call__(self, x: np.ndarray) -> np.ndarray:
        apart = (x @ self.whitening).reshape(len(x), *self.centres.shape) - self.centres
        distances = np.einsum("rcd,rcd->rc", apart, apart)
        return self.offsets - (self.tails + x.shape[1]) / 2 * np.log1p(distances / self.tails)


def fit_discriminant(lesson: Lesson, settings: Settings) -> Learned:
    """Finds faults that change a signal's spread and leave its mean alone."""
    if not lesson.classes:
        raise ValueError("a discriminant needs classes")
    clouds = [lesson.x[lesson.y == label].astype(float) for label in range(lesson.classes)]
    scatters = [(cloud - cloud.mean(axis=0)).T @ (cloud - cloud.mean(axis=0)) for cloud in clouds]
    identity = np.eye(lesson.x.shape[1])
    pooled = sum(scatters) / len(lesson.y) + settings["ridge"] * identity
    whitening, centres, offsets = [], [], []
    for cloud, scatter in zip(clouds, scatters, strict=True):
        prior = settings["pooling"] * len(identity)
        root = np.linalg.cholesky((scatter + prior * pooled) / (len(cloud) + prior))
        whitening.append(solve_triangular(root, identity, lower=True).T)
        centres.append(cloud.mean(axis=0) @ whitening[-1])
        offsets.append(np.log(len(cloud)) - np.log(root.diagonal()).sum())
    scorer = Discriminant(
        np.hstack(whitening), np.array(centres), np.array(offsets), settings["tails"]
    )
    return Learned(scorer)


def _linear_cost(shape: Shape, settings: Settings) -> float:
    terms = comb(shape.width + settings["degree"], settings["degree"])
    return 0.005 + shape.rows * (terms + 20) * (4 + shape.classes) * 1.2e-8


BASELINE = Family(
    fit_baseline, lambda shape, _: 0, 0, "baseline", scaling="keep_gaps", categories="native"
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
DISCRIMINANT = Family(
    fit_discriminant,
    lambda shape, _: 0.005 + shape.rows * shape.width**2 * (2 + shape.classes) * 1e-10,
    complexity=3,
    defaults={"pooling": 1.0, "ridge": 0.01, "tails": 10.0},
    capacity=("pooling", [100, 10, 1, 0.1]),
)
