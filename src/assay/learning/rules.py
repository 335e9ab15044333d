"""Short rules for where an outcome gathers, by beam search and sequential covering.

A rule's quality is the log likelihood ratio of "another rate inside than outside", less the cost
of naming its conditions among all that were tried (minimum description length).
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import xlogy

from assay.learning.pairs import SYMBOLS, all_pairs, pair_values
from assay.storage import stored
from assay.tables.typing.schema import Column
from assay.text.wording import decimals_for

MAX_CONDITIONS, BEAM = 3, 6
MIN_ROWS, MAX_SHARE = 10, 0.5
MIN_NEW_SHARE = 0.3  # of its rows, or a rule only repeats earlier ones
MIN_LIFT = 2  # the odds inside a rule, as a multiple of those among all rows
CUTS = 48  # at quantiles of all rows, and as many at those of the hits
PAIRED_COLUMNS = 6
ALIKE_SPREADS, STEADY = 3, 0.05
# In nats. A pair and a third condition are harder to read, so they must add more.
CONDITION_COST, PAIR_COST = 8.0, 3.0
THIRD_CONDITION_SHARE = 0.1  # of the quality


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


Rule = list[Condition]


def covers(rule: Rule, x: np.ndarray) -> np.ndarray:
    return np.all([np.ones(len(x), bool), *(condition(x) for condition in rule)], axis=0)


def terms_of(features: list[Column], leading: list[int], x: np.ndarray) -> list[Term]:
    """The leading features, and the pairs of the first numeric ones."""
    numeric = [index for index in leading if not features[index].levels][:PAIRED_COLUMNS]
    terms = [Term(features[index].name, [index]) for index in leading]
    # With the later column first, a difference mostly reads as "after minus before".
    for operation, left, right in all_pairs(np.sort(numeric)[::-1]).tolist():
        if SYMBOLS[operation] != _needless_operation(x[:, [left, right]]):
            name = f"{features[left].name} {SYMBOLS[operation]} {features[right].name}"
            terms.append(Term(name, [left, right], operation))
    return terms


def _needless_operation(pair: np.ndarray) -> str | None:
    narrower, wider = np.sort(np.nanstd(pair, axis=0))
    if not wider <= ALIKE_SPREADS * narrower:
        return "−"  # they are hardly in one unit
    if wider < STEADY * np.abs(np.nanmean(pair, axis=0)).min():
        return "/"  # it says the same as their difference, which is easier to read
    return None


class _Scored(NamedTuple):
    quality: float
    rule: Rule


class RuleSearch:
    def __init__(
        self,
        x: np.ndarray,
        hits: np.ndarray,
        features: list[Column],
        terms: list[Term],
        worth: float,
    ) -> None:
        """`worth` is a row's share of an independent one."""
        self.x, self.hits, self.features, self.worth = x, hits, features, worth
        self.open = np.ones(len(x), bool)  # the rows that no earlier rule covers
        self.cuts = [_Cuts.of(term, term(x), hits, features) for term in terms]

    def rules(self) -> Iterator[Rule]:
        while (best := self._best_rule()) and best.quality > 0:
            covered = covers(best.rule, self.x)
            if self.open[covered].mean() >= MIN_NEW_SHARE:
                yield best.rule
            self.open &= ~covered

    def _best_rule(self) -> _Scored | None:
        beam, best = [_Scored(0, [])], None
        for length in range(1, MAX_CONDITIONS + 1):
            longer = [each for _, rule in beam for each in self._extensions(rule)]
            distinct = {frozenset(map(str, each.rule)): each for each in longer}
            beam = sorted(distinct.values(), key=lambda each: -each.quality)[:BEAM]
            for found in map(self._refined, beam[:2]):
                margin = THIRD_CONDITION_SHARE if length == MAX_CONDITIONS else 0
                is_better = best is None or found.quality > best.quality + margin * abs(
                    best.quality
                )
                if is_better and self._stands_out(found.rule):
                    best = found
        return best

    def _refined(self, scored: _Scored) -> _Scored:
        """The oldest condition was chosen without the others, so it is dropped and chosen again."""
        for _ in scored.rule[1:]:
            scored = max(
                [scored, *self._extensions(scored.rule[1:])], key=lambda each: each.quality
            )
        return scored

    def _extensions(self, rule: Rule) -> Iterator[_Scored]:
        """The rule with each term's best condition added."""
        rows = np.flatnonzero(self.open & covers(rule, self.x))
        hits, totals = self.hits[rows], (self.hits[self.open].sum(), self.open.sum())
        cost = sum(_cost(condition.term) for condition in rule)
        for cuts in self.cuts:
            own_hits, own_rows = cuts.counts(rows, hits)
            ratios = _log_likelihood_ratio(own_hits, own_rows, *totals)
            if len(ratios) and ratios.max() > 0:
                quality = self.worth * ratios.max() - cost - _cost(cuts.term)
                yield _Scored(quality, [*rule, cuts.condition(int(ratios.argmax()), self.features)])

    def _stands_out(self, rule: Rule) -> bool:
        inside, overall = self.hits[self.open & covers(rule, self.x)].mean(), self.hits.mean()
        return bool(inside * (1 - overall) >= MIN_LIFT * overall * (1 - inside))


