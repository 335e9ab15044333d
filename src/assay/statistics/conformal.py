"""Prediction intervals for regression, from out-of-fold errors (a normalised conformal method)."""

from dataclasses import dataclass

import numpy as np

from assay.storage import stored

COVERAGE = 0.9
ROWS_PER_BAND, MAX_BANDS = 250, 12


@stored("Ranges")
@dataclass(frozen=True)
class ConformalIntervals:
    """The interval's half width at some predicted values. Between them it is interpolated."""

    at: np.ndarray
    half_width: np.ndarray

    @classmethod
    def fit(cls, y: np.ndarray, predicted: np.ndarray) -> "ConformalIntervals":
        errors = np.abs(y - predicted)
        count = np.clip(len(y) // ROWS_PER_BAND, 1, MAX_BANDS)
        bands = np.array_split(np.argsort(predicted), count)
        at = np.array([np.median(predicted[band]) for band in bands])
        typical = np.array([errors[band].mean() for band in bands]) + 1e-300
        level = min(1.0, COVERAGE * (len(y) + 1) / len(y))
        factor = np.quantile(errors / np.interp(predicted, at, typical), level, method="higher")
        return cls(at, factor * typical)

    def around(self, predicted: np.ndarray) -> dict[str, np.ndarray]:
        half_width = np.interp(predicted, self.at, self.half_width)
        return {"lower": predicted - half_width, "upper": predicted + half_width}

    def cover(self, y: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        ends = self.around(predicted)
        return (ends["lower"] <= y) & (y <= ends["upper"])
