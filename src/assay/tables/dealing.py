"""Dealing whole units into parts of given sizes, at random or in order of time."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from sklearn.model_selection import train_test_split


def deal(
    units: np.ndarray, strata: np.ndarray, shares: Sequence[float], seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's part, with every stratum spread evenly, and the order in which rows were dealt."""
    codes = pd.factorize(units)[0]
    sizes = np.bincount(codes)
    strata = np.unique(strata, return_inverse=True)[1]
    # A unit belongs to the rarest stratum in it, so that rare defects reach every part.
    rarest_last = np.argsort(-np.bincount(strata)[strata], kind="stable")
    unit_strata = np.empty(len(sizes), int)
    unit_strata[codes[rarest_last]] = strata[rarest_last]
    if sizes.max() <= max(1, 0.002 * len(units)):
        parts, order = _peel(unit_strata, shares, seed)
    else:
        parts, order = _fill(sizes, unit_strata, np.array(shares), seed)
    return parts[codes], np.argsort(np.argsort(order)[codes], kind="stable")


def _peel(strata: np.ndarray, shares: Sequence[float], seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Take one part after another off small units, as scikit-learn's own split does."""
    parts, rest, dealt = np.full(len(strata), len(shares) - 1), np.arange(len(strata)), []
    for part in range(len(shares) - 1):
        later = round(len(rest) * sum(shares[part + 1 :]) / sum(shares[part:]))
        later = int(np.clip(later, len(shares) - 1 - part, len(rest) - 1))
        counts = np.bincount(strata[rest])
        labels = np.where(counts[strata[rest]] > 1, strata[rest], counts.argmax())
        fits = len(set(labels)) <= min(later, len(rest) - later)
        taken, rest = train_test_split(
            rest, test_size=later, stratify=labels if fits else None, random_state=seed
        )
        parts[taken] = part
        dealt.append(taken)
    return parts, np.concatenate([*dealt, rest])


def _fill(
    sizes: np.ndarray, strata: np.ndarray, shares: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Give each unit to the part that is furthest behind in its stratum, giants first."""
    order = np.random.default_rng(seed).permutation(len(sizes))
    giant = sizes * (sizes > 0.25 * shares.min() * sizes.sum())
    order = order[np.argsort(-giant[order], kind="stable")]
    held = np.zeros((strata.max() + 1, len(shares)))
    totals, parts = np.zeros(len(shares)), np.empty(len(sizes), int)
    for dealt, unit in enumerate(order):
        half = sizes[unit] / 2
        load = (held[strata[unit]] + half + 0.2 * totals / len(held)) / shares
        if len(order) - dealt <= np.count_nonzero(totals == 0):
            load[totals > 0] = np.inf
        parts[unit] = part = load.argmin()
        held[strata[unit], part] += sizes[unit]
        totals[part] += sizes[unit]
    return parts, order


def deal_by_time(
    moments: np.ndarray, units: np.ndarray, shares: Sequence[float]
) -> tuple[np.ndarray, np.ndarray]:
    """Each row's period, and whether it is lost because most of its unit lies in another.

    Rows of the same moment stay together, so a period can be empty.
    """
    _, moment_of_row, counts = np.unique(moments, return_inverse=True, return_counts=True)
    middles = (np.cumsum(counts) - counts / 2) / len(moments)
    periods = np.searchsorted(np.cumsum(shares)[:-1] / sum(shares), middles)[moment_of_row]
    codes = pd.factorize(units)[0]
    rows_in = np.zeros((codes.max() + 1, len(shares)), np.int32)
    np.add.at(rows_in, (codes, periods), 1)
    return periods, periods != rows_in.argmax(axis=1)[codes]
