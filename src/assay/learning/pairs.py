"""Products, ratios and differences of numeric columns: much of physics, which trees find hard."""

from itertools import combinations

import numpy as np

OPERATIONS = (np.multiply, np.divide, np.subtract)
SYMBOLS = ("×", "/", "−")


def pair_values(x: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """Each row of `pairs` is an operation and two columns."""
    values = np.empty((len(x), len(pairs)))
    with np.errstate(all="ignore"):
        for index, (operation, left, right) in enumerate(pairs.tolist()):
            values[:, index] = OPERATIONS[operation](x[:, left], x[:, right])
    return values


def all_pairs(columns: np.ndarray) -> np.ndarray:
    pairs = [
        (operation, left, right)
        for left, right in combinations(columns, 2)
        for operation in range(len(OPERATIONS))
    ]
    return np.array(pairs, int).reshape(-1, 3)
