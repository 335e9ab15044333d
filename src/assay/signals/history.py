"""A row's features from the inputs of earlier rows of its unit."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from assay.signals.windows import Windows
from assay.storage import stored
from assay.text.wording import counted

Kind = Literal["lag", "mean", "spread", "trend", "departure", "since start"]

START_ROWS = 32  # a unit's first rows, whose mean stands for its start
PACE_ROWS = 8
IN_ORDER = 0.8  # a log's direction, from which its ties are taken to be in order too
EARLIER_ROWS, AGE = "earlier rows", "rows since the start"
WORDS: dict[Kind, str] = {
    "lag": "{} earlier",
    "mean": "mean of the last {}",
    "spread": "spread of the last {}",
    "trend": "trend over the last {}",
    "departure": "less the mean of the last {}",
    "since start": "mean of the last {} less that at the start",
}


class Log(NamedTuple):
    """Rows in any order. Those of one moment go by `ties`, and then keep theirs."""

    units: np.ndarray
    moments: np.ndarray  # NaN for a row without a time, which stands alone
    values: np.ndarray
    ties: np.ndarray
    skipped: np.ndarray  # rows of its run just before each row, which the log leaves out

    @classmethod
    def of(cls, units: np.ndarray, moments: np.ndarray, values: np.ndarray) -> "Log":
        """In a file that has its newest row first, the rows of one moment run backwards too."""
        none = np.zeros(len(units), int)
        log = cls(units, moments, values, ties=none, skipped=none)
        return log._replace(ties=-np.arange(len(units))) if log.direction < -IN_ORDER else log

    @property
    def direction(self) -> float:
        """From 1 if each unit's rows go forward in time, to -1 if they go back."""
        steps = np.sign(pd.Series(self.moments).groupby(self.units).diff())
        return float(steps.sum() / steps.abs().sum()) if steps.abs().sum() else 1

    def take(self, indices: np.ndarray) -> "Log":
        return Log(*(each[indices] for each in self))

    def without_copies(self) -> tuple["Log", np.ndarray]:
        """Exports that overlap repeat rows. Also returns each row's index among those left."""
        order = Runs.of(self, np.inf).order
        now, before = self.take(order[1:]), self.take(order[:-1])
        repeats = (now.moments == before.moments) & (now.units == before.units)
        same = (now.values[repeats] == before.values[repeats]) | (
            np.isnan(now.values[repeats]) & np.isnan(before.values[repeats])
        )
        repeats[repeats] = same.all(axis=1)
        is_first = np.append(True, ~repeats)[: len(order)]
        originals = order[is_first][np.cumsum(is_first) - 1][np.argsort(order)]
        kept, indices = np.unique(originals, return_inverse=True)
        return self.take(kept), indices

    def followed_by(self, later: "Log") -> "Log":
        return Log(*map(np.concatenate, zip(self, later, strict=True)))


class Runs(NamedTuple):
    """A run is a unit's rows between two pauses."""

    order: np.ndarray  # of the log's rows: run by run, in order of time
    age: np.ndarray  # in that order: how many earlier rows of the run the log holds
    full_age: np.ndarray  # and with those that it skips

    @classmethod
    def of(cls, log: Log, longest_step: float) -> "Runs":
        units = pd.factorize(log.units)[0]
        order = np.lexsort([log.ties, log.moments, units])
        is_soon = np.diff(log.moments[order], prepend=np.nan) <= longest_step
        goes_on = (np.diff(units[order], prepend=-1) == 0) & (is_soon | (log.skipped[order] > 0))
        places, skipped = np.arange(len(order)), np.cumsum(log.skipped[order])
        first = np.maximum.accumulate(np.where(goes_on, 0, places))
        return cls(order, places - first, places - first + skipped - skipped[first])

    @property
    def first_rows(self) -> np.ndarray:
        """In that order: the log's row with which each one's run begins."""
        return self.order[np.arange(len(self.age)) - self.age]


