"""What a split gives: the split table, and the training and test rows with their folds."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from assay.storage import stored
from assay.tables.findings import Finding
from assay.tables.typing.roles import moments_of
from assay.tables.typing.typed_table import TypedTable

NEVER = -1  # the fold of a row that validates no model
NO_LABEL = "no label"  # a reason for leaving a row out


class Fold(NamedTuple):
    """The rows that a fold's model learns from, and the rows that validate it."""

    train: np.ndarray
    valid: np.ndarray


@stored("Part")
@dataclass(frozen=True, eq=False)
class Subset:
    """The training rows or the test rows, with each row's unit and fold."""

    table: TypedTable
    units: np.ndarray
    fold: np.ndarray
    ordered: bool

    @cached_property
    def folds(self) -> list[Fold]:
        return fold_rows(self.fold, self.ordered)

    @cached_property
    def earliest_first(self) -> np.ndarray:
        """The rows' indices by time, or else as they stand in the file."""
        rows, time = self.table.rows, self.table.schema.time
        if self.ordered and time:
            return np.argsort(moments_of(rows[time]), kind="stable")
        # Under a time split the units are periods, and are numbered in order.
        return np.lexsort([rows.index, self.units * self.ordered])

    def take(self, indices: np.ndarray) -> "Subset":
        return Subset(
            self.table.take(indices), self.units[indices], self.fold[indices], self.ordered
        )


def fold_rows(fold: np.ndarray, ordered: bool) -> list[Fold]:
    folds = []
    for number in range(fold.max() + 1):
        is_learned_from = fold < number if ordered else fold != number
        folds.append(Fold(np.flatnonzero(is_learned_from), np.flatnonzero(fold == number)))
    return folds


@stored("Split")
@dataclass(frozen=True)
class Split:
    table: pd.DataFrame  # row, part, reason, fold
    method: str
    findings: list[Finding]
    scope: str = ""  # what the test rows stand for
