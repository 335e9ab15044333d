"""Units: the sets of rows that are not independent, and so must never be parted by a split."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

NEIGHBOUR_BLOCKS = 100
# Neighbours count as alike when they differ by less than this share of what any two rows do.
ALIKE_BELOW = 0.75
NEIGHBOUR_ROWS, NEIGHBOUR_COLUMNS = 20_000, 200  # that are looked at for it
MIN_NEIGHBOUR_ROWS = 200
ALIKE_COLUMN_SHARE = 0.35
MIN_PERIODS, MIN_PERSISTENCE = 4, 0.25  # the correlation of one period's error with the next one's
# Equal rows are copies only if the columns' values allow this many combinations for each row.
COMBINATIONS_PER_ROW = 10


def row_hashes(x: np.ndarray) -> np.ndarray:
    return pd.util.hash_pandas_object(pd.DataFrame(x, copy=False), index=False).to_numpy()


def repeats_are_natural(x: np.ndarray) -> bool:
    """With few possible combinations of values, equal rows are separate parts and no copies."""
    combinations = 1
    for column in x.T:
        combinations *= len(pd.unique(column))
        if combinations > COMBINATIONS_PER_ROW * len(x):
            return False
    return True


def copy_units(x: np.ndarray) -> np.ndarray:
    return np.arange(len(x)) if repeats_are_natural(x) else pd.factorize(row_hashes(x))[0]


def group_units(groups: np.ndarray, fallback: np.ndarray) -> np.ndarray:
    """Rows with no group keep their fallback unit."""
    return pd.factorize(np.where(groups >= 0, groups, -1 - fallback))[0]


def linked(first: np.ndarray, second: np.ndarray, count: int) -> np.ndarray:
    """For each of `count` things, the number of the set that these pairs join it into."""
    pairs = sparse.coo_array((np.ones(len(first), bool), (first, second)), shape=(count, count))
    return connected_components(pairs, directed=False)[1]


def joined(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """The smallest units that keep the groups of both whole."""
    rows = np.arange(len(one))
    one, other = group_units(one, rows), group_units(other, rows)
    offset = one.max() + 1
    return pd.factorize(linked(one, offset + other, offset + other.max() + 1)[one])[0]


def at_middle_of_unit(moments: np.ndarray, units: np.ndarray) -> np.ndarray:
    return pd.Series(moments).groupby(units).transform("median").to_numpy()


def blocks(units: np.ndarray, size: float) -> np.ndarray:
    """Join consecutive units into blocks of about `size` rows."""
    codes = pd.factorize(units)[0]
    counts = np.bincount(codes)
    return ((np.cumsum(counts) - counts) // max(size, 1)).astype(int)[codes]


def folds_by_unit(units: np.ndarray, count: int) -> np.ndarray:
    """Each row's fold, with the units dealt out in turn."""
    return pd.factorize(units)[0] % count


def periods(units: np.ndarray) -> np.ndarray:
    """Blocks of rows that are in order of time. Both their length and their number grow."""
    return blocks(units, np.sqrt(len(units)) / 2)


def neighbour_likeness(x: np.ndarray, strata: np.ndarray) -> float:
    """The distance between consecutive rows, as a share of that between any two of one stratum.

    A low quantile over the columns is taken, so that a table sorted by one does not count.
    """
    ranks = pd.DataFrame(x[:, :NEIGHBOUR_COLUMNS]).rank(pct=True)
    by_stratum = ranks.groupby(strata)
    variance = (ranks - by_stratum.transform("mean")).pow(2).mean()
    # The mean squared difference of any two rows is twice the variance.
    ratios = by_stratum.diff().pow(2).mean() / (2 * variance)
    ratios = ratios[variance > 1e-6].dropna()
    if len(ratios) < 3 or len(ranks) < MIN_NEIGHBOUR_ROWS:
        return 1.0
    return float(np.quantile(ratios, ALIKE_COLUMN_SHARE))


def intraclass_correlation(values: np.ndarray, units: np.ndarray) -> float:
    """How alike the values within a unit are, from 0 to 1."""
    codes = pd.factorize(units)[0]
    centred, sizes = values - values.mean(), np.bincount(codes)
    pairs, squares = np.sum(sizes * (sizes - 1)), np.sum(centred**2)
    if not pairs or not squares:
        return 0.0
    products = np.sum(np.bincount(codes, centred) ** 2) - squares
    return float(np.clip(products / pairs / (squares / len(values)), 0, 1))


def unit_mates(units: np.ndarray) -> float:
    """With how many other rows a row shares its unit, on average."""
    sizes = np.bincount(pd.factorize(units)[0])
    return np.sum(sizes**2) / len(units) - 1


def effective_rows(units: np.ndarray, correlation: float) -> float:
    """How many independent rows these are worth (Kish's design effect)."""
    if not len(units):
        return 0
    return len(units) / (1 + unit_mates(units) * correlation)


def row_worth(units: np.ndarray, correlation: float) -> float:
    """As a share of an independent row."""
    return effective_rows(units, correlation) / len(units) if len(units) else 1.0


def independent_share(values: np.ndarray, units: np.ndarray) -> float:
    """A row's worth, going by how alike these values are within a unit."""
    return row_worth(units, intraclass_correlation(values.astype(float), units))


def independent_periods(periods: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """Join neighbouring periods in pairs, for as long as a model errs in them the same way."""
    periods = np.unique(periods, return_inverse=True)[1]
    while periods.max() + 1 >= 2 * MIN_PERIODS and errors_persist(periods, residuals):
        periods = periods // 2
    return periods


def errors_persist(periods: np.ndarray, residuals: np.ndarray) -> bool:
    """Whether one period's mean error foretells the next one's."""
    means = pd.DataFrame(residuals).groupby(periods).mean().to_numpy()
    means = means - means.mean(axis=0)
    persistence = np.sum(means[1:] * means[:-1]) / max(np.sum(means**2), 1e-300)
    return bool(persistence >= max(MIN_PERSISTENCE, 1 / np.sqrt(len(means))))
