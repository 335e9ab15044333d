"""Between the target's own values and what a learner takes and gives."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit, softmax

from assay.storage import stored

# No class is ever impossible: not one that a fold never saw, nor one that no tree voted for.
UNSEEN_CLASS, NO_VOTES = 1e-4, 1e-3
MAX_LOG_DEVIATIONS = 8  # beyond which a wild estimate would overflow the exponential


@stored("Classes")
@dataclass(frozen=True)
class ClassProbabilities:
    """Turns a learner's output into probabilities of all the task's classes."""

    present: np.ndarray
    total: int
    from_logits: bool
    # Undoes what class weights or resampling did to the classes' shares.
    correction: np.ndarray

    def can_encode(self, y: np.ndarray) -> np.ndarray:
        return np.isin(y, self.present)

    def encode(self, y: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.present, y)

    def for_learner(self, *, gives_logits: bool) -> Self:
        return replace(self, from_logits=gives_logits)

    def __call__(self, raw: np.ndarray) -> np.ndarray:
        if not self.from_logits:
            shares = raw + NO_VOTES
        elif raw.shape[1] < len(self.present):
            # Two classes, with one logit for the second.
            shares = expit(raw * [-1, 1])
        else:
            shares = softmax(raw, axis=1)
        scores = np.full((len(raw), self.total), UNSEEN_CLASS)
        scores[:, self.present] = shares * self.correction
        return scores / scores.sum(axis=1, keepdims=True)


@stored("Quantity")
@dataclass(frozen=True)
class TargetScaler:
    """Turns a learner's standardised output into the target's own units."""

    centre: float
    spread: float
    logarithmic: bool

    def can_encode(self, y: np.ndarray) -> np.ndarray:
        return np.ones(len(y), bool)

    def encode(self, y: np.ndarray) -> np.ndarray:
        values = np.log(y.clip(1e-300)) if self.logarithmic else y
        return (values - self.centre) / self.spread

    def for_learner(self, *, gives_logits: bool) -> Self:
        return self

    def __call__(self, raw: np.ndarray) -> np.ndarray:
        if self.logarithmic:
            bounded = raw.clip(-MAX_LOG_DEVIATIONS, MAX_LOG_DEVIATIONS)
            return np.exp(bounded * self.spread + self.centre)
        return raw * self.spread + self.centre


TargetTransform = ClassProbabilities | TargetScaler
