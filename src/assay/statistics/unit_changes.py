"""Recognising values that are the usual ones in another unit."""

from typing import NamedTuple

import numpy as np

from assay.statistics.drift import percentiles_of

MIN_ROWS = 3
# Converted back, the values must lie within this many of their usual standard deviations,
# and be this many times nearer than they were.
MAX_DISTANCE, MIN_GAIN = 1.0, 5
# A noisy sensor can drift by 273 too, so an offset must have moved the values further.
MIN_OFFSET_MOVE = 3
MAX_SPREAD_RATIO, MIN_ROWS_FOR_A_SPREAD = 1.6, 20


class Conversion(NamedTuple):
    """new = factor * usual + offset"""

    words: str
    factor: float
    offset: float = 0


# Prefixes and per cent, minutes and hours, inches, and psi for bar.
FACTORS = (10, 100, 1000, 1_000_000, 60, 3600, 25.4, 14.5)
CONVERSIONS = [
    *(Conversion(f"times {factor:,}", factor) for factor in FACTORS),
    *(Conversion(f"divided by {factor:,}", 1 / factor) for factor in FACTORS),
    Conversion("from °C to °F", 1.8, 32),
    Conversion("from °F to °C", 1 / 1.8, -32 / 1.8),
    Conversion("from °C to K", 1, 273.15),
    Conversion("from K to °C", 1, -273.15),
]


def likely_conversion(usual: np.ndarray, values: np.ndarray) -> Conversion | None:
    """`usual` are percentiles. A unit may change in the middle of a file."""
    values = values[np.isfinite(values)]
    if not len(usual) or not usual.std():
        return None
    is_outside = np.abs(values - usual.mean()) > np.ptp(usual)
    return _best_fit(usual, values) or _best_fit(usual, values[is_outside])


def _best_fit(usual: np.ndarray, values: np.ndarray) -> Conversion | None:
    if len(values) < MIN_ROWS:
        return None
    new = percentiles_of(values)

    def distance(percentiles: np.ndarray) -> float:
        """Wasserstein's, in standard deviations."""
        return float(np.abs(percentiles - usual).mean() / usual.std())

    distances = {each: distance((new - each.offset) / each.factor) for each in CONVERSIONS}
    best = min(distances, key=distances.__getitem__)
    if distances[best] >= min(MAX_DISTANCE, distance(new) / MIN_GAIN):
        return None
    if best.offset and distance(new) < MIN_OFFSET_MOVE:
        return None
    if len(values) < MIN_ROWS_FOR_A_SPREAD:
        # Among so few, one wild value would pass for a larger scale.
        return best if np.all((values < usual.min()) | (values > usual.max())) else None
    ratio = new.std() / best.factor / usual.std()
    return best if 1 / MAX_SPREAD_RATIO < ratio < MAX_SPREAD_RATIO else None
