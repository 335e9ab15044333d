"""What a model's decisions mean for a plant: catches, workload and cost, or bias and coverage."""

from dataclasses import dataclass

import numpy as np

from assay.model.model import Model
from assay.statistics.bootstrap import Predictions
from assay.statistics.conformal import ConformalIntervals
from assay.tasks.metrics import Draws, Weights, ratio
from assay.thresholds.choice import OperatingPoint

# These need no labels.
WORKLOAD = ("share_flagged", "review_share", "unfamiliar_share")


@dataclass(frozen=True)
class PlantFigures:
    """A `Measure` for the bootstrap. Shares are of all parts, and the cost is for one part."""

    point: OperatingPoint | None
    intervals: ConformalIntervals | None

    @classmethod
    def of(cls, model: Model) -> "PlantFigures":
        return cls(model.operating_point, model.intervals)

    def __call__(self, y: np.ndarray, predictions: Predictions, weights: Weights) -> Draws:
        scores, unfamiliar = predictions.scores, predictions.unfamiliar
        assert unfamiliar is not None
        figures = {"unfamiliar_share": weights.mean(unfamiliar)}
        if self.intervals:
            figures["interval_coverage"] = weights.mean(self.intervals.cover(y, scores[:, 0]))
            figures["bias"] = weights.mean(scores[:, 0] - y)
        if self.point:
            flagged = scores[:, 1] >= predictions.threshold
            figures |= _decisions(self.point, y == 1, flagged, flagged | unfamiliar, weights)
        return figures


def _decisions(
    point: OperatingPoint,
    is_bad: np.ndarray,
    is_flagged: np.ndarray,
    is_reviewed: np.ndarray,
    weights: Weights,
) -> Draws:
    """At the plant's defect rate if it was given, and else at the rows' own."""
    own_rate = weights.mean(is_bad)
    rate = np.full_like(own_rate, point.given_rate) if point.given_rate else own_rate

    def of_bad_and_good(marked: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        of_bad = ratio(weights.mean(marked & is_bad), own_rate)
        return of_bad, ratio(weights.mean(marked & ~is_bad), 1 - own_rate)

    recall, false_call_rate = of_bad_and_good(is_flagged)
    bad_reviewed, good_reviewed = of_bad_and_good(is_reviewed)
    caught, false_calls = rate * recall, (1 - rate) * false_call_rate
    figures = {
        "defect_rate": rate,
        "recall": recall,
        "precision": ratio(caught, caught + false_calls),
        # Youden's J: 0 for any way of flagging that ignores the parts.
        "informedness": recall - false_call_rate,
        "share_flagged": caught + false_calls,
        "review_share": rate * bad_reviewed + (1 - rate) * good_reviewed,
    }
    if point.policy.kind == "cost":
        figures["cost"] = point.policy.cost(missed=rate - caught, false_calls=false_calls)
        figures["cost_with_unfamiliar"] = point.policy.cost(
            missed=rate * (1 - bad_reviewed), false_calls=(1 - rate) * good_reviewed
        )
    return figures
