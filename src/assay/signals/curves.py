"""Many curves of unequal length, held end to end in one array."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from assay.storage import stored

ABSENT = -1  # stands for the curve of a part that has none


@stored("CurveSet")
@dataclass(frozen=True)
class Curves:
    channels: list[str]
    readings: np.ndarray  # float32, shaped (channels, all readings)
    lengths: np.ndarray

    @property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.lengths) - self.lengths

    def take(self, indices: np.ndarray) -> Self:
        """These curves, with one of no readings for each that is ABSENT."""
        if np.array_equal(indices, np.arange(len(self.lengths))):
            return self
        # ABSENT is -1, and so takes the last entry.
        lengths, starts = np.append(self.lengths, 0)[indices], np.append(self.starts, 0)[indices]
        shifts = np.repeat(starts - (np.cumsum(lengths) - lengths), lengths)
        shifts += np.arange(len(shifts))
        return type(self)(self.channels, self.readings[:, shifts], lengths)

    def followed_by(self, later: "Curves") -> "Curves":
        readings = np.concatenate([self.readings, later.readings], axis=1)
        return Curves(self.channels, readings, np.concatenate([self.lengths, later.lengths]))

    def padded(self, channel: int, indices: np.ndarray, width: int) -> np.ndarray:
        """One row for each of these curves, with its last reading repeated to fill the width."""
        last = self.lengths[indices, None] - 1
        places = self.starts[indices, None] + np.minimum(np.arange(width), last)
        rows = self.readings[channel][places].astype(float)
        for row in np.flatnonzero(~np.isfinite(rows).all(axis=1)):
            rows[row] = _bridged(rows[row])
        return rows


def _bridged(values: np.ndarray) -> np.ndarray:
    """With a straight line over each gap, as where one channel is read less often than another."""
    filled = np.flatnonzero(np.isfinite(values))
    if not len(filled):
        return np.full(len(values), np.nan)
    return np.interp(np.arange(len(values)), filled, values[filled])
