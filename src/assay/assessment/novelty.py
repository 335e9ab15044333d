"""Marking rows that are unlike the ordinary training rows, whatever the model makes of them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from assay.storage import stored
from assay.tables.schema import Column

# The share of ordinary rows that each of the three rules may mark. They overlap.
NEW_LEVEL_SHARE, RANGE_SHARE, RELATION_SHARE = 0.002, 0.002, 0.01
WORST_CELL_WEIGHT = 4
# A value is never far out unless it lies this many times the training range beyond that range.
LEAST_EXCESS = 0.25
MOST_RELATED_COLUMNS = 500
MOST_ROWS = 30_000


@stored
@dataclass(frozen=True)
class Novelty:
    known_levels: dict[int, np.ndarray]
    numeric: np.ndarray
    low: np.ndarray
    high: np.ndarray
    centre: np.ndarray
    spread: np.ndarray
    precision: np.ndarray
    always_filled: np.ndarray
    excess_limit: float = np.inf
    distance_limit: float = np.inf

    def __call__(self, x: np.ndarray) -> np.ndarray:
        far_out = self.excess(x).max(axis=1, initial=0) > self.excess_limit
        never_seen = self.new_levels(x).any(axis=1) | self.new_gaps(x).any(axis=1)
        return never_seen | far_out | (self.distance(x) > self.distance_limit)

    def new_gaps(self, x: np.ndarray) -> np.ndarray:
        return np.isnan(x[:, self.always_filled])

    def new_levels(self, x: np.ndarray) -> np.ndarray:
        new = np.zeros((len(x), len(self.known_levels)), bool)
        for place, (column, known) in enumerate(self.known_levels.items()):
            # The last entry stands for an unseen level, whose code is -1.
            codes = x[:, column]
            new[:, place] = ~known[np.nan_to_num(codes).astype(int)] & ~np.isnan(codes)
        return new

    def excess(self, x: np.ndarray) -> np.ndarray:
        values = x[:, self.numeric]
        beyond = np.fmax(np.fmax(self.low - values, values - self.high), 0)
        return beyond / np.maximum(self.high - self.low, self.spread)

    def distance(self, x: np.ndarray) -> np.ndarray:
        """The Mahalanobis distance, with more weight on the cell that fits the others worst.

        Most faults break one or two relations, which the sum over all columns would drown.
        """
        filled, pull = self._pull(x)
        worst = (pull**2 / self.precision.diagonal()).max(axis=1, initial=0)
        return np.einsum("ij,ij->i", pull, filled) + WORST_CELL_WEIGHT * worst

    def _pull(self, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return (filled := self._completed(x)), filled @ self.precision

    def _completed(self, x: np.ndarray) -> np.ndarray:
        """Standardised values, with each gap at the value that the other cells imply."""
        count = len(self.precision)
        z = ((x[:, self.numeric] - self.centre) / self.spread)[:, :count].clip(-1e6, 1e6)
        gaps = np.isnan(z)
        z[gaps] = 0
        rows = np.flatnonzero(gaps.any(axis=1))
        patterns = pd.Series([row.tobytes() for row in np.packbits(gaps[rows], axis=1)])
        for alike in patterns.groupby(patterns).indices.values() if len(rows) else []:
            absent = np.flatnonzero(gaps[rows[alike[0]]])
            pull = self.precision[absent] @ z[rows[alike]].T
            implied = np.linalg.solve(self.precision[np.ix_(absent, absent)], -pull)
            z[np.ix_(rows[alike], absent)] = implied.T
        return z

    def reason(self, row: np.ndarray, features: list[Column]) -> str:
        x = row[None]
        if (gaps := self.new_gaps(x)[0]).any():
            return f"{features[self.always_filled[gaps.argmax()]].name} is empty, as never before"
        if (new := self.new_levels(x)[0]).any():
            return f"{features[list(self.known_levels)[new.argmax()]].name} is a new category"
        if (excess := self.excess(x)[0]).max() > self.excess_limit:
            place = self.numeric[excess.argmax()]
            return (
                f"{features[place].name} = {features[place].show(row[place])} is far out of range"
            )
        surprise = self._pull(x)[1][0] ** 2 / self.precision.diagonal()
        place = self.numeric[surprise.argmax()]
        return f"{features[place].name} = {features[place].show(row[place])} does not fit the rest"


def fit_novelty(
    x: np.ndarray,
    features: list[Column],
    ordinary: np.ndarray,
    folds: list[tuple[np.ndarray, np.ndarray]],
) -> tuple[Novelty, np.ndarray]:
    """The rule, with limits set on held-out rows, and the rows that it marks when held out."""
    watched = [place for place, column in enumerate(features) if column.kind == "category"]
    new, (excess, distance) = np.zeros((len(x), len(watched)), bool), np.zeros((2, len(x)))
    held_out, gaps = np.zeros((2, len(x)), bool)
    for learned, held in folds:
        if ordinary[learned].sum() > 1:
            rule = _describe(x, learned[ordinary[learned]], features, watched)
            new[held], distance[held] = rule.new_levels(x[held]), rule.distance(x[held])
            excess[held] = rule.excess(x[held]).max(axis=1, initial=0)
            gaps[held] = rule.new_gaps(x[held]).any(axis=1)
            held_out[held] = ordinary[held]
    if not held_out.any():
        return _describe(x, np.flatnonzero(ordinary), features, []), held_out
    # Watch the columns in which new levels are rarest, for as long as the allowance lasts.
    rates = new[held_out].mean(axis=0)
    by_rate = np.argsort(rates)
    steady = np.sort(by_rate[np.cumsum(rates[by_rate]) <= max(NEW_LEVEL_SHARE, 1 / held_out.sum())])
    rule = replace(
        _describe(x, np.flatnonzero(ordinary), features, [watched[place] for place in steady]),
        excess_limit=max(LEAST_EXCESS, _limit(excess[held_out], RANGE_SHARE)),
        distance_limit=_limit(distance[held_out], RELATION_SHARE),
    )
    if gaps[held_out].mean() > NEW_LEVEL_SHARE:
        # In this table any column may have a gap now and then.
        rule, gaps = replace(rule, always_filled=rule.always_filled[:0]), np.zeros_like(gaps)
    far = gaps | (excess > rule.excess_limit) | (distance > rule.distance_limit)
    return rule, new[:, steady].any(axis=1) | far


def _limit(values: np.ndarray, share: float) -> float:
    return float(np.quantile(values.clip(max=1e12), 1 - share, method="higher") * (1 + 1e-9))


def _describe(
    x: np.ndarray, rows: np.ndarray, features: list[Column], watched: list[int]
) -> Novelty:
    known_levels = {}
    for place in watched:
        codes = x[rows, place]
        counts = np.bincount(
            codes[codes >= 0].astype(int), minlength=len(features[place].levels) + 1
        )
        known_levels[place] = counts > 0
    numeric = np.flatnonzero([column.kind == "number" for column in features])
    values = x[rows[:: len(rows) // MOST_ROWS + 1]][:, numeric]
    values[np.isinf(values)] = np.nan
    filled = ~np.isnan(values).all(axis=0)
    numeric, values = numeric[filled], values[:, filled]
    centre, spread = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
    spread = np.where(spread > 1e-9 * np.abs(centre), spread, np.maximum(np.abs(centre), 1))
    z = np.nan_to_num((values - centre) / spread)[:, :MOST_RELATED_COLUMNS]
    # Enough shrinkage to invert, and little enough to keep tight relations tight.
    shrinkage = 1e-6 + min(1, z.shape[1] / len(z)) ** 4
    precision = np.linalg.inv(z.T @ z / len(z) + shrinkage * np.eye(z.shape[1]))
    low, high = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    always_filled = np.flatnonzero(~np.isnan(x)[rows].any(axis=0))
    return Novelty(known_levels, numeric, low, high, centre, spread, precision, always_filled)