def _cost(term: Term) -> float:
    return CONDITION_COST if term.operation is None else CONDITION_COST + PAIR_COST


def _log_likelihood_ratio(
    hits: np.ndarray, rows: np.ndarray, all_hits: float, all_rows: float
) -> np.ndarray:
    """0 for a rule that is too small, too large, or has no more than its share of the hits."""

    def log_likelihood(hits: np.ndarray | float, rows: np.ndarray | float) -> np.ndarray:
        return xlogy(hits, hits) + xlogy(rows - hits, rows - hits) - xlogy(rows, rows)

    apart = log_likelihood(hits, rows) + log_likelihood(all_hits - hits, all_rows - rows)
    is_usable = (rows >= MIN_ROWS) & (rows <= MAX_SHARE * all_rows)
    is_usable &= hits * all_rows > rows * all_hits
    return np.where(is_usable, apart - log_likelihood(all_hits, all_rows), 0)


@dataclass(frozen=True)
class _Cuts:
    """The values at which a term can be cut, or its levels, and each row's cell among them."""

    term: Term
    values: np.ndarray
    cells: np.ndarray  # the last is for gaps
    are_levels: bool

    @classmethod
    def of(
        cls, term: Term, values: np.ndarray, hits: np.ndarray, features: list[Column]
    ) -> "_Cuts":
        are_levels = bool(features[term.columns[0]].levels)
        filled = np.isfinite(values)
        cuts = np.unique(values[filled])
        if not are_levels and len(cuts) > 1:
            shares = np.linspace(0, 1, CUTS)
            samples = [each for each in (values[filled], values[filled & hits]) if len(each)]
            quantiles = [np.quantile(each, shares, method="lower") for each in samples]
            # The least of the hits must lie over a cut too.
            below = cuts[(np.searchsorted(cuts, quantiles[-1][0]) - 1).clip(min=0)]
            cuts = np.unique(_rounded(np.concatenate([*quantiles, [below]]), values[filled].std()))
        cells = np.where(filled, np.searchsorted(cuts, values), len(cuts) + 1)
        return cls(term, cuts, cells, are_levels)

    def counts(self, rows: np.ndarray, hits: np.ndarray) -> list[np.ndarray]:
        """The hits and the rows under each level, or each "up to" and then each "over"."""
        cells, counts = self.cells[rows], []
        for counted in (cells[hits], cells):
            by_cell = np.bincount(counted, minlength=len(self.values) + 2)[:-1]  # without the gaps
            up_to = np.cumsum(by_cell)[:-1]  # the last cell lies over every value
            counts.append(
                by_cell[:-1] if self.are_levels else np.append(up_to, by_cell.sum() - up_to)
            )
        return counts

    def condition(self, number: int, features: list[Column]) -> Condition:
        """The one with this number in `counts`."""
        is_over, place = divmod(number, len(self.values))
        condition = Condition(self.term, "over" if is_over else "up to", float(self.values[place]))
        if self.are_levels:
            level = features[self.term.columns[0]].show(condition.value)
            return replace(condition, relation="is", level=level)
        return condition


def _rounded(values: np.ndarray, spread: float) -> np.ndarray:
    """To a tenth of the spread or finer, so that a rule is applied just as it reads."""
    return values.round(decimals_for(spread / 10)) + 0.0  # and no -0
