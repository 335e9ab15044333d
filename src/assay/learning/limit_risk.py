"""A measurement's probability of being outside its specification limits."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from assay.learning.combining import Combiner
from assay.learning.predictor import Predictor
from assay.learning.spread import ErrorSpread
from assay.parameters.bounds import Bounds
from assay.statistics.predictions import binary_scores
from assay.statistics.tails import ErrorDistribution
from assay.storage import stored

MAX_SHIFT = 40


@stored("Exceedance")
@dataclass(frozen=True)
class Exceedance:
    """How likely an estimate's error is to carry the true value past a limit."""

    limits: Bounds
    errors: ErrorDistribution  # in units of a row's typical error
    shifts: np.ndarray  # of the log odds of passing the lower limit and the upper one

    @classmethod
    def fit(
        cls, limits: Bounds, y: np.ndarray, estimates: np.ndarray, typical_errors: np.ndarray
    ) -> Self:
        """From held-out estimates. A tail alone knows no floor, such as a porosity's 0, so each
        limit's risks are also moved towards the number of parts that did pass it.
        """
        plain = cls(limits, ErrorDistribution.fit((y - estimates) / typical_errors), np.zeros(2))
        passed = [int(np.sum(side)) for side in (y < limits.low, y > limits.high)]
        shifts = map(_calibrating_shift, plain.log_odds(estimates, typical_errors), passed)
        return replace(plain, shifts=np.array([*shifts]))

    def log_odds(self, estimates: np.ndarray, typical_errors: np.ndarray) -> np.ndarray:
        below = self.errors.below((self.limits.low - estimates) / typical_errors)
        above = self.errors.above((self.limits.high - estimates) / typical_errors)
        return logit(np.clip([below, above], 0, 1 - 1e-12)) + self.shifts[:, None]

    def __call__(self, estimates: np.ndarray, typical_errors: np.ndarray) -> np.ndarray:
        return expit(self.log_odds(estimates, typical_errors)).sum(axis=0).clip(max=1)


def _calibrating_shift(log_odds: np.ndarray, seen: int) -> float:
    """By the posterior mean of a Poisson rate whose gamma prior is worth one defect."""
    foretold = expit(log_odds).sum()
    wanted = foretold * (seen + 1) / (foretold + 1)

    def excess(shift: float) -> float:
        return float(expit(log_odds + shift).sum() - wanted)

    is_reachable = excess(-MAX_SHIFT) < 0 < excess(MAX_SHIFT)
    return float(brentq(excess, -MAX_SHIFT, MAX_SHIFT)) if is_reachable else 0.0


@stored("LimitModel")
@dataclass(frozen=True)
class LimitModel:
    """A model that attends to the limits alone: a classifier, or a regression of the margin."""

    predictor: Predictor
    spread: ErrorSpread | None = None
    exceedance: Exceedance | None = None

    def __call__(self, x: np.ndarray) -> np.ndarray:
        scores = self.predictor(x)[:, -1]
        if self.spread and self.exceedance:
            return self.exceedance(scores, self.spread(x, scores))
        return scores


@stored("LimitRisk")
@dataclass(frozen=True)
class LimitRisk:
    exceedance: Exceedance
    models: list[LimitModel]
    stack: Combiner
    # Too few parts were outside to calibrate on, so it rests on the shape of the errors' tails.
    is_extrapolated: bool

    def __call__(
        self, x: np.ndarray, estimates: np.ndarray, typical_errors: np.ndarray
    ) -> np.ndarray:
        risks = [self.exceedance(estimates, typical_errors), *(model(x) for model in self.models)]
        return self.stack(np.array([binary_scores(risk) for risk in risks]))[:, 1]

    def of_fold(self, fold: int) -> Self:
        models = [replace(each, predictor=each.predictor.of_fold(fold)) for each in self.models]
        return replace(self, models=models)


@dataclass(frozen=True)
class RiskScorer:
    """The whole way from a row to its risk, which then scores like a binary predictor."""

    predictor: Predictor
    spread: ErrorSpread
    risk: LimitRisk

    def __call__(self, x: np.ndarray) -> np.ndarray:
        estimates = self.predictor(x)[:, 0]
        return binary_scores(self.risk(x, estimates, self.spread(x, estimates)))

    def of_fold(self, fold: int) -> Self:
        return replace(self, predictor=self.predictor.of_fold(fold), risk=self.risk.of_fold(fold))
