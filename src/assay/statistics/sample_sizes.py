"""The parts in each of two arms, for a two-sided test at 5% to show a difference 4 times in 5."""

import math

from scipy.special import ndtri

Z_TEST, Z_POWER = ndtri(0.975), ndtri(0.8)
MIN_PARTS = 10


def parts_for_two_rates(one: float, other: float) -> int:
    """Fleiss's formula with its continuity correction, which suits Fisher's exact test."""
    difference, mean = abs(one - other), (one + other) / 2
    if_equal = math.sqrt(2 * mean * (1 - mean))
    if_apart = math.sqrt(one * (1 - one) + other * (1 - other))
    parts = ((Z_TEST * if_equal + Z_POWER * if_apart) / difference) ** 2
    corrected = parts / 4 * (1 + math.sqrt(1 + 4 / (parts * difference))) ** 2
    return max(math.ceil(corrected), MIN_PARTS)


def parts_for_two_means(difference: float, variance: float) -> int:
    """One more allows for Student's t."""
    return max(math.ceil(2 * variance * ((Z_TEST + Z_POWER) / difference) ** 2) + 1, MIN_PARTS)
