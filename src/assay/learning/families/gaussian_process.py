"""A Gaussian process that learns a length scale for each column, and so how much it matters.

The symbols are those of Rasmussen and Williams, Gaussian Processes for Machine Learning. Beyond
`centres` rows, and for classes, the kernel is approximated by Nyström's method.
"""

from dataclasses import replace

import numpy as np
from scipy import linalg, optimize

from assay.learning.families.family import Family, FitData, FitResult, Hyperparameters, by_task
from assay.learning.families.kernels import KernelSum, kernel_values, squared_distances
from assay.learning.families.linear import logistic
from assay.learning.shape import TableShape
from assay.tables.sampling import balanced_sample

JITTER = 1e-6  # on the diagonal, so that equal rows leave a Cholesky factor
MIN_DISTANCE = 1e-4  # the Laplace kernel has no derivative at 0
# L-BFGS takes its first step straight down the gradient, so the loss's scale sets that step.
LOSS_SCALE = 10

START_RADIUS = 0.7  # so that the search starts with two typical rows about 1 apart
# These are logarithms. The common scale's range is around its start.
START_NOISE = -2
COMMON_SCALE_RANGE, NOISE_RANGE, COLUMN_SCALE_RANGE = (-2.5, 3), (-7, 3), (-5, 4)


def negative_log_likelihood(
    theta: np.ndarray, x: np.ndarray, y: np.ndarray, kernel: str, evenness: float
) -> tuple[float, np.ndarray]:
    """The negative log marginal likelihood for each output of y, with a prior, and its gradient.

    theta holds logarithms: a common inverse length scale c, the noise's share σ² of the signal's
    variance, and a factor u[j] for each column. With z[:, j] = x[:, j] exp(c + u[j]):

        K = k(z, z) + σ² I        α = K⁻¹ y        s² = mean(α ∘ y)
        L = ½ log |K| + (n / 2) log s² + (evenness / 2) Σ u[j]²

    s² is the signal's variance at its optimum, so it needs no search. The last term is a prior
    that the columns matter equally, which keeps wide, noisy tables from overfitting.
    """
    common, log_noise, factors = theta[0], theta[1], theta[2:]
    n, outputs = y.shape
    z, noise = x * np.exp(common + factors), np.exp(log_noise)
    r = np.sqrt(squared_distances(z, z))
    decay = np.exp(-r)
    # `slope` is -k'(r) / r.
    if kernel == "matern":
        k, slope = decay * (1 + r), decay
    else:
        k, slope = decay, decay / np.maximum(r, MIN_DISTANCE)
    np.fill_diagonal(k, 1 + noise)

    cholesky = linalg.cholesky(k, lower=True, check_finite=False)
    k_inverse = linalg.lapack.dpotri(cholesky, lower=True)[0]
    k_inverse += np.tril(k_inverse, -1).T
    alpha = k_inverse @ y
    signal_variance = np.sum(alpha * y) / y.size + 1e-12
    half_log_determinant = np.log(cholesky.diagonal()).sum()
    loss = half_log_determinant + n / 2 * np.log(signal_variance)

    # ∂L/∂K = ½ (K⁻¹ - α αᵀ / (s² outputs))
    by_k = (k_inverse - alpha @ alpha.T / signal_variance / outputs) / 2
    # ∂K[a, b]/∂u[j] = -slope[a, b] (z[a, j] - z[b, j])². With W = ∂L/∂K ∘ slope, which is
    # symmetric, the sum over all pairs is -2 (Σ_a z[a, j]² Σ_b W[a, b] - z[:, j]ᵀ W z[:, j]).
    w = by_k * slope
    by_factor = -2 * (w.sum(axis=1) @ z**2 - np.sum(z * (w @ z), axis=0))
    # c moves every column at once, and ∂K/∂log σ² = σ² I.
    by_common, by_noise = by_factor.sum(), noise * by_k.trace()

    by_prior = evenness * factors
    gradient = np.concatenate([[by_common, by_noise], by_factor + by_prior])
    return loss + by_prior @ factors / 2, gradient


