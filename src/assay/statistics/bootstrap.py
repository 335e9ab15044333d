"""95% intervals for any metric, from a Bayesian bootstrap over units.

A plain bootstrap is far too sure of itself with ten defects or no misses. So one end of each
interval is drawn with the worst plausible row added, and the other with the best. For a simple
proportion of independent rows that gives exactly the Clopper-Pearson interval.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betaincinv, ndtri, stdtrit

from assay.statistics.predictions import Predictions
from assay.storage import stored
from assay.tables.splitting.units import blocks, independent_share
from assay.tasks.base import ExtraRows, Task
from assay.tasks.metrics import BOUNDS, COUNTS, Draws, Weights, direction
from assay.text.wording import figure, span

DRAWS = 1000
LOWER_TAIL, UPPER_TAIL = 0.025, 0.975
MAX_EXTRA_ROWS = 2
MAX_UNITS = 400
MIN_UNITS = 4

Interval = list[float]


@stored("Estimate")
@dataclass(frozen=True)
class Estimate:
    """A figure with its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{figure(self.value)} ({span(self.interval)})"

    @property
    def interval(self) -> Interval:
        return [self.low, self.high]

    def times(self, factor: float) -> "Estimate":
        return Estimate(factor * self.value, factor * self.low, factor * self.high)


# From the targets and a model's predictions to some figures, under each set of weights.
Measure = Callable[[Task, np.ndarray, Predictions, Weights], Draws]


class _Aspect(NamedTuple):
    """One way of judging the rows: by their targets, or by which of them are defects."""

    task: Task
    y: np.ndarray
    predictions: Predictions


def task_metrics(task: Task, y: np.ndarray, predictions: Predictions, weights: Weights) -> Draws:
    return task.draws(y, predictions.scores, predictions.threshold, weights)


