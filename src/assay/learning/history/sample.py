"""The part of a log on which history is tried: whole stretches, with the training targets."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from assay.learning.screening import few_outputs
from assay.signals.history import HistoryFeatures, Log, Runs
from assay.tables.sampling import in_stretches
from assay.tables.splitting.subsets import NEVER, Fold, Subset, fold_rows

MAX_OUTPUTS = 3
STRETCHES, MAX_CELLS = 6, 2_000_000
LAST_FOLDS = 3  # under a time split the earlier ones learn from few rows
# A pause is a step of more than so many times one that is long, but still usual.
PAUSE_FACTOR, USUAL_STEP = 3, 0.9
UNLABELLED = NEVER - 1


def longest_step(log: Log) -> float:
    runs = Runs.of(log, np.inf)
    steps = np.diff(log.moments[runs.order], prepend=np.nan)[runs.age > 0]
    steps = steps[steps > 0]
    return float(PAUSE_FACTOR * np.quantile(steps, USUAL_STEP)) if len(steps) else np.inf


@dataclass(frozen=True)
class LogSample:
    """Its rows lie run by run in order of time. Only training rows have a fold and targets."""

    log: Log
    targets: np.ndarray  # standardised, and 0 where there are none
    fold: np.ndarray
    units: np.ndarray
    ordered: bool

    @classmethod
    def of(cls, log: Log, train: Subset, history: HistoryFeatures, most_rows: int) -> Self:
        """`log` has a row for each index of the typed table."""
        at, count = train.table.rows.index.to_numpy(), len(log.units)
        ideal = few_outputs(train.table.schema.task.ideal(train.table.y), MAX_OUTPUTS, seed=0)
        targets, fold = np.zeros((count, ideal.shape[1])), np.full(count, UNLABELLED)
        targets[at] = (ideal - ideal.mean(axis=0)) / np.maximum(ideal.std(axis=0), 1e-300)
        units = np.zeros(count, int)
        fold[at], units[at] = train.fold, train.units

        log, indices = history.distinct(log)
        # Of a row's copies, a training row speaks for all.
        rows = np.argsort(fold != UNLABELLED, kind="stable")
        speaker = np.zeros(len(log.units), int)
        speaker[indices[rows]] = rows
        targets, fold, units = targets[speaker], fold[speaker], units[speaker]

        runs = Runs.of(log, history.longest_step)
        # A row tells nothing unless a training row comes at or after it in its run.
        backwards = pd.Series(fold[runs.order] != UNLABELLED)[::-1]
        is_needed = backwards.groupby(runs.first_rows[::-1]).cummax()[::-1].to_numpy()
        places = np.flatnonzero(is_needed)
        # Where few rows have a result, it takes more of the log to hold enough of them.
        most_of_the_log = min(most_rows * len(places) // len(at), MAX_CELLS // log.values.shape[1])
        places = places[in_stretches(len(places), max(most_rows, most_of_the_log), STRETCHES)]
        rows = runs.order[places]
        starts_anew = (np.diff(places, prepend=-2) != 1) | (runs.age[places] == 0)
        own = Log.of(np.cumsum(starts_anew), np.zeros(len(rows)), log.values[rows])
        return cls(own, targets[rows], fold[rows], units[rows], train.ordered)

    @cached_property
    def labelled(self) -> np.ndarray:
        return np.flatnonzero(self.fold != UNLABELLED)

    @cached_property
    def folds(self) -> list[Fold]:
        rows = self.labelled
        folds = [Fold(rows[a], rows[b]) for a, b in fold_rows(self.fold[rows], self.ordered)]
        return [fold for fold in folds if len(fold.train) > 1 and len(fold.valid)][-LAST_FOLDS:]

    def with_columns(self, indices: np.ndarray) -> "LogSample":
        log = self.log._replace(values=self.log.values[:, indices])
        return LogSample(log, self.targets, self.fold, self.units, self.ordered)
