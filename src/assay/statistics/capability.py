"""How a measurement lies between its specification limits."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri

from assay.parameters.bounds import Bounds
from assay.statistics.bootstrap import UPPER_TAIL, Estimate
from assay.tables.splitting.units import independent_share


@dataclass(frozen=True)
class Capability:
    rows: int
    mean: float
    deviation: float
    ppk: Estimate
    # The share outside the limits, as counted and as Ppk's normal distribution would have it.
    outside: float
    outside_if_normal: float

    @classmethod
    def of(cls, y: np.ndarray, units: np.ndarray, limits: Bounds) -> Self:
        mean, deviation = float(y.mean()), max(float(y.std(ddof=1)), 1e-300)
        ppk = float(limits.margin(np.array(mean))) / (3 * deviation)
        # Bissell's standard error, for as many independent rows as these are worth.
        n = max(len(y) * independent_share(y, units), 2)
        reach = ndtri(UPPER_TAIL) * np.sqrt(1 / (9 * n) + ppk**2 / (2 * (n - 1)))
        tails = ndtr(np.array([limits.low - mean, mean - limits.high]) / deviation)
        return cls(
            rows=len(y),
            mean=mean,
            deviation=deviation,
            ppk=Estimate(ppk, ppk - reach, ppk + reach),
            outside=float(np.mean(limits.margin(y) < 0)),
            outside_if_normal=float(tails.sum()),
        )
