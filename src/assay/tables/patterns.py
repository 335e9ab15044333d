"""How a column's values lie along the rows. None of this reads a name or a label."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

# A lot that is interrupted now and then still lies together.
MAX_RUNS_PER_VALUE = 1.5
MIN_ORDERED_STEPS, MIN_ORDER_CORRELATION = 0.98, 0.8
MAX_SIZE_VARIATION = 1.2
MIN_CYCLIC_STEPS = 0.7
# Values recur if this share of the later rows has one that the earlier rows had.
EARLIER_SHARE, MIN_SEEN_BEFORE = 0.6, 0.8
# The middle half of evenly spread values covers half of their range, and a bell's a quarter.
MIN_MIDDLE_SPAN = 0.4
KOLMOGOROV_LIMIT, IDLE_SHARE = 1.6, 0.02
MAX_STEP_VARIATION = 0.6  # values that are drawn at random have 1
MIN_GRID_USE = 0.25


def value_codes(values: pd.Series | np.ndarray) -> np.ndarray:
    """A number for each value in order of appearance, and -1 for a gap."""
    return pd.factorize(values)[0]


def count_runs(codes: np.ndarray) -> int:
    return int(np.count_nonzero(np.diff(codes))) + 1


def lie_together(codes: np.ndarray) -> bool:
    codes = codes[codes >= 0]
    return count_runs(codes) <= MAX_RUNS_PER_VALUE * len(np.unique(codes))


def take_turns(codes: np.ndarray) -> bool:
    """Whether each value comes back after the same number of rows, as a mould's cavities do."""
    by_value = np.argsort(codes, kind="stable")
    is_same = (np.diff(codes[by_value]) == 0) & (codes[by_value][1:] >= 0)
    waits = np.diff(by_value)[is_same]
    if not len(waits):
        return False
    counts = np.bincount(waits)
    return bool(counts.argmax() > 1 and counts.max() >= MIN_CYCLIC_STEPS * len(waits))


def recur(codes: np.ndarray, moments: np.ndarray) -> bool:
    """Whether the later rows have the earlier rows' values, as with machines and unlike lots."""
    known = (codes >= 0) & ~np.isnan(moments)
    if not known.any():
        return False
    codes, moments = codes[known], moments[known]
    is_later = moments > np.quantile(moments, EARLIER_SHARE)
    if not is_later.any():
        return False
    return bool(np.isin(codes[is_later], codes[~is_later]).mean() >= MIN_SEEN_BEFORE)


def file_follows(values: np.ndarray) -> bool:
    """Whether the rows are sorted by these values, either way, apart from a few."""
    values = values[np.isfinite(values)]
    steps = np.diff(values)
    rising, falling = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    if max(rising, falling) < max(1, MIN_ORDERED_STEPS * (rising + falling)):
        return False
    # An age that starts again with each engine rises nearly always too.
    return bool(
        abs(np.corrcoef(rankdata(values), np.arange(len(values)))[0, 1]) > MIN_ORDER_CORRELATION
    )


def have_like_sizes(codes: np.ndarray) -> bool:
    """Lots differ in size, but less than a measurement's commonest and rarest values do."""
    sizes = np.bincount(codes[codes >= 0])
    sizes = sizes[sizes > 0]
    return bool(sizes.std() <= MAX_SIZE_VARIATION * sizes.mean())


def evenly_spread(values: np.ndarray) -> bool:
    low, first, third, high = np.quantile(values[np.isfinite(values)], [0, 0.25, 0.75, 1])
    return bool(third - first >= MIN_MIDDLE_SPAN * (high - low) > 0)


def are_uniform(values: np.ndarray) -> bool:
    """Kolmogorov's test against an even spread, with some room for a plant's idle days."""
    ordered = np.sort(values[np.isfinite(values)])
    if len(ordered) < 2 or ordered[0] == ordered[-1]:
        return False
    places = (ordered - ordered[0]) / (ordered[-1] - ordered[0])
    distance = np.abs(places - np.linspace(0, 1, len(ordered))).max()
    return bool(distance < IDLE_SHARE + KOLMOGOROV_LIMIT / np.sqrt(len(ordered)))


def evenly_spaced(values: np.ndarray) -> bool:
    """Whether the distinct values rise in regular steps, as a counter's do."""
    steps = np.diff(np.unique(values[np.isfinite(values)]))
    if len(steps) < 2:
        return False
    # A clock stands still over a weekend.
    usual = steps[steps <= np.quantile(steps, 0.95)]
    return bool(usual.std() <= MAX_STEP_VARIATION * usual.mean())


def fill_their_grid(values: np.ndarray) -> bool:
    """Whether the values repeat only because they are rounded, so that new rows will share them."""
    steps = np.diff(np.unique(values[np.isfinite(values)]))
    return bool(len(steps) and steps.min() >= MIN_GRID_USE * np.median(steps))
