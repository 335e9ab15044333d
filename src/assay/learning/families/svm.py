"""Support vector machines with the RBF kernel."""

from typing import Any

import numpy as np
from sklearn.model_selection import cross_val_predict
from sklearn.svm import SVC, SVR

from assay.learning.families.family import (
    Family,
    FitData,
    FitResult,
    Hyperparameters,
    by_task,
    settings_of,
)
from assay.learning.families.kernels import KernelSum
from assay.learning.families.linear import logistic
from assay.learning.shape import TableShape
from assay.tables.splitting.subsets import fold_rows

INNER_FOLDS = 3


def _prepare(data: FitData, settings: Hyperparameters) -> tuple[np.ndarray, Hyperparameters]:
    if settings.pop("kernel", "rbf") != "rbf":
        raise ValueError("the svm family has the rbf kernel only; linear covers the others")
    x = data.x.astype(float)
    gamma = settings.get("gamma") or 1 / max(x.var(axis=0).sum(), 1e-9)
    return x, settings | {"gamma": gamma}


def _dual_weights(machines: list[Any], rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's weight in each machine, and the machines' biases."""
    weights = np.zeros((rows, len(machines)))
    for output, machine in enumerate(machines):
        weights[machine.support_, output] = machine.dual_coef_[0]
    return weights, np.array([machine.intercept_[0] for machine in machines])


def _as_kernel_sum(x: np.ndarray, gamma: float, weights: np.ndarray, bias: np.ndarray) -> KernelSum:
    support, inverse_scales = weights.any(axis=1), np.full(x.shape[1], np.sqrt(gamma))
    return KernelSum("rbf", inverse_scales, x[support] * inverse_scales, weights[support], bias)


def _fit_regressor(data: FitData, settings: Hyperparameters) -> FitResult:
    x, settings = _prepare(data, settings)
    weights, bias = _dual_weights([SVR(**settings).fit(x, data.y, data.weights)], len(x))
    return FitResult(_as_kernel_sum(x, settings["gamma"], weights, bias))


def _fit_classifier(data: FitData, settings: Hyperparameters) -> FitResult:
    """One machine for each output, and a logistic link fitted on margins held out by unit."""
    x, settings = _prepare(data, settings)
    inner = np.unique(data.units, return_inverse=True)[1] % INNER_FOLDS
    folds = fold_rows(inner, ordered=False)
    machines, margins = [], []
    for is_class in data.task.ideal(data.y).T[-data.task.outputs :].astype(bool):
        machine = SVC(**settings)
        margins.append(
            cross_val_predict(machine, x, is_class, cv=folds, method="decision_function")
        )
        machines.append(machine.fit(x, is_class, data.weights))
    weights, bias = _dual_weights(machines, len(x))
    link = logistic(alpha=1.0).fit(np.column_stack(margins), data.y, data.weights)
    weights, bias = weights @ link.coef_.T, link.coef_ @ bias + link.intercept_
    return FitResult(_as_kernel_sum(x, settings["gamma"], weights, bias))


def _cost(shape: TableShape, settings: Hyperparameters) -> float:
    return shape.rows**2 * (shape.width + 20) * shape.task.outputs * 2e-9


SVM = Family(
    by_task(classifier=_fit_classifier, regressor=_fit_regressor),
    _cost,
    complexity=4,
    defaults={"C": 1.0},
    more_settings=settings_of(SVC, SVR),
    capacity=("C", [0.1, 1, 10, 100]),
)
