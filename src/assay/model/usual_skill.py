"""Telling when a model's scores have stopped following the target.

All sums are about the rows' own means, so a drift of the level alone does not count.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import stats

from assay.model.assembly import OutOfFold
from assay.tables.splitting.units import blocks

KEPT_SHARE = 0.5  # of the usual skill, below which it counts as lost
RISK = 0.001
MIN_UNITS = 6
# A target that hardly varies leaves little to explain. So the error must also have grown, or else
# be both of some size and far above the target's own variance, as when every label is the same.
GROWN, SIZEABLE, FAR_ABOVE = 1.5, 0.3, 3


@dataclass(frozen=True)
class UsualSkill:
    """A model's squared error on its validation rows, and the variance of their target."""

    error: float
    variance: float
    # What a score of 1 is worth in defects, since scores need not be calibrated. Binary tasks only.
    defects_per_score: float | None

    @classmethod
    def of(cls, held: OutOfFold) -> Self:
        table = held.rows.table
        task = table.schema.task
        targets, defects_per_score = task.ideal(table.y), None
        if task.has_threshold and held.outside is None:
            defects_per_score = float(table.y.mean() / max(held.scores[:, 1].mean(), 1e-300))
        return cls(
            error=float(_squares(targets - held.scores).mean()),
            variance=float(_squares(targets).mean()),
            defects_per_score=defects_per_score,
        )

    @property
    def share_explained(self) -> float:
        return max(1 - self.error / max(self.variance, 1e-300), 0)

    def is_lost(self, targets: np.ndarray, scores: np.ndarray, units: np.ndarray) -> bool:
        """`targets` are the scores of a perfect model."""
        errors, spread = _squares(targets - scores), _squares(targets)
        is_flat = errors.mean() > max(SIZEABLE * self.error, FAR_ABOVE * spread.mean())
        if not (errors.mean() > GROWN * self.error or is_flat):
            return False
        return _is_positive(errors - (1 - KEPT_SHARE * self.share_explained) * spread, units)

    def lacks_defects(self, y: np.ndarray, scores: np.ndarray, units: np.ndarray) -> bool:
        """Whether the labels hold far fewer than the scores foretell.

        `is_lost` can overlook that, since rare defects leave little room for squared error.
        """
        if self.defects_per_score is None:
            return False
        return _is_positive(KEPT_SHARE * self.defects_per_score * scores[:, 1] - y, units)


def _is_positive(values: np.ndarray, units: np.ndarray) -> bool:
    """On average, and beyond chance."""
    if len(np.unique(units)) < MIN_UNITS:
        units = blocks(np.arange(len(units)), len(units) / MIN_UNITS)
    by_unit = pd.Series(values).groupby(units).sum()
    return bool(stats.ttest_1samp(by_unit, 0, alternative="greater").pvalue < RISK)


def _squares(values: np.ndarray) -> np.ndarray:
    return np.sum((values - values.mean(axis=0)) ** 2, axis=1)
