"""95% intervals for any metric, from a Bayesian bootstrap over units.

A plain bootstrap is far too sure of itself with ten defects or no misses. So one end of each
interval is drawn with the worst plausible row added, and the other with the best. For a simple
proportion of independent rows that gives exactly the Clopper-Pearson interval.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from assay.assessment.metrics import COUNTS, RANGES, Draws, Weights, sign
from assay.assessment.tasks import Task
from assay.tables.units import blocks

DRAWS = 1000
MOST_UNITS = 400
FEWEST_UNITS = 4

Interval = list[float]


@dataclass(frozen=True, eq=False)
class Scored:
    scores: np.ndarray
    threshold: float


class Bootstrap:
    """The draws for one model on some rows. Rivals are measured under the same weights."""

    def __init__(
        self, task: Task, y: np.ndarray, units: np.ndarray, model: Scored, seed: int = 0
    ) -> None:
        self.task, self.y, self.model = task, y, model
        random = np.random.default_rng(seed)
        unit = pd.factorize(units)[0]
        if unit.max() + 1 < FEWEST_UNITS:
            unit = blocks(np.arange(len(y)), len(y) / FEWEST_UNITS)
        # Pooling independent units leaves the variance of their sum as it is.
        self.unit = random.permutation(unit.max() + 1)[unit] % MOST_UNITS
        count = self.unit.max() + 1
        # With few units the spread is itself uncertain, as in Student's t.
        self.widening = (
            stdtrit(count - 1, 0.975) / ndtri(0.975) * np.sqrt((count + 1) / (count - 1))
        )
        self.draws = random.exponential(size=(DRAWS, count + 2))
        self.extras = task.extremes(y, model.scores)
        self._measured: dict[Scored, list[Draws]] = {}

    def intervals(self, rival: Scored | None = None) -> dict[str, Interval]:
        ends = self._ends(self._measure(rival or self.model), self._point(rival or self.model))
        return {name: both.clip(*RANGES.get(name, (0, 1))).tolist() for name, both in ends.items()}

    def differences(self, rival: Scored) -> dict[str, Interval]:
        """Intervals for the model's metric minus the rival's."""
        gaps = [
            {name: ours[name] - theirs[name] for name in ours}
            for ours, theirs in zip(self._measure(self.model), self._measure(rival), strict=True)
        ]
        ours, theirs = self._point(self.model), self._point(rival)
        ends = self._ends(gaps, {name: ours[name] - theirs[name] for name in ours})
        return {name: both.tolist() for name, both in ends.items()}

    def _point(self, scored: Scored) -> dict[str, float]:
        return self.task.measure(self.y, scored.scores, scored.threshold)

    def _measure(self, scored: Scored) -> list[Draws]:
        if scored in self._measured:
            return self._measured[scored]
        measured = self._measured[scored] = []
        for targets, rows in self.extras:
            unit = np.concatenate([self.unit, self.unit.max() + 1 + np.arange(len(rows))])
            y = np.concatenate([self.y, targets])
            extra = scored.scores[rows]
            extra = self.task.reaching(extra, scored.threshold) if scored is self.model else extra
            scores = np.concatenate([scored.scores, extra])
            measured.append(self.task.draws(y, scores, scored.threshold, Weights(unit, self.draws)))
        return measured

    def _ends(self, sides: list[Draws], point: dict[str, float]) -> dict[str, np.ndarray]:
        intervals = {}
        for name in (name for name in point if name not in COUNTS):
            ends = np.quantile([side[name] for side in sides], [0.025, 0.975], axis=1) - point[name]
            reach = np.array([ends[0].min(initial=0), ends[1].max(initial=0)])
            intervals[name] = point[name] + self.widening * reach
        return intervals


def clearly_better(metric: str, difference: Interval) -> bool:
    return min(sign(metric) * end for end in difference) > 0


def clearly_worse(metric: str, difference: Interval) -> bool:
    return max(sign(metric) * end for end in difference) < 0
