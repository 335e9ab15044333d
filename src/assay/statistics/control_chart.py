"""A p-chart with Laney's limits, which allow for variation between periods."""

import numpy as np
import pandas as pd
from scipy import stats

# The median moving range of normal values, in standard deviations (the chart constant d4).
MEDIAN_RANGE = 0.954
MIN_DEGREES_OF_FREEDOM = 4


def p_chart(flags: np.ndarray, periods: pd.Series, risk: float) -> pd.DataFrame:
    """The flag rate of each period. All together pass their limits with at most that `risk`."""
    chart = pd.Series(flags).groupby(periods.to_numpy(), sort=False).agg(rows="size", rate="mean")
    rows, centre = chart["rows"].to_numpy(), flags.mean()
    standard_error = np.sqrt(max(centre * (1 - centre), 1e-12) / rows)
    z = (chart["rate"].to_numpy() - centre) / standard_error
    moving_ranges = np.abs(np.diff(z))
    # The median, so that one bad period does not widen its own limits.
    widening = max(1.0, np.median(moving_ranges) / MEDIAN_RANGE) if len(moving_ranges) else 1.0
    tail = risk / len(chart) / 2
    quantile = stats.t.isf(tail, df=max(len(chart) // 2, MIN_DEGREES_OF_FREEDOM))
    reach = quantile * widening * standard_error
    # Few flags in a period are far from normal, so the exact binomial tail must be passed too.
    independent = np.ceil(rows / widening**2)
    exact_lower = stats.binom.ppf(tail, independent, centre) / independent
    exact_upper = stats.binom.isf(tail, independent, centre) / independent
    chart = chart.assign(
        centre=centre,
        lower=np.minimum(centre - reach, exact_lower).clip(min=0),
        upper=np.maximum(centre + reach, exact_upper).clip(max=1),
    )
    outside = (chart["rate"] > chart["upper"] + 1e-9) | (chart["rate"] < chart["lower"] - 1e-9)
    return chart.assign(outside=outside).rename_axis("period").reset_index()
