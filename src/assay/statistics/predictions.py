"""All that a model says of some rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class Predictions:
    scores: np.ndarray
    threshold: float
    unfamiliar: np.ndarray | None = None
    # Of a measurement: how far its range reaches, and its chance of being outside the limits.
    half_width: np.ndarray | None = None
    outside: np.ndarray | None = None

    @classmethod
    def joined(cls, pieces: Sequence["Predictions"]) -> "Predictions":
        def join(arrays: list[Any]) -> Any:
            return None if arrays[0] is None else np.concatenate(arrays)

        by_row = ("scores", "unfamiliar", "half_width", "outside")
        arrays = {name: join([getattr(each, name) for each in pieces]) for name in by_row}
        return cls(threshold=pieces[0].threshold, **arrays)

    def take(self, rows: np.ndarray) -> "Predictions":
        optional = (self.unfamiliar, self.half_width, self.outside)
        taken = (None if values is None else values[rows] for values in optional)
        return Predictions(self.scores[rows], self.threshold, *taken)

    def cover(self, y: np.ndarray) -> np.ndarray:
        """Whether each measurement lies inside its range."""
        assert self.half_width is not None, "only a regression has ranges"
        return np.abs(y - self.scores[:, 0]) <= self.half_width

    # The rest is for the tasks that have a threshold.

    @property
    def risk(self) -> np.ndarray:
        """The probability of a defect."""
        return self.scores[:, 1] if self.outside is None else self.outside

    @property
    def flagged(self) -> np.ndarray:
        return self.risk >= self.threshold

    @property
    def reviewed(self) -> np.ndarray:
        return self.flagged if self.unfamiliar is None else self.flagged | self.unfamiliar

    @property
    def of_defects(self) -> "Predictions":
        """As a binary model would give them."""
        return Predictions(binary_scores(self.risk), self.threshold, self.unfamiliar)


def binary_scores(risk: np.ndarray) -> np.ndarray:
    return np.column_stack([1 - risk, risk])
