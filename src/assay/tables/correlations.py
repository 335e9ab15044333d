"""Correlations of many columns at once, which may have gaps."""

import numpy as np


def correlations(x: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Of each column with each target. A gap counts as the column's mean."""

    def standard(values: np.ndarray) -> np.ndarray:
        is_read = np.isfinite(values)
        values = np.where(is_read, values, 0).astype(float)
        values -= values.sum(axis=0) / np.maximum(is_read.sum(axis=0), 1)
        values[~is_read] = 0
        return values / (np.linalg.norm(values, axis=0) + 1e-300)

    return standard(x).T @ standard(targets)
