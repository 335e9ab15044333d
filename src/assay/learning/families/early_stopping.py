"""Ending a fit that trains in rounds."""

import math

from assay.learning.families.family import FitData, History


class EarlyStopping:
    """Keeps the loss by round, and says when patience or time has run out.

    It waits `patience` rounds after the best one, and `share` of the rounds that the best one
    took: a fit that has improved for long improves slowly.
    """

    def __init__(self, data: FitData, *, patience: float, share: float = 0) -> None:
        self.data, self.patience, self.share = data, patience, share
        self.history: History = []
        self.best_round = 0
        self.best_loss = math.inf

    def record(self, round_: int, training: float, validation: float | None) -> bool:
        """Whether this is the best round so far. Without validation rows, the latest is."""
        if validation is not None:
            self.history.append([round_, training, validation])
            if self.best_round and not validation < self.best_loss:
                return False
            self.best_loss = validation
        self.best_round = round_
        return True

    def should_stop(self, round_: int) -> bool:
        waited = round_ - self.best_round
        return waited >= self.patience + self.share * self.best_round or self.data.out_of_time()
