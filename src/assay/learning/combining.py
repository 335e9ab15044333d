"""Combining candidates' scores: a greedy blend, a stack, and calibration."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import optimize
from scipy.special import softmax

from assay.storage import stored
from assay.tasks.base import Task
from assay.tasks.metrics import soft_log

BLEND_STEPS = 24
MIN_WEIGHT = 0.04  # a member of little weight costs as much to score as any other
# Stacks are drawn towards the plain average, which steadies members that are much alike.
LINEAR_PRIOR_ROWS = 50
WEIGHT_PENALTY, CALIBRATION_PENALTY, BIAS_PENALTY_PER_CLASS = 30.0, 1.0, 2.0
# A calibration must keep the order of the scores, so its one weight stays above 0.
WEIGHT_BOUNDS, CALIBRATION_BOUNDS, BIAS_BOUNDS = (0, 10), (0.05, 10), (-20, 20)


@stored("Pool")
@dataclass(frozen=True)
class Combiner:
    """A weighted sum of members' scores, or of their logarithms, plus a bias."""

    weights: np.ndarray
    bias: np.ndarray
    logarithmic: bool = False

    @classmethod
    def average(cls, weights: np.ndarray) -> Self:
        return cls(weights, bias=np.zeros(1))

    @classmethod
    def identity(cls) -> Self:
        return cls.average(np.ones(1))

    def __call__(self, scores: np.ndarray) -> np.ndarray:
        """From scores shaped (members, rows, outputs) to (rows, outputs)."""
        terms = soft_log(scores) if self.logarithmic else scores
        total = np.einsum("m,mro->ro", self.weights, terms) + self.bias
        return softmax(total, axis=1) if self.logarithmic else total


def fit_blend(task: Task, scores: np.ndarray, y: np.ndarray) -> Combiner:
    """Caruana's selection: add whichever member lowers the loss most, again and again."""
    terms = task.blend_terms(y, scores)
    picks, total = np.zeros(len(scores)), np.zeros(len(y))
    for step in range(1, BLEND_STEPS + 1):
        with_each_member = (total + terms) / step
        best = task.blend_losses(with_each_member).sum(axis=1).argmin()
        picks[best] += 1
        total += terms[best]
    return Combiner.average(picks / picks.sum())


def fit_stack(task: Task, scores: np.ndarray, y: np.ndarray) -> Combiner:
    """A second-level linear model with no negative weight. For one member it is calibration."""
    fit = task.pick(classifier=_logistic_stack, regressor=_linear_stack)
    stack = fit(scores, y)
    kept = stack.weights >= MIN_WEIGHT * stack.weights.sum()
    if kept.all() or not kept.any():
        return stack
    smaller = fit(scores[kept], y)
    weights = np.zeros(len(scores))
    weights[kept] = smaller.weights
    return replace(smaller, weights=weights)


def _linear_stack(scores: np.ndarray, y: np.ndarray) -> Combiner:
    """Non-negative least squares, with the prior as made-up rows under the real ones."""
    estimates = scores[:, :, 0]
    centres = estimates.mean(axis=1)
    lowest_error = np.mean((estimates - y) ** 2, axis=1).min()
    prior = np.sqrt(LINEAR_PRIOR_ROWS * lowest_error) * np.eye(len(scores))
    design = np.vstack([(estimates - centres[:, None]).T, prior])
    targets = np.concatenate([y - y.mean(), prior.mean(axis=1)])
    weights, _ = optimize.nnls(design, targets)
    return Combiner(weights, bias=np.array([y.mean() - weights @ centres]))


def _logistic_stack(scores: np.ndarray, y: np.ndarray) -> Combiner:
    """softmax(Σ weight[m] log scores[m] + bias), by penalised maximum likelihood."""
    members, rows, classes = scores.shape
    # Classes first: sums over a few classes are far quicker along the leading axis.
    logs = soft_log(scores).transpose(0, 2, 1)
    logs = np.ascontiguousarray(logs - logs.mean(axis=1, keepdims=True)).reshape(members, -1)
    truth = np.eye(classes)[:, y.astype(int)]

    # The parameters are the members' weights, then the classes' biases.
    weight_penalty = WEIGHT_PENALTY if members > 1 else CALIBRATION_PENALTY
    weight_bounds = WEIGHT_BOUNDS if members > 1 else CALIBRATION_BOUNDS
    start = np.repeat([1 / members, 0], [members, classes])
    penalty = np.repeat([weight_penalty, BIAS_PENALTY_PER_CLASS * classes], [members, classes])
    bounds = [weight_bounds] * members + [BIAS_BOUNDS] * classes

    def loss_and_gradient(values: np.ndarray) -> tuple[float, np.ndarray]:
        logits = (values[:members] @ logs).reshape(classes, rows) + values[members:, None]
        logits -= logits.max(axis=0)
        odds = np.exp(logits)
        sums = odds.sum(axis=0)
        residuals, moved = odds / sums - truth, values - start
        loss = np.log(sums).sum() - np.vdot(logits, truth) + penalty @ moved**2 / 2
        gradient = np.concatenate([logs @ residuals.ravel(), residuals.sum(axis=1)])
        return loss / rows, (gradient + penalty * moved) / rows

    options = {"maxiter": 40, "ftol": 1e-6}
    found = optimize.minimize(loss_and_gradient, start, jac=True, bounds=bounds, options=options).x
    return Combiner(weights=found[:members], bias=found[members:], logarithmic=True)
