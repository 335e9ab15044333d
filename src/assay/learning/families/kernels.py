"""Kernel models: a Gaussian process that learns how much each column matters, and SVMs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg, optimize
from sklearn.model_selection import cross_val_predict
from sklearn.svm import SVC, SVR

from assay.learning.families.family import Family, Settings, settings_of
from assay.learning.families.linear import logistic
from assay.learning.pairs import balanced_sample
from assay.learning.problem import Learned, Lesson, Shape
from assay.storage import stored

CHUNK_CELLS = 200_000


def squared_distances(
    x: np.ndarray, centres: np.ndarray, norms: np.ndarray | None = None
) -> np.ndarray:
    squares = x @ centres.T
    squares *= -2
    squares += np.einsum("ij,ij->i", x, x)[:, None]
    squares += np.einsum("ij,ij->i", centres, centres) if norms is None else norms
    return np.maximum(squares, 0, out=squares)


def _similarity(squares: np.ndarray, kernel: str) -> np.ndarray:
    """Overwrites the squared distances."""
    if kernel == "rbf":
        return np.exp(np.negative(squares, out=squares), out=squares)
    apart = np.sqrt(squares, out=squares)
    decay = np.exp(-apart)
    if kernel == "matern":
        apart += 1
        decay *= apart
    return decay


@stored
@dataclass(frozen=True)
class KernelSum:
    kernel: str  # laplace, matern or rbf
    stretch: np.ndarray
    centres: np.ndarray
    weights: np.ndarray
    bias: np.ndarray

    @cached_property
    def _norms(self) -> np.ndarray:
        return np.einsum("ij,ij->i", self.centres, self.centres)

    def __call__(self, x: np.ndarray) -> np.ndarray:
        # Pieces small enough to stay in the processor's cache.
        pieces = np.array_split(x * self.stretch, len(x) * len(self.centres) // CHUNK_CELLS + 1)
        squares = (squared_distances(piece, self.centres, self._norms) for piece in pieces)
        return np.vstack([_similarity(s, self.kernel) @ self.weights for s in squares]) + self.bias


def _learn_stretch(lesson: Lesson, settings: Settings) -> tuple[np.ndarray, float]:
    """Each column's inverse length scale, and the noise, by marginal likelihood on a sample."""
    rows = balanced_sample(lesson.y, lesson.classes, settings["sample"])
    x, y = lesson.x[rows].astype(float), lesson.y[rows]
    targets = np.eye(lesson.classes)[y][:, lesson.classes == 2 :] if lesson.classes else y[:, None]
    targets = targets - targets.mean(axis=0)
    count, outputs = targets.shape

    def loss_and_gradient(logs: np.ndarray) -> tuple[float, np.ndarray]:
        z, noise = x * np.exp(logs[0] + logs[2:]), np.exp(logs[1])
        apart = np.sqrt(squared_distances(z, z))
        decay = np.exp(-apart)
        smooth = settings["kernel"] == "matern"
        covariance = decay * (1 + apart) if smooth else decay.copy()
        covariance.flat[:: count + 1] = 1 + noise
        root = linalg.cholesky(covariance, lower=True, check_finite=False)
        inverse = linalg.lapack.dpotri(root, lower=True)[0]
        inverse += np.tril(inverse, -1).T
        dual = inverse @ targets
        variance = np.sum(dual * targets) / targets.size + 1e-12
        pull = (inverse - dual @ dual.T / variance / outputs) / 2
        slope = pull * (decay if smooth else decay / np.maximum(apart, 1e-4))
        each = -2 * (slope.sum(axis=1) @ z**2 - np.sum(z * (slope @ z), axis=0))
        loss = np.log(root.diagonal()).sum() + count / 2 * np.log(variance)
        # A prior that the columns matter equally keeps wide, noisy tables from overfitting.
        prior = settings["evenness"] * logs[2:]
        gradient = np.concatenate([[each.sum(), noise * pull.trace()], each + prior])
        return (loss + prior @ logs[2:] / 2) / 10, gradient / 10

    start = np.concatenate([[np.log(0.7 / np.sqrt(x.var(axis=0).sum() + 1e-9)), -2], 0 * x[0]])
    bounds = [(start[0] - 2.5, start[0] + 3), (-7, 3), *[(-5, 4)] * x.shape[1]]
    options = {"maxfun": settings["steps"], "maxiter": settings["steps"], "ftol": 1e-4}
    logs = optimize.minimize(loss_and_gradient, start, jac=True, bounds=bounds, options=options).x
    return np.exp(logs[0] + logs[2:]), float(np.exp(logs[1]))


