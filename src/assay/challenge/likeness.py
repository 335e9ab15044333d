"""Whether the rows of a group have like outcomes. Only then can a split that parts them flatter."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from assay.tables import patterns
from assay.tables.splitting.units import group_units

# A table has many numbers to try, and few columns of labels.
MIN_Z, MIN_Z_OF_A_NUMBER = 2.3, 3.0
MIN_SHARE, MIN_SHARE_BEYOND_A_LINE = 0.01, 0.03
GROUPS_THAT_A_TERM_FITS = 3  # with fewer for each of its terms, a line learns groups by heart
# A quantity's neighbouring values have like outcomes too. Lot numbers must lose this share of it.
MIN_ROUGH_SHARE, MIN_ROUGH_SHARE_ON_A_GRID = 0.4, 0.55
BLOCK_SHARES = (0.002, 0.02, 0.1)  # of the rows, in the blocks in which an order is looked at
RIDGE_ROWS, MAX_EQUIPMENT = 5, 4
MIN_PARTS, MAX_WITHIN_A_PART = 10, 0.03
BANDS, MIN_ROWS_IN_A_BAND = 40, 5
# By chance, one squared bend in twelve is three times its variance.
SHARP_BEND, MIN_SHARP_BENDS = 3, 13
STEADY_PARTS, STEADY_T = 3, 2.5


class Likeness(NamedTuple):
    correlation: float = 0  # between two rows of one group
    error: float = 1
    share: float = 0  # of the outcomes' variance, in all rows

    def is_beyond(self, z: float) -> bool:
        return self.correlation > z * self.error and self.share >= MIN_SHARE


class Outcomes:
    """The targets as they are, and less what a linear model explains, which can hide a lot."""

    def __init__(self, targets: np.ndarray, x: np.ndarray, equipment: list[np.ndarray]) -> None:
        """What machines and the like explain is taken out, with all that merely goes with them."""
        rest = targets - targets.mean(axis=0)
        strongest = sorted(
            equipment,
            key=lambda codes: (
                _within(rest, codes).var(axis=0).sum() / (len(codes) - len(pd.unique(codes)) + 1)
            ),
        )
        for codes in strongest[:MAX_EQUIPMENT]:
            rest = _within(rest, codes)
        x = (x - x.mean(axis=0)) / np.maximum(x.std(axis=0), 1e-12)
        weights = np.linalg.solve(x.T @ x + RIDGE_ROWS * np.eye(x.shape[1]), x.T @ rest)
        self.views, self.terms = [rest, rest - x @ weights], x.shape[1]

    def in_groups(
        self, groups: np.ndarray, units: np.ndarray, values: np.ndarray | None = None
    ) -> Likeness:
        """The strongest likeness beyond chance, if there is one.

        `values` are given where the groups are those of a number, which may be a quantity.
        """
        views, within = self.views, []
        if values is not None and patterns.fill_their_grid(values):
            # What a line leaves of a real effect can look rough, so the whole effect must.
            views = views[:1]
        if len(pd.unique(units)) <= len(units) / MIN_ROWS_IN_A_BAND:
            # The units' own effects would drown those of groups that cut across them.
            within = [(_within(views[-1], units), np.arange(len(units)))]
        found = [Likeness()]
        for view, independent in [*((view, units) for view in views), *within]:
            view = view / max(np.sqrt(np.sum(view**2) / len(view)), 1e-300)
            alike = likeness(view, groups, independent)
            if alike.is_beyond(MIN_Z) and (values is None or _is_rough(view, values, alike)):
                found.append(alike)
        return max(found, key=lambda each: each.share)

    def beyond_a_line(self, groups: np.ndarray, units: np.ndarray) -> Likeness:
        """For rows that are grouped by their values, as like values give like outcomes anyway."""
        whole, rest = (np.sum(view**2) / len(view) for view in self.views)
        if len(pd.unique(groups)) <= GROUPS_THAT_A_TERM_FITS * self.terms:
            return self.in_groups(groups, units)
        alike = likeness(self.views[1] / max(np.sqrt(rest), 1e-300), groups, units)
        matters = alike.share * rest >= MIN_SHARE_BEYOND_A_LINE * whole or alike.share >= 0.5
        return alike if alike.is_beyond(MIN_Z) and matters else Likeness()

    def along(self, moments: np.ndarray, units: np.ndarray) -> Likeness:
        ranks = pd.Series(moments).rank().to_numpy()
        sizes = [max(4, share * len(ranks)) for share in BLOCK_SHARES]
        blocks = [np.nan_to_num(ranks // size, nan=-1).astype(int) for size in sizes]
        return max((self.in_groups(each, units) for each in blocks), key=lambda each: each.share)

    def wander_along(self, moments: np.ndarray) -> bool:
        """A drift zigzags all along the way. A real effect bends in a few places at most."""
        if len(moments) < BANDS * MIN_ROWS_IN_A_BAND:
            return False
        band = np.ceil(pd.Series(moments).rank(pct=True).to_numpy() * BANDS)
        for view in self.views:
            by_band = pd.DataFrame(view).groupby(band)
            noise = (by_band.var().sum(axis=1) / by_band.size()).to_numpy()
            bends = np.sum(np.diff(by_band.mean().to_numpy(), 2, axis=0) ** 2, axis=1)
            by_chance = noise[:-2] + 4 * noise[1:-1] + noise[2:]
            if np.sum(bends > SHARP_BEND * by_chance) >= MIN_SHARP_BENDS:
                return True
        return False


def likeness(outcomes: np.ndarray, groups: np.ndarray, units: np.ndarray) -> Likeness:
    """From the pairs of rows that share a group but no unit. The outcomes have a variance of 1."""
    groups = group_units(groups, np.arange(len(groups)))
    cell = pd.factorize(groups * (units.max() + 1) + units)[0]
    group_of_cell = np.zeros(cell.max() + 1, int)
    group_of_cell[cell] = groups

    def over_pairs(by_cell: np.ndarray) -> float:
        return float(np.sum(np.bincount(group_of_cell, by_cell) ** 2) - np.sum(by_cell**2)) / 2

    sums = [np.bincount(cell, outcome) for outcome in outcomes.T]
    pairs = over_pairs(np.bincount(cell).astype(float))
    if not pairs:
        return Likeness()
    correlation = sum(map(over_pairs, sums)) / pairs
    # If the units are independent, each pair's product is as likely to have either sign.
    error = np.sqrt(max(sum(over_pairs(each**2) for each in sums), 0)) / pairs
    has_a_mate = np.bincount(group_of_cell)[groups] > 1
    return Likeness(correlation, error, correlation * has_a_mate.mean())


def _within(outcomes: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return outcomes - pd.DataFrame(outcomes).groupby(groups).transform("mean").to_numpy()


def are_parts(groups: np.ndarray, y: np.ndarray, targets: np.ndarray) -> bool:
    """A group whose rows have one outcome is one part, however long it is measured for."""
    outcomes = pd.Series(y).groupby(groups).nunique()
    if not MIN_PARTS <= len(outcomes) <= len(groups) / 2 or np.mean(outcomes == 1) <= 0.5:
        return False
    return bool(
        _within(targets, groups).var(axis=0).sum() <= MAX_WITHIN_A_PART * targets.var(axis=0).sum()
    )


def _is_rough(outcomes: np.ndarray, values: np.ndarray, alike: Likeness) -> bool:
    """Whether the means of neighbouring values differ, beyond chance, nearly as any two do."""
    by_value = pd.DataFrame(outcomes).groupby(values)
    means, sizes = by_value.mean().to_numpy(), by_value.size().to_numpy()
    if len(sizes) < 3:
        return False
    # Where faults are rare, the rows scatter far more at some values than at others.
    scatter = by_value.var().sum(axis=1, skipna=False).fillna(1 - min(alike.correlation, 1))
    noise = scatter.to_numpy() / sizes
    chance, weights = noise[:-1] + noise[1:], 1 / (1 / sizes[:-1] + 1 / sizes[1:])
    rough = np.average(np.sum(np.diff(means, axis=0) ** 2, axis=1) - chance, weights=weights) / 2
    # Neighbouring differences share a mean, which makes their variance 3 and not 2.
    error = np.sqrt(3 * np.sum((weights * chance) ** 2)) / weights.sum() / 2
    least = MIN_ROUGH_SHARE_ON_A_GRID if patterns.fill_their_grid(values) else MIN_ROUGH_SHARE
    return bool(rough > max(least * alike.correlation, MIN_Z_OF_A_NUMBER * error))


def has_steady_trend(values: np.ndarray, targets: np.ndarray) -> bool:
    """Whether the target moves the same way in every part of the range, as it does with wear."""
    known = np.flatnonzero(np.isfinite(values))
    slopes = []
    for part in np.array_split(known[np.argsort(values[known], kind="stable")], STEADY_PARTS):
        x, y = values[part] - values[part].mean(), targets[part] - targets[part].mean(axis=0)
        spread = np.sqrt(np.sum(x**2) * np.mean(y**2, axis=0))
        slopes.append(x @ y / np.maximum(spread, 1e-300))
    return bool(np.any((np.min(slopes, axis=0) > STEADY_T) | (np.max(slopes, axis=0) < -STEADY_T)))
