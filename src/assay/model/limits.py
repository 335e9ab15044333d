"""The limits that a model is held to, by the gate and then by every check in use."""

import math
from dataclasses import dataclass

from assay.model.track_record import TrackRecord
from assay.parameters.sections import Requirement
from assay.statistics.bootstrap import Estimate
from assay.tasks.metrics import direction
from assay.text.wording import short_figure
from assay.thresholds.choice import OperatingPoint
from assay.thresholds.policy import PROMISES


@dataclass(frozen=True)
class Limit:
    figure: str
    low: float = -math.inf
    high: float = math.inf
    # How far the figure may pass an end, since the model was set to meet it on a sample.
    allowance: float = 0

    def __str__(self) -> str:
        if math.isinf(self.high):
            return f"at least {short_figure(self.low)}"
        if math.isinf(self.low):
            return f"at most {short_figure(self.high)}"
        return f"between {short_figure(self.low)} and {short_figure(self.high)}"

    @classmethod
    def required(cls, figure: str, requirement: Requirement) -> "Limit":
        low = -math.inf if requirement.min is None else requirement.min
        return cls(figure, low, math.inf if requirement.max is None else requirement.max)

    @classmethod
    def promised(cls, point: OperatingPoint | None, record: TrackRecord | None) -> "Limit | None":
        """What the threshold policy promises, if anything."""
        if point and (figure := PROMISES.get(point.policy.kind)):
            (goal,) = point.policy.figures
            return cls(figure, low=goal) if direction(figure) > 0 else cls(figure, high=goal)
        if point and point.policy.kind == "capacity":
            (capacity,) = point.policy.figures
            highest = record.validation["review_share"].high if record else capacity
            return cls("review_share", high=capacity, allowance=max(highest - capacity, 0))
        return None

    def admits(self, value: float) -> bool:
        return self.low <= value <= self.high

    def is_contradicted_by(self, estimate: Estimate) -> bool:
        is_below = estimate.high < self.low - self.allowance
        return is_below or estimate.low > self.high + self.allowance
