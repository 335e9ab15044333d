"""The training rows as the learners see them, and what one fit is given and gives back."""

import hashlib
import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Protocol
from weakref import WeakKeyDictionary

import numpy as np

from assay.assessment.tasks import Task, task_of
from assay.learning.workers import was_abandoned
from assay.tables.splits import Part, fold_rows


@dataclass(frozen=True)
class Shape:
    """All that planning may know about a table."""

    rows: int  # that one fold's model learns from
    numbers: int
    categories: int
    width: int  # after one-hot encoding
    classes: int  # 0 for regression
    folds: int
    skewed_target: bool

    @property
    def columns(self) -> int:
        return self.numbers + self.categories

    def narrowed(self, most_numbers: int | None) -> "Shape":
        dropped = max(0, self.numbers - (most_numbers or self.numbers))
        return replace(self, numbers=self.numbers - dropped, width=self.width - dropped)

    @property
    def outputs(self) -> int:
        return self.classes if self.classes > 2 else 1


@dataclass(frozen=True, eq=False)
class Problem:
    task: Task
    x: np.ndarray
    y: np.ndarray
    levels: np.ndarray  # of each column; 0 for a number
    units: np.ndarray
    fold: np.ndarray
    ordered: bool
    # Work that several candidates share within one fold.
    shared: dict[object, np.ndarray] = field(default_factory=dict)

    @classmethod
    def of(cls, train: Part) -> "Problem":
        """The same object for the same rows, so that all stages share its digest and its work."""
        if train not in _PROBLEMS:
            schema, x, y = train.table.schema, train.table.x, train.table.y
            levels = np.array([len(column.levels) for column in schema.features])
            rows = (x, y, levels, train.units, train.fold, train.ordered)
            _PROBLEMS[train] = cls(task_of(schema), *rows)
        return _PROBLEMS[train]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Problem) and other.digest == self.digest

    @cached_property
    def folds(self) -> list[tuple[np.ndarray, np.ndarray]]:
        return fold_rows(self.fold, self.ordered)

    @cached_property
    def validated(self) -> np.ndarray:
        """The rows that have out-of-fold scores, in the order of those scores."""
        return np.concatenate([valid for _, valid in self.folds])

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256(repr((self.task, self.x.shape, self.ordered)).encode())
        for array in (self.x, self.y, self.levels, self.units, self.fold):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()

    @cached_property
    def shape(self) -> Shape:
        categories = int(np.count_nonzero(self.levels))
        centred = self.y - self.y.mean()
        skewed = self.y.min() > 0 and np.mean(centred**3) > np.mean(centred**2) ** 1.5
        return Shape(
            rows=int(np.mean([len(learned) for learned, _ in self.folds])),
            numbers=len(self.levels) - categories,
            categories=categories,
            width=int(self.levels.clip(1, 24).sum()),
            classes=len(self.task.labels),
            folds=len(self.folds),
            skewed_target=bool(skewed) and not self.task.classifies,
        )


_PROBLEMS: WeakKeyDictionary[Part, Problem] = WeakKeyDictionary()


class Scorer(Protocol):
    def __call__(self, x: np.ndarray) -> np.ndarray:
        """One row of logits, probabilities or estimates for each encoded row."""


@dataclass(frozen=True)
class Lesson:
    """Encoded rows to learn from. Classes are numbered from 0, and a numeric target is standard."""

    x: np.ndarray
    y: np.ndarray
    classes: int  # 0 for regression
    weights: np.ndarray | None
    categorical: list[int]
    units: np.ndarray
    seed: int
    # Rows on which to stop early. Without them, train for `rounds`, or the family's default.
    held_x: np.ndarray | None = None
    held_y: np.ndarray | None = None
    rounds: int | None = None
    deadline: float = math.inf

    def out_of_time(self) -> bool:
        return time.time() > self.deadline or was_abandoned()

    def loss(self, raw: np.ndarray, y: np.ndarray) -> float:
        """The log loss of logits, or the squared error of estimates."""
        if not self.classes:
            return float(np.mean((raw[:, 0] - y) ** 2))
        if raw.shape[1] == 1:
            return float(np.mean(np.logaddexp(0, (1 - 2 * y) * raw[:, 0])))
        shifted = raw - raw.max(axis=1, keepdims=True)
        return float(np.mean(np.log(np.exp(shifted).sum(axis=1)) - shifted[np.arange(len(y)), y]))


@dataclass(frozen=True)
class Learned:
    scorer: Scorer
    gives_logits: bool = True
    rounds: int | None = None
    # Round, training loss and validation loss, for the families that train in rounds.
    history: list[list[float]] = field(default_factory=list)


class Stopper:
    """Keeps the loss by round, and says when patience or time has run out."""

    def __init__(self, lesson: Lesson, patience: Callable[[int], float]) -> None:
        self.lesson, self.patience = lesson, patience
        self.history: list[list[float]] = []
        self.best_round, self.best_loss = 0, math.inf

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
        return waited >= self.patience(self.best_round) or self.lesson.out_of_time()
