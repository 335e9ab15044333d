"""Combining candidates' scores: a greedy blend, a stack, and calibration."""

from dataclasses import dataclass

import numpy as np
from scipy import optimize
from scipy.special import softmax

from assay.assessment.metrics import SMALLEST_PROBABILITY
from assay.assessment.tasks import Task
from assay.storage import stored

BLEND_STEPS = 24
LEAST_WEIGHT = 0.04


@stored
@dataclass(frozen=True)
class Pool:
    """A weighted sum of members' scores, or of their logarithms, plus a bias."""

    weights: np.ndarray
    bias: np.ndarray
    logarithmic: bool = False

    @classmethod
    def plain(cls, weights: np.ndarray | None = None) -> "Pool":
        return cls(np.ones(1) if weights is None else weights, np.zeros(1))

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        """From scores shaped (members, rows, outputs) to (rows, outputs)."""
        total = np.einsum("m,mro->ro", self.weights, _logs(scores) if self.logarithmic else scores)
        return softmax(total + self.bias, axis=1) if self.logarithmic else total + self.bias


def _logs(scores: np.ndarray) -> np.ndarray:
    # Softly floored, so that scores far out in the tail keep their order.
    return np.log(scores + SMALLEST_PROBABILITY)


def fit_blend(task: Task, scores: np.ndarray, y: np.ndarray) -> Pool:
    """Caruana's selection: add whichever member lowers the loss most, again and again."""
    given = scores[:, np.arange(len(y)), y.astype(int)] if task.classifies else scores[:, :, 0] - y
    picks, total = np.zeros(len(scores)), np.zeros(len(y))
    for step in range(1, BLEND_STEPS + 1):
        tried = (total + given) / step
        best = (-_logs(tried) if task.classifies else tried**2).sum(axis=1).argmin()
        picks[best] += 1
        total += given[best]
    return Pool.plain(picks / picks.sum())


def fit_stack(task: Task, scores: np.ndarray, y: np.ndarray) -> Pool:
    """A second-level linear model with no negative weight. For one member it is calibration."""
    fit = _logistic_stack if task.classifies else _linear_stack
    pool = fit(scores, y)
    # A member of little weight costs as much to score as any other.
    kept = pool.weights >= LEAST_WEIGHT * pool.weights.sum()
    if kept.all() or not kept.any():
        return pool
    weights, smaller = np.zeros(len(scores)), fit(scores[kept], y)
    weights[kept] = smaller.weights
    return Pool(weights, smaller.bias, smaller.logarithmic)


def _linear_stack(scores: np.ndarray, y: np.ndarray) -> Pool:
    estimates = scores[:, :, 0]
    centres = estimates.mean(axis=1)
    # A pull towards the plain average, worth a few rows, steadies members that are much alike.
    pull = np.sqrt(50 * np.mean((estimates - y) ** 2, axis=1).min()) * np.eye(len(scores))
    design = np.vstack([(estimates - centres[:, None]).T, pull])
    weights = optimize.nnls(design, np.concatenate([y - y.mean(), pull.mean(axis=1)]))[0]
    return Pool(weights, np.array([y.mean() - weights @ centres]))


def _logistic_stack(scores: np.ndarray, y: np.ndarray) -> Pool:
    members, rows, classes = scores.shape
    # Classes first: sums over a few classes are far quicker along the leading axis.
    logs = _logs(scores).transpose(0, 2, 1)
    logs = np.ascontiguousarray(logs - logs.mean(axis=1, keepdims=True)).reshape(members, -1)
    truth = np.eye(classes)[:, y.astype(int)]
    start = np.concatenate([np.full(members, 1 / members), np.zeros(classes)])
    stiffness = np.concatenate(
        [np.full(members, 30.0 if members > 1 else 1.0), np.full(classes, 2.0 * classes)]
    )

    def loss_and_gradient(values: np.ndarray) -> tuple[float, np.ndarray]:
        raw = (values[:members] @ logs).reshape(classes, rows) + values[members:, None]
        raw -= raw.max(axis=0)
        shares = np.exp(raw)
        sums = shares.sum(axis=0)
        excess, moved = shares / sums - truth, values - start
        loss = np.log(sums).sum() - np.vdot(raw, truth) + stiffness @ moved**2 / 2
        gradient = np.concatenate([logs @ excess.ravel(), excess.sum(axis=1)]) + stiffness * moved
        return loss / rows, gradient / rows

    # A calibration must keep the order of the scores, so its one weight stays above 0.
    bounds = [(0 if members > 1 else 0.05, 10)] * members + [(-20, 20)] * classes
    options = {"maxiter": 40, "ftol": 1e-6}
    found = optimize.minimize(loss_and_gradient, start, jac=True, bounds=bounds, options=options).x
    return Pool(found[:members], found[members:], logarithmic=True)
