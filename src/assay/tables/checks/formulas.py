"""Arithmetic between the target and other columns: another unit, gross less tare, an average."""

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from assay.tables.sampling import thinned

MAX_ROWS, MAX_COLUMNS = 2000, 300
MIN_ROWS = 12
# The share of the target's variance that may be left, which is what rounding leaves.
LEFT_BY_ONE, LEFT_BY_SEVERAL = 0.005, 0.0005
# The last term must leave no more than this share of what the others did. A nominal size explains
# nearly all of a measured one, and is no leak for that.
LEFT_BY_THE_LAST = 0.01
MAX_TERMS = 4
ROWS_PER_COLUMN = 3
# A nominal size has far fewer values than the measured one, and the same in another unit has not.
MIN_VALUE_SHARE = 0.25
# A group's mean equals the column if it is within this share of the scatter in the group.
MEAN_TOLERANCE, MIN_EQUAL_SHARE = 0.01, 0.3
MIN_STEP_CORRELATION, MAX_WINDOW, LEFT_BY_AN_AVERAGE = 0.4, 100, 0.02


def exact_formula(columns: dict[str, np.ndarray], y: np.ndarray) -> list[str]:
    """The columns from which a measurement follows, as a sum or a product. Usually none."""
    y = thinned(y, MAX_ROWS)
    columns = {name: thinned(values, MAX_ROWS) for name, values in columns.items()}
    if terms := _one(columns, y) or _several(columns, y):
        return terms
    with np.errstate(all="ignore"):
        logs = {name: np.log(values) for name, values in columns.items()}
        # A yield is what a share leaves of the whole.
        products = [np.log(y), np.log((1 if y.max() <= 1 else 100) - y)]
    for product in products:
        known = np.isfinite(product) & np.isfinite(y)
        if known.mean() > 0.5 and (
            terms := _several({name: logs[name][known] for name in logs}, product[known])
        ):
            return terms
    return []


def averages_of(columns: dict[str, np.ndarray], y: np.ndarray, places: np.ndarray) -> list[str]:
    """The columns that are a lot's mean of the target, or a moving one along these places."""
    return [
        name
        for name, values in columns.items()
        if _is_a_group_mean(values, y) or _is_a_moving_mean(values, y, places)
    ]


def _is_a_group_mean(values: np.ndarray, y: np.ndarray) -> bool:
    if not y.min() <= np.nanmedian(np.append(values, y[0])) <= y.max():
        return False
    groups = pd.Series(y).groupby(values).agg(["mean", "std"]).query("std > 0")
    # The others have lost a row to the test.
    are_equal = (groups["mean"] - groups.index).abs() < MEAN_TOLERANCE * groups["std"]
    return bool(are_equal.sum() >= max(MIN_ROWS / 2, MIN_EQUAL_SHARE * len(groups)))


def _is_a_moving_mean(values: np.ndarray, y: np.ndarray, places: np.ndarray) -> bool:
    """Then the target follows from the column's step, and from the row that leaves the window."""
    column, target = np.full((2, places.max() + 1 + MAX_WINDOW), np.nan)
    rows = places + MAX_WINDOW
    column[rows], target[rows] = values, y
    rows = rows[np.isfinite(column[rows] + column[rows - 1])]
    steps = column[rows] - column[rows - 1]
    if len(rows) < 3 * MIN_ROWS or not (np.ptp(steps) and np.ptp(target[rows])):
        return False
    if np.corrcoef(steps, target[rows])[0, 1] ** 2 < MIN_STEP_CORRELATION**2:
        return False
    for window in range(1, MAX_WINDOW + 1):
        own = rows[np.isfinite(target[rows - window])]
        x = np.column_stack([column[own], column[own - 1], target[own - window], np.ones(len(own))])
        if len(own) >= 2 * MIN_ROWS and _left(x, target[own]) < LEFT_BY_AN_AVERAGE * min(
            1, 5 * _left(x[:, [0, 3]], target[own])
        ):
            return True
    return False


def _left(x: np.ndarray, y: np.ndarray) -> float:
    """The share of the variance that a least-squares fit leaves."""
    return float(np.mean((y - x @ np.linalg.lstsq(x, y)[0]) ** 2) / y.var()) if y.var() else 1.0


def _one(columns: dict[str, np.ndarray], y: np.ndarray) -> list[str]:
    """By ranks, which no change of scale alters. The column may be filled for only some rows."""
    for name, values in columns.items():
        known = np.isfinite(values)
        theirs, ours = len(np.unique(values[known])), len(np.unique(y[known]))
        if min(theirs, ours) < MIN_ROWS or theirs < MIN_VALUE_SHARE * ours:
            continue
        if np.corrcoef(rankdata(values[known]), rankdata(y[known]))[0, 1] ** 2 > 1 - LEFT_BY_ONE:
            return [name]
    return []


def _several(columns: dict[str, np.ndarray], y: np.ndarray) -> list[str]:
    names = [name for name, values in columns.items() if np.isfinite(values).mean() > 0.95]
    names = names[: min(MAX_COLUMNS, len(y) // ROWS_PER_COLUMN)]
    if len(names) < 2:
        return []
    x = np.column_stack([columns[name] for name in names])
    known = np.isfinite(x).all(axis=1)
    if known.sum() < max(MIN_ROWS, ROWS_PER_COLUMN * len(names) / 2) or np.ptp(y[known]) == 0:
        return []
    x, y = x[known] - x[known].mean(axis=0), y[known] - y[known].mean()
    x /= np.maximum(x.std(axis=0), 1e-300)

    def fit(terms: np.ndarray) -> tuple[np.ndarray, float]:
        weights = np.linalg.lstsq(x[:, terms], y)[0]
        return weights, float(np.sum((y - x[:, terms] @ weights) ** 2) / np.sum(y**2))

    weights, _ = fit(np.arange(len(names)))
    strongest = np.argsort(-np.abs(weights))[:MAX_TERMS]
    left = [fit(strongest[:count])[1] for count in range(1, len(strongest) + 1)]
    for count in range(2, len(strongest) + 1):
        if left[count - 1] < min(LEFT_BY_SEVERAL, LEFT_BY_THE_LAST * left[count - 2]):
            return [names[index] for index in sorted(strongest[:count])]
    return []
