"""What a model's decisions mean for a plant: catches, workload and cost, or bias and coverage."""

from dataclasses import dataclass

import numpy as np

from assay.statistics.predictions import Predictions
from assay.tasks.base import Task
from assay.tasks.metrics import Draws, Weights, ratio
from assay.thresholds.choice import OperatingPoint

# These need no labels.
WORKLOAD = ("share_flagged", "review_share", "unfamiliar_share")


@dataclass(frozen=True)
class PlantFigures:
    """A `Measure` for the bootstrap. Shares are of all parts, and the cost is for one part."""

    point: OperatingPoint | None

    def __call__(
        self, task: Task, y: np.ndarray, predictions: Predictions, weights: Weights
    ) -> Draws:
        assert predictions.unfamiliar is not None
        figures = {"unfamiliar_share": weights.mean(predictions.unfamiliar)}
        if task.has_intervals:
            figures["interval_coverage"] = weights.mean(predictions.cover(y))
            figures["bias"] = weights.mean(predictions.scores[:, 0] - y)
        if task.has_threshold and self.point:
            flagged, reviewed = predictions.flagged, predictions.reviewed
            figures |= _decisions(self.point, y == 1, flagged, reviewed, weights)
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
    escaped, rightly_skipped = rate * (1 - bad_reviewed), (1 - rate) * (1 - good_reviewed)
    figures = {
        "defect_rate": rate,
        "recall": recall,
        "precision": ratio(caught, caught + false_calls),
        # Youden's J: 0 for any way of flagging that ignores the parts.
        "informedness": recall - false_call_rate,
        "share_flagged": caught + false_calls,
        "review_share": rate * bad_reviewed + (1 - rate) * good_reviewed,
        "outgoing_defect_rate": ratio(escaped, escaped + rightly_skipped),
    }
    if point.policy.kind == "cost":
        figures["cost"] = point.policy.cost(missed=rate - caught, false_calls=false_calls)
        figures["cost_with_unfamiliar"] = point.policy.cost(
            missed=escaped, false_calls=(1 - rate) * good_reviewed
        )
    return figures
