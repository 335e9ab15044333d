"""A p-chart with Laney's limits, which allow for variation between periods."""

import numpy as np
import pandas as pd
from scipy import stats

from assay.statistics.bootstrap import Estimate

# The median moving range of normal values, in standard deviations (the chart constant d4).
MEDIAN_RANGE = 0.954
MIN_DEGREES_OF_FREEDOM = 4


def p_chart(
    flags: np.ndarray, periods: pd.Series, usual: Estimate, risk: float, design_effect: float
) -> pd.DataFrame:
    """The flag rate of each period. All together pass their limits with at most that `risk`.

    The usual rate is itself an estimate, so each limit starts from one end of its interval.
    The `design_effect` is how much the variance is known to grow because rows come in lots.
    """
    chart = pd.Series(flags).groupby(periods.to_numpy(), sort=False).agg(rows="size", rate="mean")
    rows, rates = chart["rows"].to_numpy(), chart["rate"].to_numpy()
    moving_ranges = np.abs(np.diff((rates - flags.mean()) / _standard_error(flags.mean(), rows)))
    # The median, so that one bad period does not widen its own limits.
    laneys = np.median(moving_ranges) / MEDIAN_RANGE if len(moving_ranges) else 1.0
    widening = max(laneys, np.sqrt(design_effect))
    tail = risk / len(chart) / 2
    reach = widening * stats.t.isf(tail, df=max(len(chart) // 2, MIN_DEGREES_OF_FREEDOM))
    lower = usual.low - reach * _standard_error(usual.low, rows)
    upper = usual.high + reach * _standard_error(usual.high, rows)
    # Few flags in a period are far from normal, so the exact binomial tail must be passed too.
    independent = np.ceil(rows / widening**2)
    exact_lower = stats.binom.ppf(tail, independent, usual.low) / independent
    exact_upper = stats.binom.isf(tail, independent, usual.high) / independent
    chart = chart.assign(
        centre=usual.value,
        lower=np.minimum(lower, exact_lower).clip(min=0),
        upper=np.maximum(upper, exact_upper).clip(max=1),
    )
    outside = (chart["rate"] > chart["upper"] + 1e-9) | (chart["rate"] < chart["lower"] - 1e-9)
    return chart.assign(outside=outside).rename_axis("period").reset_index()


def _standard_error(rate: float, rows: np.ndarray) -> np.ndarray:
    return np.sqrt(max(rate * (1 - rate), 1e-12) / rows)
