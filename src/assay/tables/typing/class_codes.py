"""Whether a target of whole numbers names classes, or counts or measures something."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from assay.tables.limits import MAX_CLASSES
from assay.tables.sampling import thinned
from assay.tables.typing.roles import is_whole
from assay.text import hints
from assay.text.names import words

MIN_ROWS_PER_CLASS = 5
# So few values cannot show an order. With more than `USUAL_CLASSES`, codes must prove themselves.
FEW_CLASSES, USUAL_CLASSES = 4, 10
MAX_ROWS, MAX_COLUMNS = 5000, 100
MIN_SEPARATION = 3  # the variance between a column's class means, as a multiple of chance
# How much neighbouring values differ, as a share of what any two do. Five in a line have 0.2.
MAX_ORDERED_ROUGHNESS = 0.6
SAMPLING_NOISE = 3  # standard deviations of a count


def are_class_codes(name: str, values: pd.Series, others: Iterable[pd.Series]) -> bool:
    counts = values.value_counts().sort_index()
    most = min(MAX_CLASSES, counts.sum() / MIN_ROWS_PER_CLASS)
    if not is_whole(values) or len(counts) > most or hints.mentions(name, hints.COUNT_WORDS):
        return False
    is_usual = len(counts) <= USUAL_CLASSES
    if len(counts) <= FEW_CLASSES or (is_usual and set(words(name)[-1:]) & hints.CLASS_WORDS):
        return True
    roughness = _roughness(values, others)
    if roughness is not None:
        return roughness > MAX_ORDERED_ROUGHNESS and (is_usual or not _has_tails(counts))
    return is_usual and not _has_tails(counts)


def _has_tails(counts: pd.Series) -> bool:
    """Whether the values grow rarer and rarer from one peak, as counts and measurements do."""
    heights = np.sqrt(counts.to_numpy())  # whose sampling noise is 0.5, whatever the count
    noise, peak = SAMPLING_NOISE * 0.5, heights.argmax()
    sides = (heights[peak:], heights[peak::-1])
    falls = all(np.all(side - np.minimum.accumulate(side) < noise) for side in sides)
    is_gradual = np.count_nonzero(heights > heights.min() + noise) > 2
    return bool(falls and is_gradual and heights.min() < heights.max() / 3)


def _roughness(values: pd.Series, others: Iterable[pd.Series]) -> float | None:
    """Whether neighbouring values have rows that are alike. None if no column tells them apart."""
    rows = thinned(np.flatnonzero(values.notna()), MAX_ROWS)
    numbers = [column.to_numpy()[rows] for column in others if column.dtype.kind == "f"]
    if not numbers:
        return None
    ranks = pd.DataFrame(np.column_stack(numbers[:MAX_COLUMNS])).rank()
    by_value = ((ranks - ranks.mean()) / ranks.std()).fillna(0).groupby(values.to_numpy()[rows])
    means, sizes = by_value.mean().to_numpy(), by_value.size().to_numpy()[:, None]
    means = means[:, np.sum(sizes * means**2, axis=0) / (len(sizes) - 1) > MIN_SEPARATION]
    if not means.size:
        return None

    def distance(first: np.ndarray, second: np.ndarray) -> float:
        """The mean squared distance of these pairs of values, less what sampling adds."""
        noise = 1 / sizes[first] + 1 / sizes[second]
        return float(
            np.sum(((means[first] - means[second]) ** 2 - noise) / noise) / np.sum(1 / noise)
        )

    steps = np.arange(len(sizes) - 1)
    return distance(steps, steps + 1) / distance(*np.triu_indices(len(sizes), 1))