def _fit_kernel(data: FitData, settings: Hyperparameters) -> tuple[np.ndarray, float]:
    """Each column's inverse length scale, and the noise, from a sample of the rows."""
    if settings["kernel"] not in ("laplace", "matern"):
        raise ValueError("kernel must be laplace or matern")
    rows = balanced_sample(data.task.class_numbers(data.y), settings["sample"])
    x = data.x[rows].astype(float)
    y = data.task.ideal(data.y[rows])[:, -data.task.outputs :]
    y = y - y.mean(axis=0)

    def scaled_loss(theta: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = negative_log_likelihood(
            theta, x, y, settings["kernel"], settings["evenness"]
        )
        return loss / LOSS_SCALE, gradient / LOSS_SCALE

    common = np.log(START_RADIUS / np.sqrt(x.var(axis=0).sum() + 1e-9))
    start = np.concatenate([[common, START_NOISE], np.zeros(x.shape[1])])
    bounds = [np.add(common, COMMON_SCALE_RANGE), NOISE_RANGE, *[COLUMN_SCALE_RANGE] * x.shape[1]]
    options = {"maxfun": settings["steps"], "maxiter": settings["steps"], "ftol": 1e-4}
    theta = optimize.minimize(scaled_loss, start, jac=True, bounds=bounds, options=options).x
    return np.exp(theta[0] + theta[2:]), float(np.exp(theta[1]))


def _centres(data: FitData, inverse_scales: np.ndarray, count: int) -> np.ndarray:
    return data.x[balanced_sample(data.task.class_numbers(data.y), count)] * inverse_scales


def _cholesky(centres: np.ndarray, kernel: str, diagonal: float) -> np.ndarray:
    k = kernel_values(squared_distances(centres, centres), kernel)
    k[np.diag_indices_from(k)] += diagonal
    # The transpose is the same matrix, in the order that LAPACK can overwrite.
    return linalg.cholesky(k.T, lower=True, overwrite_a=True, check_finite=False)


def _nystroem_features(centres: np.ndarray, kernel: str, inverse_scales: np.ndarray) -> KernelSum:
    """φ(x) = k(x, centres) L⁻ᵀ with L Lᵀ = k(centres, centres), so that φ(a)·φ(b) ≈ k(a, b)."""
    whitening = linalg.lapack.dtrtri(_cholesky(centres, kernel, JITTER), lower=True)[0].T
    return KernelSum(kernel, inverse_scales, centres, weights=whitening, bias=np.zeros(1))


def _fit_regressor(data: FitData, settings: Hyperparameters) -> FitResult:
    kernel, y = settings["kernel"], data.y[:, None]
    inverse_scales, noise = _fit_kernel(data, settings)
    centres = _centres(data, inverse_scales, settings["centres"])
    if len(centres) == len(y):
        # The exact posterior mean: weights = (K + σ² I)⁻¹ y.
        weights = linalg.cho_solve((_cholesky(centres, kernel, noise), True), y)
        return FitResult(KernelSum(kernel, inverse_scales, centres, weights, bias=np.zeros(1)))
    # Ridge regression on the features: w = (Φᵀ Φ + σ² I)⁻¹ Φᵀ y.
    features = _nystroem_features(centres, kernel, inverse_scales)
    phi = features(data.x)
    w = np.linalg.solve(phi.T @ phi + noise * np.eye(len(centres)), phi.T @ y)
    return FitResult(replace(features, weights=features.weights @ w))


def _fit_classifier(data: FitData, settings: Hyperparameters) -> FitResult:
    """Logistic regression on the features: the mode of the posterior under a logistic link."""
    inverse_scales, noise = _fit_kernel(data, settings)
    centres = _centres(data, inverse_scales, settings["centres"])
    features = _nystroem_features(centres, settings["kernel"], inverse_scales)
    model = logistic(alpha=settings["penalty"] * noise, max_iter=60, tol=1e-4)
    model.fit(features(data.x).astype(np.float32), data.y, sample_weight=data.weights)
    weights = features.weights @ model.coef_.T
    return FitResult(replace(features, weights=weights, bias=model.intercept_))


def is_exact(shape: TableShape, centres: int) -> bool:
    return shape.task.pick(classifier=False, regressor=centres >= shape.rows)


def _cost(shape: TableShape, settings: Hyperparameters) -> float:
    sample, centres = min(settings["sample"], shape.rows), min(settings["centres"], shape.rows)
    search = settings["steps"] * sample**2 * (1.5e-8 + (sample + 6 * shape.width) * 3e-11)
    if is_exact(shape, centres):
        return search + centres**2 * (2e-8 + centres * 8e-12)
    link = shape.task.pick(classifier=2e-8 * (2 + shape.task.outputs**0.5), regressor=0.0)
    return search + shape.rows * centres * (1e-8 + link + centres * 7e-11)


GAUSSIAN_PROCESS = Family(
    by_task(classifier=_fit_classifier, regressor=_fit_regressor),
    _cost,
    complexity=4,
    defaults={
        "kernel": "matern",
        "centres": 1000,
        "sample": 500,
        "steps": 12,
        "evenness": 1.0,
        "penalty": 0.05,
    },
    capacity=("centres", [10, 40, 150, 600]),
)
