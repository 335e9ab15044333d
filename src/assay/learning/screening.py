"""Keeping the most telling of very many numeric columns, as one fold's learning rows rank them."""

import numpy as np


def screen(x: np.ndarray, targets: np.ndarray, numeric: np.ndarray) -> np.ndarray:
    """The columns, best first, by how their value or their spread follows a target."""
    values = np.nan_to_num(x[:, numeric], nan=np.nan, posinf=np.nan, neginf=np.nan)
    filled = np.maximum(np.isfinite(values).sum(axis=0), 1)
    centred = np.nan_to_num(values - np.nansum(values, axis=0) / filled)
    outcomes = _standard(targets)
    level, spread = (
        ((_standard(v).T @ outcomes) ** 2).max(axis=1) for v in (centred, abs(centred))
    )
    return numeric[np.argsort(-np.maximum(level, spread), kind="stable")]


def _standard(values: np.ndarray) -> np.ndarray:
    return (values - values.mean(axis=0)) / (values.std(axis=0) + 1e-300)
