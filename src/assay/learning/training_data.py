"""The training rows as arrays, with their folds."""

import hashlib
import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from assay.learning.encoding import MAX_ONE_HOT
from assay.learning.shape import Inputs, TableShape
from assay.tables.sampling import balanced_sample
from assay.tables.splitting.subsets import Fold, Subset, fold_rows
from assay.tables.typing.schema import Schema
from assay.tasks.base import Task

LATEST_SHARE = 0.6


@dataclass(frozen=True, eq=False)
class TrainingData:
    task: Task
    x: np.ndarray
    y: np.ndarray
    levels: np.ndarray  # of each column; 0 for a number
    units: np.ndarray
    fold: np.ndarray
    ordered: bool
    # The numeric columns for each choice of `inputs`, where that is not all of them.
    numeric_of: dict[Inputs, np.ndarray] = field(default_factory=dict)
    # Work that several candidates share within one fold.
    shared: dict[object, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, train: Subset) -> "TrainingData":
        """The same object for the same rows, so that all stages share its digest and its work."""
        if train not in _KNOWN:
            schema = train.table.schema
            levels = [len(column.levels) for column in schema.features]
            _KNOWN[train] = cls(
                task=schema.task,
                x=train.table.features.wide,
                y=train.table.y,
                levels=np.pad(levels, (0, len(schema.detail_names))),
                units=train.units,
                fold=train.fold,
                ordered=train.ordered,
                numeric_of=_numeric_columns(schema),
            )
        return _KNOWN[train]

    def with_target(self, task: Task, y: np.ndarray) -> "TrainingData":
        return replace(self, task=task, y=y, shared={})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TrainingData) and other.digest == self.digest

    @cached_property
    def folds(self) -> list[Fold]:
        return fold_rows(self.fold, self.ordered)

    @cached_property
    def validated(self) -> np.ndarray:
        """The rows that have out-of-fold scores, in the order of those scores."""
        return np.concatenate([fold.valid for fold in self.folds])

    @cached_property
    def digest(self) -> str:
        """Stored as the key of a `torchrun` candidate, so the way it is made must not change."""
        digest = hashlib.sha256(repr((self.task, self.x.shape, self.ordered)).encode())
        for array in (self.x, self.y, self.levels, self.units, self.fold):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    @cached_property
    def shape(self) -> TableShape:
        categories = int(np.count_nonzero(self.levels))
        return TableShape(
            task=self.task,
            rows=int(np.mean([len(fold.train) for fold in self.folds])),
            numbers=len(self.levels) - categories,
            categories=categories,
            width=int(self.levels.clip(1, MAX_ONE_HOT).sum()),
            folds=len(self.folds),
            skewed_target=self.task.suits_a_log(self.y),
            numbers_of={inputs: len(columns) for inputs, columns in self.numeric_of.items()},
        )

    def numeric(self, inputs: Inputs) -> np.ndarray:
        return self.numeric_of.get(inputs, np.flatnonzero(self.levels == 0))

    def balanced_sample(self, rows: np.ndarray, size: int) -> np.ndarray:
        """Some of these rows. Rare classes are kept whole: a plain sample might hold no defect."""
        return rows[balanced_sample(self.task.class_numbers(self.y[rows]), size)]


def telling_rows(validated: int, *, ordered: bool) -> slice:
    """The validated rows whose errors speak for the final model.

    Under a time split, the earlier folds' models knew too little.
    """
    return slice(-math.ceil(LATEST_SHARE * validated) if ordered else 0, None)


def _numeric_columns(schema: Schema) -> dict[Inputs, np.ndarray]:
    overview = np.flatnonzero([not column.levels for column in schema.features])
    own = np.flatnonzero([not (c.levels or c.is_from_curves) for c in schema.features])
    is_trace = schema.curves.is_trace if schema.curves else np.zeros(0, bool)
    of_curves = len(schema.features) + np.arange(len(is_trace))
    return {
        "row": np.append(overview, of_curves),
        "overview": overview,
        "trace": np.append(own, of_curves[is_trace]),
    }


_KNOWN: WeakKeyDictionary[Subset, TrainingData] = WeakKeyDictionary()
