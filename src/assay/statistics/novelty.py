"""Marking rows that are unlike the ordinary training rows, whatever the model makes of them."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from assay.storage import stored
from assay.tables.sampling import thinned
from assay.tables.splitting.subsets import Fold
from assay.tables.typing.schema import Column

# The share of ordinary rows that each of the three rules may mark. They overlap.
NEW_LEVEL_SHARE, RANGE_SHARE, RELATION_SHARE = 0.002, 0.002, 0.01
WORST_CELL_WEIGHT = 4
# A value is never far out unless it lies this many times the training range beyond that range.
MIN_EXCESS = 0.25
MAX_RELATED_COLUMNS = 500
MAX_ROWS = 30_000
# A value is wild if it lies this many times the range of the middle 95% beyond that range. Up to
# this share of the rows may be set aside for one, so that they do not widen the limits.
WILD_BEYOND, MAX_WILD_SHARE = 3, 0.02


@stored("Novelty")
@dataclass(frozen=True)
class NoveltyDetector:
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
        for index, (column, known) in enumerate(self.known_levels.items()):
            # The last entry stands for an unseen level, whose code is -1.
            codes = x[:, column]
            new[:, index] = ~known[np.nan_to_num(codes).astype(int)] & ~np.isnan(codes)
        return new

    def excess(self, x: np.ndarray) -> np.ndarray:
        values = x[:, self.numeric]
        beyond = np.fmax(np.fmax(self.low - values, values - self.high), 0)
        return beyond / np.maximum(self.high - self.low, self.spread)

    def distance(self, x: np.ndarray) -> np.ndarray:
        """The Mahalanobis distance, with more weight on the cell that fits the others worst.

        Most faults break one or two relations, which the sum over all columns would drown.
        """
        z = self._standardised(x)
        residuals = z @ self.precision
        worst = self._misfit(residuals).max(axis=1, initial=0)
        return np.einsum("ij,ij->i", residuals, z) + WORST_CELL_WEIGHT * worst

    def _misfit(self, residuals: np.ndarray) -> np.ndarray:
        """Each cell's squared distance from what the others imply, in conditional variances."""
        return residuals**2 / self.precision.diagonal()

    def _standardised(self, x: np.ndarray) -> np.ndarray:
        """With each gap at its conditional mean, given the other cells."""
        z = (x[:, self.numeric] - self.centre) / self.spread
        z = z[:, : len(self.precision)].clip(-1e6, 1e6)
        gaps = np.isnan(z)
        z[gaps] = 0
        incomplete = np.flatnonzero(gaps.any(axis=1))
        if not len(incomplete):
            return z
        # Rows with the same gaps share one solve.
        patterns = pd.Series([row.tobytes() for row in np.packbits(gaps[incomplete], axis=1)])
        for alike in patterns.groupby(patterns).indices.values():
            rows = incomplete[alike]
            absent = np.flatnonzero(gaps[rows[0]])
            among_absent = self.precision[np.ix_(absent, absent)]
            implied = np.linalg.solve(among_absent, -(self.precision[absent] @ z[rows].T))
            z[np.ix_(rows, absent)] = implied.T
        return z

    def blame(self, x: np.ndarray) -> np.ndarray:
        """For rows that are unfamiliar, the cells that make them so."""
        blamed = np.zeros(x.shape, bool)
        blamed[:, self.numeric] = self.excess(x) > self.excess_limit
        blamed[:, self.always_filled] |= self.new_gaps(x)
        blamed[:, list(self.known_levels)] |= self.new_levels(x)
        if len(self.precision) and len(others := np.flatnonzero(~blamed.any(axis=1))):
            misfit = self._misfit(self._standardised(x[others]) @ self.precision)
            blamed[others, self.numeric[misfit.argmax(axis=1)]] = True
        return blamed

    def reason(self, row: np.ndarray, features: list[Column]) -> str:
        x = row[None]

        def cell(index: int) -> str:
            return f"{features[index].name} = {features[index].show(row[index])}"

        if (gaps := self.new_gaps(x)[0]).any():
            return f"{features[self.always_filled[gaps.argmax()]].name} is empty, as never before"
        if (new := self.new_levels(x)[0]).any():
            return f"{features[list(self.known_levels)[new.argmax()]].name} is a new category"
        if (excess := self.excess(x)[0]).max() > self.excess_limit:
            return f"{cell(self.numeric[excess.argmax()])} is far out of range"
        misfit = self._misfit(self._standardised(x) @ self.precision)[0]
        return f"{cell(self.numeric[misfit.argmax()])} does not fit the rest"


