"""Finding the window: a wide box of settings in which the model expects a low loss.

The model is asked once, on real rows with other settings. A small booster averages its answers
into a surface over the settings alone, on which each factor's range is improved in turn.
"""

from dataclasses import dataclass
from typing import NamedTuple

import lightgbm
import numpy as np
from scipy.stats import qmc

from assay.improvement.factors import MIN_ROWS, Box, Factor
from assay.improvement.process import Process
from assay.learning.families.boosting import lightgbm_basics
from assay.tasks import Regression

DESIGN_ROWS, JITTER = 10_000, 0.2
ROUNDS = 80
SURFACE = {
    **lightgbm_basics(Regression([])),
    "learning_rate": 0.1,
    "num_leaves": 16,
    "min_data_in_leaf": 30,
}
POINTS = 64  # over the other factors' ranges, for each cell of the one that is being improved
STARTS, START_WIDTH, SWEEPS = 3, 0.4, 4
MANY_FACTORS = 6  # beyond which each start takes seconds
# A window's merit is its gain times its volume to this power: half the volume must gain 9% more.
WIDTH_POWER = 0.125
# From that are taken so many standard errors of its own rows, since it has to show its gain, and
# this multiple of the share of it in which no part has run.
STANDARD_ERRORS, UNTRIED_PENALTY = 1.0, 1.0


class Profile(NamedTuple):
    """For each cell of one factor, while the others stay within their ranges."""

    gains: np.ndarray  # where parts have run, or NaN if they have nowhere
    untried: np.ndarray  # the share of the settings near which none has
    rows: np.ndarray

    @property
    def sure_gains(self) -> np.ndarray:
        """None counts where no part has run."""
        gains = np.nan_to_num(self.gains)
        return np.minimum(gains, gains * (1 - self.untried))


class Candidate(NamedTuple):
    merit: float
    box: Box


@dataclass(frozen=True)
class Surface:
    """The expected loss at some settings, averaged over the other columns as they really vary."""

    process: Process
    booster: lightgbm.Booster

    @classmethod
    def fit(cls, process: Process) -> "Surface":
        random = np.random.default_rng(0)
        settings = _design(process, random)
        rows = np.resize(random.permutation(len(process.x)), len(settings))
        predictions = process.simulate(process.with_settings(rows, settings))
        categorical = [place for place, each in enumerate(process.factors) if each.column.levels]
        losses = process.goal.loss.expected(predictions)
        today = process.goal.loss.expected(process.held_out)
        # A row's own loss tells what its other columns add. That is only noise here, so it is
        # taken out (a control variate).
        own = today[rows] - today.mean()
        losses = losses - own * (own @ (losses - losses.mean())) / max(own @ own, 1e-300)
        # LightGBM takes tiny gains for none, so they get a scale of their own.
        gains = (today.mean() - losses) / _scale(process)
        data = lightgbm.Dataset(settings, gains, categorical_feature=categorical)
        return cls(process, lightgbm.train(SURFACE, data, ROUNDS))

    def gains(self, settings: np.ndarray) -> np.ndarray:
        """Over today, in standard deviations of the parts' own losses."""
        return np.asarray(self.booster.predict(settings, num_threads=1))

    def profile(self, box: Box, place: int) -> Profile:
        process, factor = self.process, self.process.factors[place]
        shares = qmc.Sobol(len(box), seed=0).random(POINTS).T
        others = [
            each.centres[each.cell_at(chosen, own)]
            for each, chosen, own in zip(process.factors, box, shares, strict=True)
        ]
        settings = np.tile(np.column_stack(others), (len(factor), 1))
        settings[:, place] = np.repeat(factor.centres, POINTS)
        were_tried = process.were_tried(settings).reshape(-1, POINTS)
        gains = np.ma.array(self.gains(settings).reshape(-1, POINTS), mask=~were_tried)

        cells = factor.cells(process.x)
        counted = cells >= 0
        for each, chosen in zip(process.factors, box, strict=True):
            counted &= each is factor or each.holds(chosen, process.x)
        return Profile(
            gains=gains.mean(axis=1).filled(np.nan),
            untried=1 - were_tried.mean(axis=1),
            rows=np.bincount(cells[counted], minlength=len(factor)),
        )


