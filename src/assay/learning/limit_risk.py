"""A measurement's probability of being outside its specification limits."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from assay.learning.combining import Combiner
from assay.learning.predictor import Predictor
from assay.learning.spread import ErrorSpread
from assay.parameters.bounds import Bounds
from assay.statistics.predictions import binary_scores
from assay.statistics.tails import ErrorDistribution
from assay.storage import stored


@stored("Exceedance")
@dataclass(frozen=True)
class Exceedance:
    """How likely an estimate's error is to carry the true value past a limit."""

    limits: Bounds
    errors: ErrorDistribution  # in units of a row's typical error

    def __call__(self, estimates: np.ndarray, typical_errors: np.ndarray) -> np.ndarray:
        low, high = self.limits.low - estimates, self.limits.high - estimates
        return self.errors.outside(low / typical_errors, high / typical_errors)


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
