"""What a model expects of new rows: their distributions, and how well it will do on them."""

from dataclasses import dataclass

from assay.statistics.bootstrap import Interval
from assay.statistics.drift import Distribution
from assay.storage import stored
from assay.tasks.metrics import direction


@stored("Expectation")
@dataclass(frozen=True)
class ValidationEstimate:
    """What validation predicts for one metric."""

    metric: str
    mean: float
    standard_error: float

    def lead_of(self, interval: Interval) -> int:
        """1 if a result with this interval is clearly better than expected, -1 if clearly worse."""
        low, high = sorted(direction(self.metric) * (end - self.mean) for end in interval)
        margin = 2 * self.standard_error
        if low > margin:
            return 1
        return -1 if high < -margin else 0


@stored("Reference")
@dataclass(frozen=True)
class DriftReference:
    columns: list[Distribution]
    score: Distribution
    unfamiliar: Distribution
    estimate: ValidationEstimate