def fit_gaussian_process(lesson: Lesson, settings: Settings) -> Learned:
    """Exact up to `centres` rows, and by Nystroem's method beyond. Classes get a logistic link."""
    kernel = settings["kernel"]
    if kernel not in ("laplace", "matern"):
        raise ValueError("kernel must be laplace or matern")
    stretch, noise = _learn_stretch(lesson, settings)
    z = lesson.x * stretch
    centres = z[balanced_sample(lesson.y, lesson.classes, settings["centres"])]
    exact = len(centres) == len(z) and not lesson.classes
    among = _similarity(squared_distances(centres, centres), kernel)
    among.flat[:: len(among) + 1] += noise if exact else 1e-6
    root = linalg.cholesky(among.T, lower=True, overwrite_a=True, check_finite=False)
    if exact:
        weights, bias = linalg.cho_solve((root, True), lesson.y[:, None]), np.zeros(1)
        return Learned(KernelSum(kernel, stretch, centres, weights, bias))
    whitening = linalg.lapack.dtrtri(root, lower=True)[0].T
    features = KernelSum(kernel, stretch, centres, whitening, np.zeros(1))(lesson.x)
    if lesson.classes:
        alpha = settings["penalty"] * noise
        model = logistic(alpha, max_iter=60, tol=1e-4)
        model.fit(features.astype(np.float32), lesson.y, sample_weight=lesson.weights)
        weights, bias = model.coef_.T, model.intercept_
    else:
        gram = features.T @ features + noise * np.eye(len(centres))
        weights, bias = np.linalg.solve(gram, features.T @ lesson.y[:, None]), np.zeros(1)
    return Learned(KernelSum(kernel, stretch, centres, whitening @ weights, bias))


def fit_svm(lesson: Lesson, settings: Settings) -> Learned:
    """One machine for each class, and a logistic link fitted on margins held out by unit."""
    if settings.pop("kernel", "rbf") != "rbf":
        raise ValueError("the svm family has the rbf kernel only; linear covers the others")
    x, outputs = lesson.x.astype(float), lesson.classes if lesson.classes > 2 else 1
    gamma = settings.pop("gamma", None) or 1 / max(x.var(axis=0).sum(), 1e-9)
    weights, bias, margins = np.zeros((len(x), outputs)), np.zeros(outputs), []
    inner = np.unique(lesson.units, return_inverse=True)[1] % 3
    folds = [(np.flatnonzero(inner != k), np.flatnonzero(inner == k)) for k in np.unique(inner)]
    for output in range(outputs):
        y = lesson.y == output + (outputs == 1) if lesson.classes else lesson.y
        machine = (SVC if lesson.classes else SVR)(gamma=gamma, **settings)
        if lesson.classes:
            margins.append(cross_val_predict(machine, x, y, cv=folds, method="decision_function"))
        machine.fit(x, y, lesson.weights)
        weights[machine.support_, output], bias[output] = (
            machine.dual_coef_[0],
            machine.intercept_[0],
        )
    if lesson.classes:
        link = logistic(1.0).fit(np.column_stack(margins), lesson.y, lesson.weights)
        weights, bias = weights @ link.coef_.T, link.coef_ @ bias + link.intercept_
    support, stretch = weights.any(axis=1), np.full(x.shape[1], np.sqrt(gamma))
    return Learned(KernelSum("rbf", stretch, x[support] * stretch, weights[support], bias))


def _process_cost(shape: Shape, settings: Settings) -> float:
    sample, centres = (min(settings[name], shape.rows) for name in ("sample", "centres"))
    search = settings["steps"] * sample**2 * (1.5e-8 + (sample + 6 * shape.width) * 3e-11)
    if centres == shape.rows and not shape.classes:
        return search + centres**2 * (2e-8 + centres * 8e-12)
    link = 2e-8 * (2 + shape.outputs**0.5) if shape.classes else 0
    return search + shape.rows * centres * (1e-8 + link + centres * 7e-11)


GAUSSIAN_PROCESS = Family(
    fit_gaussian_process,
    _process_cost,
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
SVM = Family(
    fit_svm,
    lambda shape, _: shape.rows**2 * (shape.width + 20) * shape.outputs * 2e-9,
    complexity=4,
    defaults={"C": 1.0},
    more_settings=settings_of(SVC, SVR),
    capacity=("C", [0.1, 1, 10, 100]),
)