def fit_novelty(
    x: np.ndarray, features: list[Column], ordinary: np.ndarray, folds: list[Fold]
) -> tuple[NoveltyDetector, np.ndarray]:
    """The detector, with limits set on held-out rows, and the rows that it marks when held out."""
    categories = [index for index, column in enumerate(features) if column.kind == "category"]
    numeric = np.flatnonzero([column.kind == "number" for column in features])
    ordinary = ordinary & ~_wild_rows(x, numeric, ordinary)
    describe = partial(_describe, x, features, numeric)
    new_levels = np.zeros((len(x), len(categories)), bool)
    excess, distance = np.zeros(len(x)), np.zeros(len(x))
    new_gaps, sets_limits = np.zeros(len(x), bool), np.zeros(len(x), bool)
    for train, valid in folds:
        if ordinary[train].sum() > 1:
            detector = describe(train[ordinary[train]], categories)
            new_levels[valid] = detector.new_levels(x[valid])
            distance[valid] = detector.distance(x[valid])
            excess[valid] = detector.excess(x[valid]).max(axis=1, initial=0)
            new_gaps[valid] = detector.new_gaps(x[valid]).any(axis=1)
            sets_limits[valid] = ordinary[valid]
    if not sets_limits.any():
        return describe(np.flatnonzero(ordinary), watched=[]), sets_limits

    steady = _steady_columns(new_levels[sets_limits])
    detector = replace(
        describe(np.flatnonzero(ordinary), [categories[index] for index in steady]),
        excess_limit=max(MIN_EXCESS, _limit(excess[sets_limits], RANGE_SHARE)),
        distance_limit=_limit(distance[sets_limits], RELATION_SHARE),
    )
    marked = new_levels[:, steady].any(axis=1)
    marked |= (excess > detector.excess_limit) | (distance > detector.distance_limit)
    if new_gaps[sets_limits].mean() > NEW_LEVEL_SHARE:
        # In this table any column may have a gap now and then.
        return replace(detector, always_filled=detector.always_filled[:0]), marked
    return detector, marked | new_gaps


def _wild_rows(x: np.ndarray, numeric: np.ndarray, ordinary: np.ndarray) -> np.ndarray:
    """Column by column, the wildest first, for as long as the allowance lasts."""
    sample = pd.DataFrame(x[thinned(np.flatnonzero(ordinary), MAX_ROWS)][:, numeric])
    sample = sample.where(np.isfinite(sample))
    low, high = sample.quantile([0.025, 0.975]).to_numpy()
    reach = np.where(high > low, WILD_BEYOND * (high - low), np.inf)
    wildness = np.nan_to_num(np.fmax(low - sample.min(), sample.max() - high) / reach)
    wild = np.zeros(len(x), bool)
    for index in np.argsort(-wildness)[: np.count_nonzero(wildness > 1)]:
        values = x[:, numeric[index]]
        more = wild | (values < low[index] - reach[index]) | (values > high[index] + reach[index])
        if more[ordinary].mean() <= MAX_WILD_SHARE:
            wild = more
    return wild


def _steady_columns(new_levels: np.ndarray) -> np.ndarray:
    """The columns in which new levels are rarest, for as long as the allowance lasts."""
    rates = new_levels.mean(axis=0)
    rarest_first = np.argsort(rates)
    allowance = max(NEW_LEVEL_SHARE, 1 / len(new_levels))
    return np.sort(rarest_first[np.cumsum(rates[rarest_first]) <= allowance])


def _limit(values: np.ndarray, share: float) -> float:
    return float(np.quantile(values.clip(max=1e12), 1 - share, method="higher") * (1 + 1e-9))


def _describe(
    x: np.ndarray, features: list[Column], numeric: np.ndarray, rows: np.ndarray, watched: list[int]
) -> NoveltyDetector:
    known_levels = {}
    for index in watched:
        codes = x[rows, index]
        counts = np.bincount(
            codes[codes >= 0].astype(int), minlength=len(features[index].levels) + 1
        )
        known_levels[index] = counts > 0
    values = x[thinned(rows, MAX_ROWS)][:, numeric]
    values[np.isinf(values)] = np.nan
    filled = ~np.isnan(values).all(axis=0)
    numeric, values = numeric[filled], values[:, filled]
    centre, spread = np.nanmean(values, axis=0), np.nanstd(values, axis=0)
    spread = np.where(spread > 1e-9 * np.abs(centre), spread, np.maximum(np.abs(centre), 1))
    z = np.nan_to_num((values - centre) / spread)[:, :MAX_RELATED_COLUMNS]
    # Enough shrinkage to invert, and little enough to keep tight relations tight.
    shrinkage = 1e-6 + min(1, z.shape[1] / len(z)) ** 4
    precision = np.linalg.inv(z.T @ z / len(z) + shrinkage * np.eye(z.shape[1]))
    low, high = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    always_filled = np.flatnonzero(~np.isnan(x)[rows].any(axis=0))
    return NoveltyDetector(
        known_levels, numeric, low, high, centre, spread, precision, always_filled
    )
