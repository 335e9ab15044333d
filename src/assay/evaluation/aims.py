"""The figure that each threshold policy makes the most of, on which two models are compared."""

from typing import NamedTuple

from assay.statistics.bootstrap import Interval, clearly_worse
from assay.thresholds.policy import DEFAULT_POLICY


class Aim(NamedTuple):
    """Two thresholds always differ a little, hence the margin."""

    figure: str
    margin: float

    def is_missed(self, ours: float, theirs: float, difference: Interval) -> bool:
        matters = abs(ours - theirs) >= self.margin * abs(theirs)
        return matters and clearly_worse(self.figure, difference)


AIMS = {
    "cost": Aim("cost", 0.05),
    "recall": Aim("review_share", 0.1),
    "escapes": Aim("review_share", 0.1),
    "precision": Aim("recall", 0.05),
    "capacity": Aim("recall", 0.05),
    DEFAULT_POLICY: Aim("f1", 0.05),
    "fixed": Aim("f1", 0.05),
}
