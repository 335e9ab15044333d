"""Looking back from each row of a log, and never past the start of its run."""

from typing import NamedTuple

import numpy as np


class _Window(NamedTuple):
    """For each row and column, of the readings in the window that ends there."""

    size: np.ndarray
    mean: np.ndarray
    squares: np.ndarray  # the summed squared distances from the mean


class Windows:
    """`values` lie run by run in order of time, and `age` counts the earlier rows of each's run.

    Spans are powers of two, and each window is merged from two of half its span. A running sum
    would be as quick, but its rounding would depend on where the table happens to begin.
    """

    def __init__(self, values: np.ndarray, age: np.ndarray) -> None:
        is_read = np.isfinite(values)
        self.values, self.age = np.where(is_read, values, np.nan), age
        first = _Window(is_read.astype(float), np.where(is_read, values, 0), np.zeros(values.shape))
        self._windows = {1: first}

    def back(self, rows: int | np.ndarray) -> np.ndarray:
        """The indices so many rows earlier, or that of the run's first row."""
        return np.arange(len(self.age)) - np.minimum(rows, self.age)

    def lag(self, rows: int) -> np.ndarray:
        return self.values[self.back(rows)]

    def mean(self, span: int) -> np.ndarray:
        window = self._window(span)
        return np.where(window.size > 0, window.mean, np.nan)

    def spread(self, span: int) -> np.ndarray:
        window = self._window(span)
        return np.sqrt(window.squares / np.where(window.size > 0, window.size, np.nan))

    def trend(self, span: int) -> np.ndarray:
        """The later half of the window against the earlier half."""
        half = self.mean(span // 2)
        return half - half[self.back(span // 2)]

    def _window(self, span: int) -> _Window:
        if span not in self._windows:
            self._windows[span] = self._doubled(self._window(span // 2), span // 2)
        return self._windows[span]

    def _doubled(self, later: _Window, span: int) -> _Window:
        """Chan, Golub and LeVeque's update for the variance of two samples together."""
        exists, indices = (self.age >= span)[:, None], self.back(span)
        earlier = _Window(*(np.where(exists, each[indices], 0) for each in later))
        size = later.size + earlier.size
        share, distance = earlier.size / np.maximum(size, 1), earlier.mean - later.mean
        squares = later.squares + earlier.squares + distance**2 * share * later.size
        return _Window(size, later.mean + distance * share, squares)
