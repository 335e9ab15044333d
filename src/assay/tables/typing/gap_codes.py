"""Numbers that stand for "no reading", such as -999: one value, far outside all the others."""

import re

import numpy as np

from assay.tables.sampling import thinned

SAMPLE_ROWS = 20_000
MAX_CODES = 3  # on each side
MIN_READINGS = 8  # different ones; beside fewer, a far value may be one more setting
# How far a code lies from the readings, as a multiple of their range. A value that is written as
# codes are needs less, and one below zero among positive readings least.
FAR, FAR_IF_USUAL, FAR_IF_NEGATIVE = 5, 1, 0.05
FAR_IF_MINUS_ONE, FAR_IF_ALONE = 0.5, 20
# Nines, and the ends of a 15, 16 or 32-bit register, with the decimal point anywhere.
_USUAL_DIGITS = re.compile(r"9{3,}8?|3276[78]|6553[56]|214748364[78]|429496729[56]")
_USUAL_VALUES = {-1, -9, -99, 99}


def find_gap_codes(values: np.ndarray) -> list[float]:
    """Zero is never taken for one, as it is too often a real reading."""
    sample = thinned(values, SAMPLE_ROWS)
    sample = sample[np.isfinite(sample)]
    if not len(sample):
        return []
    # A rare code may have missed the sample.
    ends = [end for end in (np.nanmin(values), np.nanmax(values)) if np.isfinite(end)]
    distinct = np.unique(np.concatenate([sample, ends]))
    # The most values first, since each code would otherwise pass for a reading beside the next.
    cuts = [(low, high) for low in range(MAX_CODES + 1) for high in range(MAX_CODES + 1)]
    for low, high in sorted(cuts, key=sum, reverse=True):
        last = max(low, len(distinct) - high)
        readings, outside = distinct[low:last], [*distinct[:low], *distinct[last:]]
        if len(readings) > 1 and all(_is_code(value, readings, values) for value in outside):
            return [float(value) for value in outside]
    return []


def _is_code(value: float, readings: np.ndarray, values: np.ndarray) -> bool:
    low, high = readings[0], readings[-1]
    distance = max(low - value, value - high) / (high - low)
    if value == 0 or distance < FAR_IF_NEGATIVE:
        return False
    is_usual = is_usual_code(value)
    if len(readings) < MIN_READINGS:
        needed = FAR if is_usual else np.inf
    elif value < 0 <= low and (value < -1 or distance > FAR_IF_MINUS_ONE):
        needed = FAR_IF_NEGATIVE if is_usual or value % 100 == 0 else FAR_IF_USUAL
    else:
        needed = FAR_IF_USUAL if is_usual else FAR
    if distance < needed:
        return False
    if np.count_nonzero(values == value) > 1:
        return True
    return is_usual and value not in _USUAL_VALUES and distance >= FAR_IF_ALONE


def is_usual_code(value: float) -> bool:
    return value in _USUAL_VALUES or bool(
        _USUAL_DIGITS.fullmatch(re.sub(r"\D", "", f"{value:.10g}"))
    )


def without_codes(values: np.ndarray, codes: list[float]) -> np.ndarray:
    if not codes:
        return values
    # A file of 32-bit numbers holds -999.9 as -999.900024.
    matches = np.isclose(values[:, None], codes, rtol=1e-7, atol=0)
    return np.where(matches.any(axis=1), np.nan, values)
