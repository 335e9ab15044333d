"""A measured target that is only arithmetic on other columns: another unit, or gross less tare."""

import numpy as np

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


def exact_formula(columns: dict[str, np.ndarray], y: np.ndarray) -> list[str]:
    """The columns from which the target follows, as a sum or a product. Usually none."""
    y = thinned(y, MAX_ROWS)
    columns = {name: thinned(values, MAX_ROWS) for name, values in columns.items()}
    for scale in (np.positive, np.log):
        with np.errstate(all="ignore"):
            target, scaled = scale(y), {name: scale(values) for name, values in columns.items()}
        if np.isfinite(target).all() and (
            terms := _one(scaled, target) or _several(scaled, target)
        ):
            return terms
    return []


def _one(columns: dict[str, np.ndarray], y: np.ndarray) -> list[str]:
    """Such a column may be filled for only some of the rows."""
    for name, values in columns.items():
        known = np.isfinite(values)
        varies = len(np.unique(values[known])) >= MIN_ROWS and np.ptp(y[known]) > 0
        if varies and np.corrcoef(values[known], y[known])[0, 1] ** 2 > 1 - LEFT_BY_ONE:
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
