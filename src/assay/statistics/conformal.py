"""Prediction intervals for regression, from out-of-fold errors (a normalised conformal method)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from assay.storage import stored


@stored("Conformal")
@dataclass(frozen=True)
class ConformalIntervals:
    factor: float  # a row's range reaches this many of its typical errors to either side
    coverage: float

    @classmethod
    def fit(cls, scaled_errors: np.ndarray, coverage: float) -> Self:
        """From held-out errors, each divided by its row's typical error."""
        count = len(scaled_errors)
        level = min(1.0, coverage * (count + 1) / count)
        return cls(float(np.quantile(np.abs(scaled_errors), level, method="higher")), coverage)
