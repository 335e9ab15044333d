"""Assigning whole units to parts of given sizes, at random or in order of time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split

# Units with at most this share of the rows are so small that they can be counted as equal.
SMALL_UNIT_SHARE = 0.002
# A unit with more than this share of the smallest part's rows is placed before the others.
GIANT_SHARE = 0.25
# How much a part's total size counts beside its size within the unit's stratum.
TOTAL_WEIGHT = 0.2


class Assignment(NamedTuple):
    parts: np.ndarray
    order: np.ndarray  # in which they were assigned


def assign_at_random(
    units: np.ndarray, strata: np.ndarray, shares: Sequence[float], seed: int
) -> Assignment:
    """Each row's part, with every stratum spread evenly."""
    unit_of_row = pd.factorize(units)[0]
    sizes = np.bincount(unit_of_row)
    strata = np.unique(strata, return_inverse=True)[1]
    # A unit belongs to the rarest stratum in it, so that rare defects reach every part.
    rarest_last = np.argsort(-np.bincount(strata)[strata], kind="stable")
    unit_strata = np.empty(len(sizes), int)
    unit_strata[unit_of_row[rarest_last]] = strata[rarest_last]
    if sizes.max() <= max(1, SMALL_UNIT_SHARE * len(units)):
        by_unit = _assign_small_units(unit_strata, shares, seed)
    else:
        by_unit = _assign_greedily(sizes, unit_strata, np.array(shares), seed)
    turn_of_unit = np.argsort(by_unit.order)
    row_order = np.argsort(turn_of_unit[unit_of_row], kind="stable")
    return Assignment(by_unit.parts[unit_of_row], row_order)


def _assign_small_units(strata: np.ndarray, shares: Sequence[float], seed: int) -> Assignment:
    """Split off one part after another, with scikit-learn's stratified split."""
    last = len(shares) - 1
    parts = np.full(len(strata), last)
    rest, taken_so_far = np.arange(len(strata)), []
    for part in range(last):
        left = round(len(rest) * sum(shares[part + 1 :]) / sum(shares[part:]))
        # This part and each later one get at least one unit.
        left = int(np.clip(left, last - part, len(rest) - 1))
        # scikit-learn refuses a stratum of one, and more strata than either side has units.
        counts = np.bincount(strata[rest])
        labels = np.where(counts[strata[rest]] > 1, strata[rest], counts.argmax())
        can_stratify = len(set(labels)) <= min(left, len(rest) - left)
        taken, rest = train_test_split(
            rest, test_size=left, stratify=labels if can_stratify else None, random_state=seed
        )
        parts[taken] = part
        taken_so_far.append(taken)
    return Assignment(parts, np.concatenate([*taken_so_far, rest]))


def _assign_greedily(
    sizes: np.ndarray, strata: np.ndarray, shares: np.ndarray, seed: int
) -> Assignment:
    """Give each unit to the part that is furthest behind in its stratum, giants first."""
    order = np.random.default_rng(seed).permutation(len(sizes))
    giant_sizes = np.where(sizes > GIANT_SHARE * shares.min() * sizes.sum(), sizes, 0)
    order = order[np.argsort(-giant_sizes[order], kind="stable")]
    by_stratum = np.zeros((strata.max() + 1, len(shares)))
    totals, parts = np.zeros(len(shares)), np.empty(len(sizes), int)
    for turn, unit in enumerate(order):
        halfway = by_stratum[strata[unit]] + sizes[unit] / 2
        load = (halfway + TOTAL_WEIGHT * totals / len(by_stratum)) / shares
        units_left, empty_parts = len(order) - turn, np.count_nonzero(totals == 0)
        if units_left <= empty_parts:
            load[totals > 0] = np.inf
        part = load.argmin()
        parts[unit] = part
        by_stratum[strata[unit], part] += sizes[unit]
        totals[part] += sizes[unit]
    return Assignment(parts, order)


def assign_by_time(
    moments: np.ndarray, units: np.ndarray, shares: Sequence[float]
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's period, and whether it is lost because most of its unit lies in another.

    Rows of the same moment stay together, so a period can be empty.
    """
    _, moment_of_row, counts = np.unique(moments, return_inverse=True, return_counts=True)
    middles = (np.cumsum(counts) - counts / 2) / len(moments)
    boundaries = np.cumsum(shares)[:-1] / sum(shares)
    periods = np.searchsorted(boundaries, middles)[moment_of_row]
    unit_of_row = pd.factorize(units)[0]
    rows_by_period = np.zeros((unit_of_row.max() + 1, len(shares)), np.int32)
    np.add.at(rows_by_period, (unit_of_row, periods), 1)
    main_period = rows_by_period.argmax(axis=1)
    return periods, periods != main_period[unit_of_row]
