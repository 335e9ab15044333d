"""Taking fewer rows, the same ones every time."""

import numpy as np


def thinned(rows: np.ndarray, most: int) -> np.ndarray:
    """At most `most` rows, at even steps."""
    return rows[:: len(rows) // most + 1]


def shuffled_sample(count: int, size: int) -> np.ndarray:
    """The indices of at most `size` of `count` rows."""
    return balanced_sample(np.zeros(count, int), size)


def balanced_sample(classes: np.ndarray, size: int) -> np.ndarray:
    """The indices of at most `size` rows, thinning common classes before rare ones."""
    order = np.random.default_rng(0).permutation(len(classes))
    if len(classes) > size:
        by_class = order[np.argsort(classes[order], kind="stable")]
        class_starts = np.searchsorted(classes[by_class], classes[by_class])
        rank_in_class = np.arange(len(classes)) - class_starts
        order = by_class[np.argsort(rank_in_class, kind="stable")]
    return np.sort(order[:size])


def enriched_sample(hits: np.ndarray, size: int, least_share: float) -> np.ndarray:
    """The indices of at most `size` rows, in which rare hits get this share if there are enough."""
    size = min(size, len(hits))
    wanted = min(round(size * max(hits.mean(), least_share)), int(hits.sum()))
    sides = ((hits, wanted), (~hits, size - wanted))
    rows = [np.flatnonzero(side)[shuffled_sample(int(side.sum()), count)] for side, count in sides]
    return np.sort(np.concatenate(rows))


def in_stretches(count: int, most: int, stretches: int = 40) -> np.ndarray:
    """The indices of at most `most` rows, in runs of neighbours from all over the table."""
    if count <= most:
        return np.arange(count)
    length = most // stretches
    starts = np.linspace(0, count - length, stretches).astype(int)
    return (starts[:, None] + np.arange(length)).ravel()