@stored("HistoryTerm")
@dataclass(frozen=True)
class Term:
    kind: Kind
    span: int
    columns: list[int] | None = None  # by default all that are remembered
    offset: int = 0  # how many rows earlier it is taken

    @property
    def rows_needed(self) -> int:
        """A window includes the row itself."""
        return self.offset + self.span - (self.kind != "lag")

    @property
    def words(self) -> str:
        words = WORDS[self.kind].format(counted(self.span, "row"))
        return f"{words}, {counted(self.offset, 'row')} earlier" if self.offset else words


class HistoryFeature(NamedTuple):
    column: str | None
    name: str


@stored("HistoryFeatures")
@dataclass(frozen=True)
class HistoryFeatures:
    """The first feature counts the earlier rows that a row had, up to all that it could use."""

    unit: str | None
    time: str | None = None
    clock: str | None = None  # the times of day, where they stand beside the dates
    longest_step: float = np.inf  # a longer pause starts a new run
    columns: list[str] = field(default_factory=list)
    terms: list[Term] = field(default_factory=list)
    # Where the time counts from each unit's start: the latest at which a whole run begins.
    latest_start: float = np.inf
    # Rows that come at another pace are not the history that the model has learned.
    usual_paces: list[float] = field(default_factory=lambda: [0, np.inf])
    fewest_rows: int = 1  # with fewer earlier ones, a row is unfamiliar
    pays: bool = True  # whether a quick model did better with it than without
    delays: dict[str, int] = field(default_factory=dict)  # in rows, for the report

    @cached_property
    def rows_needed(self) -> int:
        return max((term.rows_needed for term in self.terms), default=0)

    @cached_property
    def uses_the_start(self) -> bool:
        return any(term.kind == "since start" for term in self.terms)

    @cached_property
    def details(self) -> list[HistoryFeature]:
        if not self.terms:
            return []
        counts = [EARLIER_ROWS, AGE] if self.uses_the_start else [EARLIER_ROWS]
        return [HistoryFeature(None, name) for name in counts] + [
            HistoryFeature(self.columns[index], f"{self.columns[index]}, {term.words}")
            for term in self.terms
            for index in term.columns or range(len(self.columns))
        ]

    def distinct(self, log: Log) -> tuple[Log, np.ndarray]:
        """Without a time, equal rows are a steady process and no copies."""
        return log.without_copies() if self.time else (log, np.arange(len(log.units)))

    def paces(self, log: Log, runs: Runs) -> np.ndarray:
        """In the runs' order: the mean step over the latest rows, where there are enough."""
        rows, moments = min(self.rows_needed, PACE_ROWS), log.moments[runs.order]
        return np.where(runs.age >= rows, (moments - np.roll(moments, rows)) / rows, np.nan)

    def __call__(self, log: Log) -> np.ndarray:
        log, indices = self.distinct(log)
        runs = Runs.of(log, self.longest_step)
        features = np.empty((len(runs.order), len(self.details)), np.float32)
        earlier_rows = np.minimum(runs.age, self.rows_needed)
        if self.uses_the_start:
            earlier_rows[log.moments[runs.first_rows] > self.latest_start] = 0
            features[:, 1] = runs.full_age
        paces, (quickest, slowest) = self.paces(log, runs), self.usual_paces
        features[:, 0] = np.where((paces < quickest) | (paces > slowest), 0, earlier_rows)

        # Column by column, which bounds the memory that the windows take.
        owners = np.array([feature.column for feature in self.details])
        for index, name in enumerate(self.columns):
            windows = Windows(log.values[runs.order, index, None], runs.age)
            terms = [term for term in self.terms if term.columns is None or index in term.columns]
            if terms:
                features[:, owners == name] = np.hstack(
                    [_values(each, windows)[windows.back(each.offset)] for each in terms]
                )
        return features[np.argsort(runs.order)[indices]]


def _values(term: Term, windows: Windows) -> np.ndarray:
    match term.kind:
        case "lag":
            return windows.lag(term.span)
        case "mean":
            return windows.mean(term.span)
        case "spread":
            return windows.spread(term.span)
        case "trend":
            return windows.trend(term.span)
        case "departure":
            return windows.values - windows.mean(term.span)
    at_the_start = windows.back(np.maximum(windows.age - (START_ROWS - 1), 0))
    return windows.mean(term.span) - windows.mean(START_ROWS)[at_the_start]