class Bootstrap:
    """The draws for one model on some rows. Others are measured under the same weights.

    It measures the task's metrics, unless it is given another `measure`.
    """

    def __init__(
        self,
        task: Task,
        y: np.ndarray,
        units: np.ndarray,
        model: Predictions,
        *,
        measure: Measure = task_metrics,
        stands_for: np.ndarray | None = None,
    ) -> None:
        self.task, self.y, self.model, self.measure = task, y, model, measure
        self.stands_for = np.ones(len(y)) if stands_for is None else stands_for
        random = np.random.default_rng(0)
        unit = pd.factorize(units)[0]
        if unit.max() + 1 < MIN_UNITS:
            unit = blocks(np.arange(len(y)), size=len(y) / MIN_UNITS)
        # Pooling independent units leaves the variance of their sum as it is.
        self.unit = random.permutation(unit.max() + 1)[unit] % MAX_UNITS
        count = self.unit.max() + 1
        # With few units the spread is itself uncertain, as in Student's t.
        t_over_normal = stdtrit(count - 1, UPPER_TAIL) / ndtri(UPPER_TAIL)
        self.widening = t_over_normal * np.sqrt((count + 1) / (count - 1))
        self.draws = random.exponential(size=(DRAWS, count + MAX_EXTRA_ROWS))
        self._drawn: dict[Predictions, list[Draws]] = {}

    def intervals(self, other: Predictions | None = None) -> dict[str, Interval]:
        """For the model's metrics, or for the other model's."""
        predictions = other or self.model
        ends = self._ends(self._sides(predictions), self.values(predictions))
        return {name: both.clip(*BOUNDS.get(name, (0, 1))).tolist() for name, both in ends.items()}

    def differences(self, other: Predictions, *, crossed: bool = False) -> dict[str, Interval]:
        """Intervals for the model's metric minus the other model's.

        Two models may decide only a few rows differently. `crossed` sets each one's worst rows
        against the other's best, so that it takes as many such rows as McNemar's exact test does.
        """
        theirs = self._sides(other)[::-1] if crossed else self._sides(other)
        sides = list(map(_minus, self._sides(self.model), theirs))
        ends = self._ends(sides, _minus(self.values(self.model), self.values(other)))
        return {name: both.tolist() for name, both in ends.items()}

    def estimates(self, other: Predictions | None = None) -> dict[str, Estimate]:
        values = self.values(other)
        return {name: Estimate(values[name], *ends) for name, ends in self.intervals(other).items()}

    def values(self, other: Predictions | None = None) -> dict[str, float]:
        drawn: Draws = {}
        for aspect in self._aspects(other or self.model):
            drawn |= self.measure(*aspect, Weights.equal(self.stands_for))
        return {name: float(values[0]) for name, values in drawn.items()}

    def _aspects(self, predictions: Predictions) -> list[_Aspect]:
        aspects = [_Aspect(self.task.aspects[0], self.y, predictions)]
        if predictions.outside is not None:
            defects = self.task.defects(self.y)
            aspects.append(_Aspect(self.task.aspects[1], defects, predictions.of_defects))
        return aspects

    def _sides(self, predictions: Predictions) -> list[Draws]:
        """The draws with the worst plausible rows added, and with the best."""
        if predictions not in self._drawn:
            with_worst: Draws = {}
            with_best: Draws = {}
            models = self._aspects(self.model)
            for own, aspect in zip(models, self._aspects(predictions), strict=False):
                worst, best = own.task.extremes(own.y, own.predictions.scores)
                draw = partial(self._draw, aspect, own, is_model=predictions is self.model)
                with_worst |= draw(worst, is_worst=True)
                with_best |= draw(best, is_worst=False)
            self._drawn[predictions] = [with_worst, with_best]
        return self._drawn[predictions]

    def _draw(
        self, aspect: _Aspect, model: _Aspect, extra: ExtraRows, *, is_model: bool, is_worst: bool
    ) -> Draws:
        task, y, predictions = aspect
        count = len(y)
        extended = predictions.take(np.concatenate([np.arange(count), extra.rows]))
        if is_model:
            made_up = extended.scores[count:]
            made_up[:] = task.across_threshold(made_up, predictions.threshold)
            if extended.unfamiliar is not None:
                # Only the last, so that a made-up miss still escapes review.
                extended.unfamiliar[count:] = False
                extended.unfamiliar[-1] = is_worst
        units = np.concatenate([self.unit, self.unit.max() + 1 + np.arange(len(extra.rows))])
        stands_for = np.concatenate([self.stands_for, self._heaviest_alike(model)[extra.rows]])
        weights = Weights(units, self.draws, stands_for)
        return self.measure(task, np.concatenate([y, extra.y]), extended, weights)

    def _heaviest_alike(self, model: _Aspect) -> np.ndarray:
        """What a made-up row stands for: a miss in an audit counts for many."""
        if not np.ptp(self.stands_for):
            return self.stands_for
        task, _, predictions = model
        kinds = task.strata(task.decide(predictions.scores, predictions.threshold))
        return pd.Series(self.stands_for).groupby(kinds).transform("max").to_numpy()

    def _ends(self, sides: list[Draws], measured: dict[str, float]) -> dict[str, np.ndarray]:
        intervals = {}
        for name, value in measured.items():
            if name in COUNTS:
                continue
            draws = [side[name] for side in sides]
            below, above = np.quantile(draws, [LOWER_TAIL, UPPER_TAIL], axis=1) - value
            # The measured value always lies inside its interval.
            reach = np.array([below.min(initial=0), above.max(initial=0)])
            intervals[name] = value + self.widening * reach
        return intervals


def _minus(ours: dict[str, Any], theirs: dict[str, Any]) -> dict[str, Any]:
    return {name: ours[name] - theirs[name] for name in ours if name in theirs}


def clearly_better(metric: str, difference: Interval) -> bool:
    return min(direction(metric) * end for end in difference) > 0


def clearly_worse(metric: str, difference: Interval) -> bool:
    return max(direction(metric) * end for end in difference) < 0


def proportion(count: float, rows: float, tail: float = LOWER_TAIL) -> Estimate:
    """Of independent rows, with the Clopper-Pearson interval."""
    low = betaincinv(count, rows - count + 1, tail) if count > 0 else 0
    high = betaincinv(count + 1, rows - count, 1 - tail) if count < rows else 1
    return Estimate(float(count / rows), float(low), float(high))


def clustered_proportion(hits: np.ndarray, units: np.ndarray) -> Estimate:
    """Of rows that count for less as far as those of a unit are alike."""
    rows = len(hits) * independent_share(hits, units)
    return proportion(hits.mean() * rows, rows)
