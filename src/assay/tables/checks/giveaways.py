"""States of one column that go with only one outcome: filled, empty, non-zero, or some code."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betaln
from scipy.stats import binom, hypergeom

from assay.tables.typing.gap_codes import is_usual_code
from assay.tables.typing.schema import Column
from assay.tasks.base import Task

MAX_STATES = 30  # a numeric column with more values has only its gaps and its usual value
MAX_CODES = 12  # with more values it is a quantity, and one of them no code
MAX_LEVELS, NEAREST_READINGS = 300, 10
SLOPE, SLOPE_CHANCE = 1.5, 0.01  # times the usual fault rate, and beyond this chance
MIN_UNITS = 3
CHANCE = 1e-4  # for one state of one column
# The share of a state's rows that must have the fault. Whether a record exists at all is seldom
# physics, and records of rework are untidy, so that needs less.
PURITY, PURITY_OF_A_RECORD = 0.95, 0.75
MAX_GOOD_SHARE_OF_A_RECORD = 0.03
# Of the faults. A state with fewer cannot lift a figure. Where every part is of some class, and
# none is the good one, a rare kind of product may well have only one.
MIN_COVER, MIN_COVER_OF_A_CLASS = 0.02, 0.3
USUAL_SHARE = 0.9  # of the good rows, at a column's usual value
# A measurement is cut at a limit, and not in two kinds of product, if no more than this share of
# its range lies empty at the cut.
MAX_GAP_AT_A_CUT = 0.1


class State(NamedTuple):
    words: str
    rows: np.ndarray
    is_record: bool = False


class Outcomes:
    def __init__(self, task: Task, y: np.ndarray, units: np.ndarray, target: str) -> None:
        self.y, self.units, self.target = y, units, target
        self.is_measured = task.ranks(y) is not None
        classes, usual = task.class_numbers(y), task.usual_class(y)
        self.is_good = classes == usual
        self.faults = {
            f'"{label}"': classes == number
            for number, label in enumerate(task.labels)
            if number != usual
        }
        self.least_cover = MIN_COVER
        if len(self.faults) > 1 and self.is_good.mean() < 0.5:
            self.least_cover = MIN_COVER_OF_A_CLASS
        elif len(self.faults) > 1:
            self.faults[f'not "{task.labels[usual]}"'] = ~self.is_good

    def given_away_by(self, column: Column, values: np.ndarray) -> str | None:
        """The claim about the first such state, if the column has one."""
        if self.is_measured and self._are_bins(values):
            return f'Each value of "{column.name}" is one band of "{self.target}"'
        for state in self._states(column, np.where(np.isinf(values), np.nan, values)):
            if MIN_UNITS <= state.rows.sum() <= len(values) - MIN_UNITS:
                outcome = self._measured(state) if self.is_measured else self._labelled(state)
                if outcome:
                    return f'Where "{column.name}" is {state.words}, "{self.target}" is {outcome}'
        return None

    def _are_bins(self, values: np.ndarray) -> bool:
        """Grades cut the target into bands that touch. Sizes of a product lie well apart."""
        bands = pd.Series(self.y).groupby(values).agg(["min", "max", "size"]).sort_values("min")
        if not 2 < len(bands) <= len(self.y) / MIN_UNITS:
            return False
        low, high, sizes = bands.to_numpy().T
        gaps, widths = low[1:] - high[:-1], high - low
        return bool(gaps.min() >= 0 and np.median(gaps) < np.median(widths[sizes > 1]) / 3)

    def _states(self, column: Column, values: np.ndarray) -> Iterator[State]:
        is_gap = np.isnan(values)
        yield State("filled", ~is_gap, is_record=True)
        if codes := column.gap_codes:
            # An unusual code may be a rare setting, which has to be as pure as any other value.
            words = f"empty or {codes[0]:.10g}"
            yield State(words, is_gap, is_record=any(map(is_usual_code, codes)))
        else:
            yield State("empty", is_gap, is_record=True)
        if not self.is_measured and np.mean(values[self.is_good] % 1 > 0) > USUAL_SHARE:
            # As when the faults were added from another system.
            yield State("a whole number", (values % 1 == 0) & (values != 0), is_record=True)
        counts = pd.Series(values[self.is_good]).value_counts()
        if (
            len(counts)
            and counts.iloc[0] >= (0.5 if self.is_measured else USUAL_SHARE) * counts.sum()
        ):
            usual = counts.index[0]
            yield State(f"not {column.show(usual)}", (values != usual) & ~is_gap)
        distinct = np.unique(values[~is_gap])
        if column.kind == "number" and len(distinct) > MAX_STATES:
            # Among many kinds of fault, one may well drive a valve to its stop.
            if self.least_cover == MIN_COVER and not self._approach_zero(values):
                yield State("0", values == 0)
        elif not self.is_measured and (column.kind == "category" or len(distinct) <= MAX_CODES):
            rates = pd.Series(~self.is_good).groupby(values).mean()
            for value in rates.index[rates >= PURITY][:MAX_LEVELS]:
                if not self._ends_a_slope(values, value, rates, is_ordered=column.kind == "number"):
                    yield State(column.show(value), values == value)

    def _approach_zero(self, values: np.ndarray) -> bool:
        """Whether the faults at zero are those of the readings next to it, as when a flow stops."""
        if self.is_measured or not np.any(values == 0):
            return False
        nearest = np.argsort(np.where(values == 0, np.nan, np.abs(values)))[:NEAREST_READINGS]
        return any(
            has_fault[values == 0].mean() >= PURITY
            and has_fault[nearest].mean() > (1 + has_fault.mean()) / 2
            for has_fault in self.faults.values()
        )

    def _ends_a_slope(
        self, values: np.ndarray, value: float, rates: pd.Series, *, is_ordered: bool
    ) -> bool:
        """Whether other values come part of the way, as with a real sensor or poor machines."""
        mixed = rates[rates < PURITY]
        if mixed.empty:
            return False
        if is_ordered:
            nearest = mixed.index[np.abs(mixed.index - value).argmin()]
        else:
            nearest = mixed.idxmax()
        has_fault = ~self.is_good[values == nearest]
        usual_rate = np.mean(~self.is_good[np.isin(values, mixed.index)])
        is_higher = binom.sf(has_fault.sum() - 1, len(has_fault), usual_rate) < SLOPE_CHANCE
        return bool(is_higher and mixed[nearest] > SLOPE * usual_rate)

    def _labelled(self, state: State) -> str | None:
        size = state.rows.sum()
        for words, has_fault in self.faults.items():
            both = np.count_nonzero(state.rows & has_fault)
            purity, cover = both / size, both / max(has_fault.sum(), 1)
            is_pure = purity >= PURITY
            if state.is_record:
                is_rare_if_good = state.rows[~has_fault].mean() <= MAX_GOOD_SHARE_OF_A_RECORD
                is_pure |= purity >= PURITY_OF_A_RECORD and is_rare_if_good
                # Such as a shipping date, which only good parts get, though not all of them.
                is_pure |= state.words == "empty" and cover == 1 and size < 0.6 * len(self.y)
            if (
                is_pure
                and cover >= self.least_cover
                and self._is_beyond_chance(state.rows, has_fault)
            ):
                return f"{words} in {both:,} of {size:,} rows, {cover:.0%} of all that are"
        return None

    def _is_beyond_chance(self, in_state: np.ndarray, has_fault: np.ndarray) -> bool:
        """Fisher's test, with the rows of one unit counted once."""
        cells = np.unique(self.units * 4 + in_state * 2 + has_fault) % 4
        _, fault_only, state_only, both = np.bincount(cells, minlength=4)
        chance = hypergeom.sf(both - 1, len(cells), both + fault_only, both + state_only)
        return bool(both >= MIN_UNITS and chance < CHANCE)

    def _measured(self, state: State) -> str | None:
        """A state that begins at a limit of the target, as a record of rework does."""
        inside, outside = self.y[state.rows], self.y[~state.rows]
        units = [len(np.unique(self.units[rows])) for rows in (state.rows, ~state.rows)]
        for words, sign in (("above", 1), ("below", -1)):
            nearest = (sign * inside).min()
            gap = nearest - (sign * outside).max()
            # Not every part beyond the limit gets the record, but most do.
            beyond = np.count_nonzero(sign * self.y >= nearest)
            is_a_tail = len(inside) >= 0.5 * beyond and beyond <= 0.35 * len(self.y)
            if (gap >= 0 or is_a_tail) and gap <= MAX_GAP_AT_A_CUT * np.ptp(self.y):
                # Of all ways to order the units, the share that parts them cleanly.
                clean = np.exp(betaln(units[0] + 1, units[1] + 1)) * (sum(units) + 1)
                chance = clean if gap >= 0 else (beyond / len(self.y)) ** units[0]
                if chance < CHANCE and (state.is_record or gap >= 0 or state.words == "not 0"):
                    return f"{sign * nearest:.4g} or {words} in all {len(inside):,} rows"
        return None
