"""Short rules for where an outcome gathers, by beam search and sequential covering.

A rule's quality is the log likelihood ratio of "another rate inside than outside", less the cost
of naming its conditions among all that were tried (minimum description length).
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from assay.learning.conditions import Condition, ConditionGrid

MAX_CONDITIONS, BEAM, REFINED = 3, 6, 2
MIN_ROWS, MAX_SHARE = 10, 0.5
MIN_NEW_SHARE = 0.3  # of its rows, or a rule only repeats earlier ones
MIN_LIFT = 2  # the odds inside a rule, as a multiple of those among all rows
CONDITION_COST, PAIR_COST = 8.0, 3.0  # in nats
# A pair and a third condition are harder to read, so they must add this share of the quality.
PAIR_SHARE, THIRD_CONDITION_SHARE = 0.25, 0.1

Rule = list[Condition]


def covers(rule: Rule, x: np.ndarray) -> np.ndarray:
    return np.all([np.ones(len(x), bool), *(condition(x) for condition in rule)], axis=0)


class _Scored(NamedTuple):
    quality: float
    rule: Rule


class RuleSearch:
    def __init__(self, x: np.ndarray, hits: np.ndarray, grid: ConditionGrid, worth: float) -> None:
        """`worth` is a row's share of an independent one."""
        self.x, self.hits, self.grid, self.worth = x, hits, grid, worth
        self.open = np.ones(len(x), bool)  # the rows that no earlier rule covers
        self.is_pair = np.array([term.operation is not None for term in grid.terms])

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
            margin = THIRD_CONDITION_SHARE if length == MAX_CONDITIONS else 0
            for found in map(self._refined, beam[:REFINED]):
                to_beat = best.quality + margin * abs(best.quality) if best else -np.inf
                if found.quality > to_beat and self._stands_out(found.rule):
                    best = found
        return best

    def _refined(self, scored: _Scored) -> _Scored:
        """The oldest condition was chosen without the others, so it is dropped and chosen again."""
        for _ in scored.rule[1:]:
            again = self._extensions(scored.rule[1:])
            scored = max([scored, *again], key=lambda each: each.quality)
        return scored

    def _extensions(self, rule: Rule) -> Iterator[_Scored]:
        """The best ways to add one condition, each on another term."""
        rows = self.open & covers(rule, self.x)
        ratios = _log_likelihood_ratio(
            hits=self.grid.counts(rows & self.hits),
            rows=self.grid.counts(rows),
            all_hits=self.hits[self.open].sum(),
            all_rows=self.open.sum(),
        )
        pairs = self.is_pair + sum(condition.term.operation is not None for condition in rule)
        costs = CONDITION_COST * (len(rule) + 1) + PAIR_COST * pairs
        qualities = (self.worth * ratios.max(axis=1) - costs) / (1 + PAIR_SHARE) ** pairs
        for term in np.argsort(-qualities, kind="stable")[:BEAM]:
            if ratios[term].any():
                added = self.grid.condition(term, int(ratios[term].argmax()))
                yield _Scored(qualities[term], [*rule, added])

    def _stands_out(self, rule: Rule) -> bool:
        inside, overall = self.hits[self.open & covers(rule, self.x)].mean(), self.hits.mean()
        return bool(inside * (1 - overall) >= MIN_LIFT * overall * (1 - inside))


def _log_likelihood_ratio(
    *, hits: np.ndarray, rows: np.ndarray, all_hits: float, all_rows: float
) -> np.ndarray:
    """0 for a rule that is too small, too large, or has no more than its share of the hits."""

    def log_likelihood(hits: np.ndarray | float, rows: np.ndarray | float) -> np.ndarray:
        return xlogy(hits, hits) + xlogy(rows - hits, rows - hits) - xlogy(rows, rows)

    is_usable = (rows >= MIN_ROWS) & (rows <= MAX_SHARE * all_rows)
    is_usable &= hits * all_rows > rows * all_hits
    hits, rows, ratios = hits[is_usable], rows[is_usable], np.zeros(is_usable.shape)
    apart = log_likelihood(hits, rows) + log_likelihood(all_hits - hits, all_rows - rows)
    ratios[is_usable] = apart - log_likelihood(all_hits, all_rows)
    return ratios
