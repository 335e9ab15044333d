"""Comparing new values with the training rows' own, by size and beyond chance."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import stats

from assay.storage import stored
from assay.tables.splitting.units import effective_rows, intraclass_correlation

BANDS = 10
PERCENTILES = np.arange(0.005, 1, 0.01)
MAX_LEVELS = 20
# A level that fewer units have, such as a lot number, will not come back.
MIN_UNITS_PER_LEVEL = 5
SMOOTHING = 0.002  # keeps the stability index finite where a cell is empty


class Drift(NamedTuple):
    stability_index: float
    p_value: float  # the chance of so large a gap without drift


@stored("Distribution")
@dataclass(frozen=True)
class Distribution:
    """Shares of bands of a number, or of common levels and the rest. The last cell holds gaps."""

    marks: np.ndarray  # the bands' edges, or the levels' codes
    categorical: bool
    shares: np.ndarray
    rows: float  # how many independent rows the shares are worth
    correlation: float  # within a unit
    # Of a number's filled cells. Format 1 has neither.
    mean: float | None = None
    percentiles: np.ndarray | None = None

    @classmethod
    def fit(cls, values: np.ndarray, units: np.ndarray, *, categorical: bool) -> Self:
        marks = _common_levels(values, units) if categorical else _band_edges(values)
        cells = _cells(values, marks, categorical)
        shares = np.bincount(cells, minlength=len(marks) + 2) / len(cells)
        signals = [cells, cells == shares.argmax(), np.isnan(values)]
        correlation = max(intraclass_correlation(signal.astype(float), units) for signal in signals)
        rows, filled = effective_rows(units, correlation), values[np.isfinite(values)]
        if categorical or not len(filled):
            return cls(marks, categorical, shares, rows, correlation)
        mean = float(filled.mean())
        return cls(marks, categorical, shares, rows, correlation, mean, percentiles_of(filled))

    @cached_property
    def sample(self) -> np.ndarray:
        """A hundred values that stand for the filled cells of a number."""
        if self.percentiles is not None or not len(self.marks):
            return self.marks if self.percentiles is None else self.percentiles
        below = np.cumsum(self.shares[: len(self.marks)]) / self.shares[:-1].sum()
        return np.interp(PERCENTILES, below, self.marks)

    def shares_of(self, values: np.ndarray) -> np.ndarray:
        cells = _cells(values, self.marks, self.categorical)
        return np.bincount(cells, minlength=len(self.shares)) / len(cells)

    def compare(self, values: np.ndarray, units: np.ndarray) -> Drift:
        new, rows = self.shares_of(values), effective_rows(units, self.correlation)
        used = (new + self.shares) > 0
        old, new = self.shares[used], new[used]
        index = np.sum((new - old) * np.log((new + SMOOTHING) / (old + SMOOTHING)))
        pooled = (self.rows * old + rows * new) / (self.rows + rows)
        # The likelihood-ratio test: unlike chi-squared, one row in a rare cell cannot set it off.
        statistic = 2 * (self.rows * stats.entropy(old, pooled) + rows * stats.entropy(new, pooled))
        p_value = stats.chi2.sf(statistic, df=max(used.sum() - 1, 1))
        # A plain move up or down shows sooner in the mean band than in the bands one by one.
        bands = np.flatnonzero(used)
        variance = (pooled @ bands**2 - (pooled @ bands) ** 2) * (1 / self.rows + 1 / rows)
        if not self.categorical and variance > 0:
            p_value_of_a_move = stats.chi2.sf(((new - old) @ bands) ** 2 / variance, df=1)
            p_value = min(1, 2 * p_value, 2 * p_value_of_a_move)  # two tests, so Bonferroni
        return Drift(float(index), float(p_value))


def percentiles_of(values: np.ndarray) -> np.ndarray:
    return np.quantile(values, PERCENTILES)


def _common_levels(values: np.ndarray, units: np.ndarray) -> np.ndarray:
    common = pd.Series(values[np.isfinite(values)]).value_counts().head(MAX_LEVELS).index
    units_per_level = pd.Series(units).groupby(values).nunique()
    recurring = units_per_level[common].to_numpy() >= MIN_UNITS_PER_LEVEL
    return np.sort(common[recurring].to_numpy(float))


def _band_edges(values: np.ndarray) -> np.ndarray:
    filled = values[np.isfinite(values)]
    if not len(filled):
        return filled
    return np.unique(np.quantile(filled, np.arange(1, BANDS) / BANDS))


def _cells(values: np.ndarray, marks: np.ndarray, categorical: bool) -> np.ndarray:
    cells = np.searchsorted(marks, values)
    if categorical:
        cells[~np.isin(values, marks)] = len(marks)
    return np.where(np.isnan(values), len(marks) + 1, cells)
