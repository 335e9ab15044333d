"""Comparing new values with the training rows' own, by size and beyond chance."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from assay.storage import stored
from assay.tables.units import effective_rows, intraclass_correlation

BANDS = 10
MOST_LEVELS = 20


@stored
@dataclass(frozen=True)
class Distribution:
    """Shares of bands of a number, or of common levels and the rest. The last cell holds gaps."""

    marks: np.ndarray
    categorical: bool
    shares: np.ndarray
    rows: float  # how many independent rows the shares are worth
    alike: float  # the correlation within a unit

    @classmethod
    def fit(cls, values: np.ndarray, units: np.ndarray, categorical: bool) -> "Distribution":
        filled = values[np.isfinite(values)]
        if categorical:
            counts = pd.Series(filled).value_counts().head(MOST_LEVELS)
            # A level that one unit alone has, such as a lot number, will not come back.
            spread = pd.Series(units).groupby(values).nunique()
            marks = np.sort(counts.index[spread[counts.index].to_numpy() >= 5].to_numpy(float))
        else:
            marks = (
                np.unique(np.quantile(filled, np.arange(1, BANDS) / BANDS))
                if len(filled)
                else filled
            )
        cells = _cells(values, marks, categorical)
        shares = np.bincount(cells, minlength=len(marks) + 2) / len(cells)
        signals = [cells, cells == shares.argmax(), np.isnan(values)]
        alike = max(intraclass_correlation(signal.astype(float), units) for signal in signals)
        return cls(marks, categorical, shares, effective_rows(units, alike), alike)

    def compare(self, values: np.ndarray, units: np.ndarray) -> tuple[float, float]:
        """The population stability index, and the chance of so large a gap without drift."""
        cells = _cells(values, self.marks, self.categorical)
        new = np.bincount(cells, minlength=len(self.shares)) / len(cells)
        rows = effective_rows(units, self.alike)
        used = (new + self.shares) > 0
        old, new = self.shares[used], new[used]
        index = np.sum((new - old) * np.log((new + 0.002) / (old + 0.002)))
        pooled = (self.rows * old + rows * new) / (self.rows + rows)
        # The likelihood-ratio test: unlike chi-squared, one row in a rare cell cannot set it off.
        statistic = 2 * (self.rows * stats.entropy(old, pooled) + rows * stats.entropy(new, pooled))
        chance = stats.chi2.sf(statistic, max(used.sum() - 1, 1))
        # A plain move up or down shows sooner in the mean band than in the bands one by one.
        bands = np.flatnonzero(used)
        variance = (pooled @ bands**2 - (pooled @ bands) ** 2) * (1 / self.rows + 1 / rows)
        if not self.categorical and variance > 0:
            moved = stats.chi2.sf(((new - old) @ bands) ** 2 / variance, 1)
            chance = min(1, 2 * chance, 2 * moved)
        return float(index), float(chance)


def _cells(values: np.ndarray, marks: np.ndarray, categorical: bool) -> np.ndarray:
    cells = np.searchsorted(marks, values)
    if categorical:
        cells[~np.isin(values, marks)] = len(marks)
    return np.where(np.isnan(values), len(marks) + 1, cells)


def p_chart(flags: np.ndarray, periods: pd.Series, risk: float) -> pd.DataFrame:
    """The flag rate of each period, with Laney's limits, which allow for variation between periods.

    The limits are set so that all points together pass them with at most the chance `risk`.
    """
    chart = pd.Series(flags).groupby(periods.to_numpy(), sort=False).agg(rows="size", rate="mean")
    rows, centre = chart["rows"].to_numpy(), flags.mean()
    error = np.sqrt(max(centre * (1 - centre), 1e-12) / rows)
    ranges = np.abs(np.diff((chart["rate"].to_numpy() - centre) / error))
    # The median moving range, so that one bad period does not widen its own limits.
    widening = max(1.0, np.median(ranges) / 0.954) if len(ranges) else 1.0
    tail = risk / len(chart) / 2
    reach = stats.t.isf(tail, max(len(chart) // 2, 4)) * widening * error
    # Few flags in a period are far from normal, so the exact binomial tail must be passed too.
    fewer = np.ceil(rows / widening**2)
    chart = chart.assign(
        centre=centre,
        lower=np.minimum(centre - reach, stats.binom.ppf(tail, fewer, centre) / fewer).clip(0),
        upper=np.maximum(centre + reach, stats.binom.isf(tail, fewer, centre) / fewer).clip(max=1),
    )
    outside = (chart["rate"] > chart["upper"] + 1e-9) | (chart["rate"] < chart["lower"] - 1e-9)
    return chart.assign(outside=outside).rename_axis("period").reset_index()
