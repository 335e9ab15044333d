"""Products, ratios and differences of numeric columns: much of physics, which trees find hard."""

from itertools import combinations

import lightgbm
import numpy as np

OPERATIONS = (np.multiply, np.divide, np.subtract)
LEADING_COLUMNS = 7


def pair_values(x: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Each row of `pairs` is an operation and two columns."""
    values = np.empty((len(x), len(pairs)))
    with np.errstate(all="ignore"):
        for place, (operation, left, right) in enumerate(pairs.tolist()):
            values[:, place] = OPERATIONS[operation](x[:, left], x[:, right])
    return values


def rank_pairs(x: np.ndarray, y: np.ndarray, numeric: np.ndarray, classes: int) -> np.ndarray:
    """The pairs that a small booster finds of use beside the plain columns, best first."""
    leading = numeric
    if len(numeric) > LEADING_COLUMNS:
        leading = numeric[np.argsort(-_gains(x, y, classes)[numeric])[:LEADING_COLUMNS]]
    pairs = np.array(
        [(kind, *both) for both in combinations(leading, 2) for kind in range(len(OPERATIONS))], int
    ).reshape(-1, 3)
    if not len(pairs):
        return pairs
    gains = _gains(np.column_stack([pair_values(x, pairs), x[:, :200]]), y, classes)
    order = np.argsort(-gains[: len(pairs)], kind="stable")
    return pairs[order[gains[order] > 0.002 * gains.sum()]]


def balanced_sample(y: np.ndarray, classes: int, size: int) -> np.ndarray:
    """At most `size` rows, thinning common classes before rare ones."""
    order = np.random.default_rng(0).permutation(len(y))
    if classes and len(y) > size:
        by_class = order[np.argsort(y[order], kind="stable")]
        place_in_class = np.arange(len(y)) - np.searchsorted(y[by_class], y[by_class])
        order = by_class[np.argsort(place_in_class, kind="stable")]
    return np.sort(order[:size])


def _gains(x: np.ndarray, y: np.ndarray, classes: int) -> np.ndarray:
    settings = {"num_leaves": 12, "learning_rate": 0.2, "feature_fraction": 0.5, "max_bin": 63}
    settings |= {"min_data_in_leaf": 10, "lambda_l2": 1} | booster_basics(classes)
    rounds = max(3, 40 // max(1, classes - 1))
    return lightgbm.train(settings, lightgbm.Dataset(x, y), rounds).feature_importance("gain")


def booster_basics(classes: int) -> dict:
    objective = {0: "l2", 2: "binary"}.get(classes, "multiclass")
    return {
        "objective": objective,
        "num_class": classes if classes > 2 else 1,
        # One thread for each fit keeps results the same on any number of workers.
        "num_threads": 1,
        "deterministic": True,
        "force_col_wise": True,
        "verbosity": -1,
    }
