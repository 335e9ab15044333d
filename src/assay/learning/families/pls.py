"""Partial least squares, for curves and spectra. For classes, a logistic model reads its scores."""

import numpy as np
import pandas as pd

from assay.learning.families.family import Family, FitData, FitResult, Hyperparameters
from assay.learning.families.linear import Polynomial, logistic
from assay.learning.shape import TableShape

INNER_FOLDS = 4
NOTHING_LEFT = 1e-9  # of the first component's covariance


def rotations(x: np.ndarray, y: np.ndarray, most: int) -> np.ndarray:
    """Columns r for which the scores x r are orthonormal, by de Jong's SIMPLS. `x` is centred.

    The first k are those of a model with k components, so one fit tries every number of them.
    """
    covariance = x.T @ (y - y.mean(axis=0))
    floor = NOTHING_LEFT * np.linalg.norm(covariance)
    found, basis = np.zeros((x.shape[1], 0)), np.zeros((x.shape[1], 0))
    while found.shape[1] < min(most, len(x) - 1) and np.linalg.norm(covariance) > floor:
        r = np.linalg.svd(covariance, full_matrices=False)[0][:, 0]
        r /= np.linalg.norm(x @ r)
        loading = x.T @ (x @ r)
        for _ in range(2):  # once is not orthogonal enough where columns are much alike
            loading -= basis @ (basis.T @ loading)
        basis = np.column_stack([basis, loading / np.linalg.norm(loading)])
        covariance -= basis @ (basis.T @ covariance)
        found = np.column_stack([found, r])
    return found


def _best_count(x: np.ndarray, y: np.ndarray, units: np.ndarray, most: int) -> int:
    errors = np.zeros(most)
    inner_fold = pd.factorize(units)[0] % INNER_FOLDS
    if inner_fold.max() == 0:
        inner_fold = np.arange(len(x)) % INNER_FOLDS
    for fold in np.unique(inner_fold):
        held = inner_fold == fold
        centre, mean = x[~held].mean(axis=0), y[~held].mean(axis=0)
        learned = x[~held] - centre
        r = rotations(learned, y[~held], most)
        scores, loadings = (x[held] - centre) @ r, (learned @ r).T @ y[~held]
        left = y[held] - mean
        for count in range(most):
            if count < r.shape[1]:
                left = left - np.outer(scores[:, count], loadings[count])
            errors[count] += np.sum(left**2)
    return int(errors.argmin()) + 1


def fit_pls(data: FitData, settings: Hyperparameters) -> FitResult:
    x, y = data.x.astype(float), data.task.ideal(data.y)
    count = _best_count(x, y, data.units, int(settings["components"]))
    centre = x.mean(axis=0)
    r = rotations(x - centre, y, count) * np.sqrt(len(x))
    scores = (x - centre) @ r
    if data.task.classes:
        model = logistic(alpha=1).fit(scores, data.y, sample_weight=data.weights)
        loadings, bias = model.coef_.T, model.intercept_
    else:
        loadings, bias = scores.T @ y / len(x), y.mean(axis=0)
    weights = r @ loadings
    return FitResult(Polynomial(np.arange(len(centre))[:, None], weights, bias - centre @ weights))


def _cost(shape: TableShape, settings: Hyperparameters) -> float:
    passes = settings["components"] * INNER_FOLDS
    return 0.01 + passes * (2e-4 + shape.rows * shape.width * 2e-9)


PLS = Family(
    fit_pls,
    _cost,
    complexity=1,
    defaults={"components": 24},  # at most: inner folds choose how many
    scaling="standard",
    capacity=("components", [1, 3, 8, 24]),
)
