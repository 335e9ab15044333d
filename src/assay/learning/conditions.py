"""The conditions that a rule can be made of, such as "torque × wear over 11,000"."""

from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
import pandas as pd

from assay.learning.pairs import SYMBOLS, pair_values
from assay.storage import stored
from assay.tables.typing.schema import Column
from assay.text.wording import decimals_for

QUANTILES = 48  # of all rows, and as many of the hits
MAX_VALUES = 2 * QUANTILES + 1
PAIRED_COLUMNS = 6
ALIKE_SPREADS, ALIKE_LEVELS = 3, 0.5
STEADY = 0.05  # a spread, as a share of the level


@stored("Term")
@dataclass(frozen=True)
class Term:
    """A feature, or the product, ratio or difference of two."""

    name: str
    columns: list[int]
    operation: int | None = None

    def __call__(self, x: np.ndarray) -> np.ndarray:
        if self.operation is None:
            return x[:, self.columns[0]]
        values = pair_values(x, np.array([[self.operation, *self.columns]]))[:, 0]
        return np.where(np.isfinite(values), values, np.nan)


@stored("Condition")
@dataclass(frozen=True)
class Condition:
    term: Term
    relation: Literal["over", "up to", "is"]
    value: float
    level: str = ""

    def __str__(self) -> str:
        return f"{self.term.name} {self.relation} {self.level or format(self.value, ',.10g')}"

    def __call__(self, x: np.ndarray) -> np.ndarray:
        compare = {"over": np.greater, "up to": np.less_equal, "is": np.equal}[self.relation]
        return compare(self.term(x), self.value)


def terms_of(features: list[Column], leading: list[int], x: np.ndarray) -> list[Term]:
    """The leading features, and the pairs of the first numeric ones."""
    numeric = [index for index in leading if not features[index].levels][:PAIRED_COLUMNS]
    terms = [Term(features[index].name, [index]) for index in leading]
    # With the later column first, a difference mostly reads as "after minus before".
    for left, right in combinations(sorted(numeric, reverse=True), 2):
        sensible = _sensible_operations(x[:, [left, right]])
        for operation, symbol in enumerate(SYMBOLS):
            if symbol in sensible:
                name = f"{features[left].name} {symbol} {features[right].name}"
                terms.append(Term(name, [left, right], operation))
    return terms


def _sensible_operations(pair: np.ndarray) -> str:
    """Products and ratios of quantities with a true zero, and differences within one unit."""
    levels, (narrower, wider) = np.nanmean(pair, axis=0), np.sort(np.nanstd(pair, axis=0))
    are_alike = wider <= ALIKE_SPREADS * narrower and np.ptp(levels) <= max(
        ALIKE_LEVELS * np.abs(levels).max(), 3 * wider
    )
    difference = "−" if are_alike else ""
    if np.nanmin(pair) < 0:
        return difference
    # The ratio of two steady ones says the same as their difference, which is easier to read.
    return f"×{difference}" if are_alike and wider < STEADY * levels.min() else f"×/{difference}"


class ConditionGrid:
    """Every term with the values at which it can be cut, or with its commonest levels."""

    def __init__(
        self, x: np.ndarray, hits: np.ndarray, features: list[Column], terms: list[Term]
    ) -> None:
        self.terms = terms
        self.columns = [features[term.columns[0]] for term in terms]
        self.has_levels = np.array([bool(column.levels) for column in self.columns])
        self.values, cells = [], []
        for term, has_levels in zip(terms, self.has_levels, strict=True):
            own = term(x)
            values = _commonest(own) if has_levels else _cuts(own, hits)
            is_known = np.isin(own, values) if has_levels else np.isfinite(own)
            self.values.append(values)
            # After a cell for each value come one for what is larger still, and one for gaps.
            cells.append(np.where(is_known, np.searchsorted(values, own), MAX_VALUES + 1))
        self.cells = np.column_stack(cells) + (MAX_VALUES + 2) * np.arange(len(terms))

    def counts(self, rows: np.ndarray) -> np.ndarray:
        """For each term, how many of the rows meet each "up to" (or "is"), and then each "over"."""
        by_cell = np.bincount(
            self.cells[rows].ravel(), minlength=len(self.terms) * (MAX_VALUES + 2)
        )
        by_cell = by_cell.reshape(len(self.terms), -1)[:, :-1]
        up_to = by_cell.cumsum(axis=1)[:, :-1]
        over = by_cell.sum(axis=1, keepdims=True) - up_to
        up_to[self.has_levels], over[self.has_levels] = by_cell[self.has_levels, :-1], 0
        exists = np.arange(MAX_VALUES) < np.array([[len(values)] for values in self.values])
        return np.hstack([up_to * exists, over * exists])

    def condition(self, term: int, number: int) -> Condition:
        """The one at this place in `counts`."""
        is_over, place = divmod(number, MAX_VALUES)
        value = float(self.values[term][place])
        if self.has_levels[term]:
            return Condition(self.terms[term], "is", value, self.columns[term].show(value))
        return Condition(self.terms[term], "over" if is_over else "up to", value)


def _commonest(codes: np.ndarray) -> np.ndarray:
    return np.sort(pd.Series(codes).value_counts().index[:MAX_VALUES].to_numpy())


def _cuts(values: np.ndarray, hits: np.ndarray) -> np.ndarray:
    filled, of_hits = (values[np.isfinite(values) & among] for among in (True, hits))
    if not len(of_hits):
        return of_hits
    shares = np.linspace(0, 1, QUANTILES)
    cuts = [np.quantile(each, shares, method="lower") for each in (filled, of_hits)]
    below_every_hit = filled[filled < of_hits.min()].max(initial=filled.min())
    # Round numbers, so that a rule is applied just as it reads. One wild value must not blunt them.
    spread = np.ptp(np.quantile(filled, [0.15, 0.85])) / 2 or filled.std() or 1
    return np.unique(np.append(cuts, below_every_hit).round(decimals_for(spread / 10))) + 0.0
