"""Giving rare classes as much say in a fit as common ones."""

from typing import NamedTuple

import numpy as np


class Balance(NamedTuple):
    rows: np.ndarray | slice  # to learn from
    weights: np.ndarray | None
    correction: np.ndarray  # the factors that restore the classes' true shares


def rebalance(classes: np.ndarray, method: str, random: np.random.Generator) -> Balance:
    counts = np.bincount(classes)
    if method == "none":
        return Balance(slice(None), weights=None, correction=np.ones(len(counts)))
    shares = counts / counts.mean()
    if method == "weights":
        return Balance(slice(None), weights=1 / shares[classes], correction=shares)
    size = counts.max() if method == "oversample" else counts.min()
    samples = [
        np.resize(random.permutation(np.flatnonzero(classes == number)), size)
        for number in range(len(counts))
    ]
    return Balance(np.concatenate(samples), weights=None, correction=shares)
