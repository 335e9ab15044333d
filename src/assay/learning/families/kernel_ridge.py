"""Kernel ridge regression that finds its own penalty, for tables with more columns than rows.

With K = Q Λ Qᵀ, the weights for a penalty λ are α = Q (Λ + λ)⁻¹ Qᵀ y, and row i's error when left
out is α[i] / (K + λ I)⁻¹[i, i]. So one decomposition tries every penalty.
"""

import numpy as np
from scipy import linalg, optimize
from scipy.special import log_softmax

from assay.learning.families.family import Family, FitData, FitResult, Hyperparameters
from assay.learning.families.kernels import KernelSum, kernel_values, squared_distances
from assay.learning.families.linear import Polynomial
from assay.learning.shape import TableShape

PENALTIES = np.logspace(-5, 1, 13)  # as multiples of a row's likeness to itself
SHARPNESS = (0.1, 30)


def _solve(k: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weights, and each row's estimate when left out, at the penalty that makes those best."""
    values, vectors = linalg.eigh(k, driver="evd", check_finite=False)
    projected, squares = vectors.T @ y, vectors**2

    def at(penalty: float) -> tuple[np.ndarray, np.ndarray]:
        inverse = 1 / (values.clip(0) + penalty * values.mean())
        weights = vectors @ (inverse[:, None] * projected)
        return weights, weights / (squares @ inverse)[:, None]

    weights, errors = min(map(at, PENALTIES), key=lambda fit: np.sum(fit[1] ** 2))
    return weights, y - errors


def _sharpness(estimates: np.ndarray, y: np.ndarray) -> float:
    """The factor that makes logits of the estimates of one-hot classes."""

    def loss(factor: float) -> float:
        return -log_softmax(factor * estimates, axis=1)[np.arange(len(y)), y.astype(int)].mean()

    return float(optimize.minimize_scalar(loss, bounds=SHARPNESS, method="bounded").x)


def _weights_and_bias(k: np.ndarray, data: FitData) -> tuple[np.ndarray, np.ndarray]:
    y = data.task.ideal(data.y)
    mean = y.mean(axis=0)
    weights, estimates = _solve(k.astype(float), y - mean)
    if not data.task.classes:
        return weights, mean
    factor = _sharpness(estimates + mean, data.y)
    if data.task.classes == 2:
        weights, mean = np.diff(weights), np.diff(mean)  # one logit
    return factor * weights, factor * mean


def fit_kernel_ridge(data: FitData, settings: Hyperparameters) -> FitResult:
    kernel, x = settings["kernel"], data.x
    if kernel == "linear":
        weights, bias = _weights_and_bias(x @ x.T + 1e-9, data)
        return FitResult(Polynomial(np.arange(x.shape[1])[:, None], x.T @ weights, bias))
    if kernel != "matern":
        raise ValueError("kernel must be linear or matern")
    # Two typical rows lie `tightness` apart. The model holds every row, so it rounds them.
    scale = settings["tightness"] / np.sqrt(2 * float(x.var(axis=0).sum()) + 1e-9)
    centres = (x * np.float32(scale)).astype(np.float16)
    rounded = centres.astype(np.float32)
    k = kernel_values(squared_distances(rounded, rounded), kernel)
    return FitResult(
        KernelSum(kernel, np.full(x.shape[1], scale), centres, *_weights_and_bias(k, data))
    )


def _cost(shape: TableShape, settings: Hyperparameters) -> float:
    encoding = 6e-8 * shape.rows * shape.width
    return 0.01 + encoding + shape.rows**2 * (shape.rows * 2.5e-10 + shape.width * 4e-11)


KERNEL_RIDGE = Family(
    fit_kernel_ridge,
    _cost,
    complexity=4,
    defaults={"kernel": "matern", "tightness": 1.0},
    capacity=("tightness", [0.3, 1, 3, 10]),
)