def _scale(process: Process) -> float:
    return float(process.losses.std()) or 1.0


def _design(process: Process, random: np.random.Generator) -> np.ndarray:
    """Half of the settings lie close to real ones, and the others wherever parts have run."""
    near = process.tried[random.integers(len(process.tried), size=DESIGN_ROWS)]
    is_continuous = [factor.is_continuous for factor in process.factors]
    near = near + random.normal(size=near.shape) * JITTER * near.std(axis=0) * is_continuous
    even = process.spread_over(whole_box(process.factors), DESIGN_ROWS, random)
    even = even[process.were_tried(even)][: DESIGN_ROWS // 2]
    return random.permutation(np.vstack([even, near])[:DESIGN_ROWS])


def whole_box(factors: list[Factor]) -> Box:
    return [np.ones(len(factor), bool) for factor in factors]


def best_box(surface: Surface) -> Box:
    starts = [whole_box(surface.process.factors), *_round_the_best_parts(surface)]
    return max((_climb(surface, box) for box in starts), key=lambda each: each.merit).box


def _round_the_best_parts(surface: Surface) -> list[Box]:
    """From the whole box alone, one factor at a time cannot see a gain that takes two."""
    factors, x = surface.process.factors, surface.process.x
    cells = np.column_stack([factor.cells(x) for factor in factors])
    usable = (cells >= 0).all(axis=1)
    gains = surface.gains(x[usable][:, surface.process.positions]) if usable.any() else np.zeros(0)
    cells = cells[usable][np.argsort(-gains)]
    boxes: list[Box] = []
    while len(cells) and len(boxes) < (STARTS if len(factors) <= MANY_FACTORS else 1):
        box = [
            np.abs(np.arange(len(factor)) - cell)
            <= (0 if factor.column.levels else START_WIDTH * len(factor) / 2)
            for factor, cell in zip(factors, cells[0], strict=True)
        ]
        boxes.append(box)
        is_in = np.all([chosen[own] for chosen, own in zip(box, cells.T, strict=True)], axis=0)
        cells = cells[~is_in]
    return boxes


def _climb(surface: Surface, box: Box) -> Candidate:
    best, unchanged = Candidate(-np.inf, box), 0
    for step in range(SWEEPS * len(box)):
        place = step % len(box)
        better = _with_best_range(surface, best.box, place)
        unchanged = unchanged + 1 if np.array_equal(better.box[place], best.box[place]) else 1
        best = better
        if unchanged == len(box):
            break
    return best


def _with_best_range(surface: Surface, box: Box, place: int) -> Candidate:
    factors, profile = surface.process.factors, surface.profile(box, place)
    choices = _choices(factors[place], profile)
    weights = choices * factors[place].widths
    widths, rows = weights.sum(axis=1), choices @ profile.rows
    gains, untried = weights @ profile.sure_gains / widths, weights @ profile.untried / widths
    own_widths = [each.widths[chosen].sum() for each, chosen in zip(factors, box, strict=True)]
    volumes = widths * np.prod(own_widths) / own_widths[place]
    merits = gains * volumes**WIDTH_POWER - UNTRIED_PENALTY * untried * np.abs(gains)
    merits -= STANDARD_ERRORS / np.sqrt(np.maximum(rows, 0.5))
    merits -= np.maximum(MIN_ROWS - rows, 0)
    best = int(merits.argmax())
    return Candidate(float(merits[best]), [*box[:place], choices[best], *box[place + 1 :]])


def _choices(factor: Factor, profile: Profile) -> np.ndarray:
    """Every run of neighbouring cells, or the best level, the two best, and so on."""
    cells = np.arange(len(factor))
    if factor.column.levels:
        return np.argsort(np.argsort(-profile.sure_gains)) <= cells[:, None]
    first, last = np.triu_indices(len(factor))
    return (first[:, None] <= cells) & (cells <= last[:, None])
