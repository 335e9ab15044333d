"""The chance of a large error, beyond the largest that were seen."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import stats
from scipy.special import stdtr

from assay.storage import stored
from assay.tables.sampling import thinned

# Never quite normal: a few thousand rows cannot rule out a somewhat longer tail.
DEGREES_OF_FREEDOM = (2, 3, 4, 6, 9, 14, 20, 30)
SCALE_STEPS = 20
MAX_ROWS = 20_000


@stored("Tail")
@dataclass(frozen=True)
class Tail:
    """Half of a Student's t distribution."""

    scale: float
    degrees: float

    @classmethod
    def fit(cls, distances: np.ndarray) -> Self:
        """By maximum likelihood, with the EM iteration for the scale."""
        degrees = np.array(DEGREES_OF_FREEDOM)[:, None]
        squares = np.append(distances, 0) ** 2 + 1e-12
        variance = np.full(degrees.shape, squares.mean())
        for _ in range(SCALE_STEPS):
            weights = (degrees + 1) / (degrees + squares / variance)
            variance = np.mean(weights * squares, axis=1, keepdims=True)
        scales = np.sqrt(variance)
        best = stats.t.logpdf(distances, degrees, scale=scales).sum(axis=1).argmax()
        return cls(float(scales[best, 0]), DEGREES_OF_FREEDOM[best])

    def beyond(self, distances: np.ndarray) -> np.ndarray:
        return stdtr(self.degrees, -distances / self.scale)


@stored("ErrorDistribution")
@dataclass(frozen=True)
class ErrorDistribution:
    """Each side of the median has a tail of its own, since errors are often skewed."""

    median: float
    lower: Tail
    upper: Tail

    @classmethod
    def fit(cls, errors: np.ndarray) -> Self:
        median = float(np.median(errors))
        centred = thinned(errors, MAX_ROWS) - median
        return cls(median, Tail.fit(-centred[centred <= 0]), Tail.fit(centred[centred >= 0]))

    def below(self, errors: np.ndarray) -> np.ndarray:
        return _beyond(self.median - errors, near=self.lower, far=self.upper)

    def above(self, errors: np.ndarray) -> np.ndarray:
        return _beyond(errors - self.median, near=self.upper, far=self.lower)


def _beyond(distances: np.ndarray, near: Tail, far: Tail) -> np.ndarray:
    return np.where(distances > 0, near.beyond(distances), 1 - far.beyond(-distances))
