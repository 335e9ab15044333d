"""A generated line, month by month: stable, then three events in an order that the seed picks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

PARTS, SENSORS = 2000, 6
HISTORY = 3  # months before the first training, which are numbered up to 0
EVENT_MONTHS = (4, 7, 10)
SENSOR_DRIFT, NEW_CAUSE, BAD_LABELS = "sensor drift", "new cause", "bad labels"
DRIFT = 1.2  # standard deviations, reached by the end of the month
LABEL_FAULTS = ("shuffled", "swapped", "a third wrong", "most defects passed")


@dataclass(frozen=True)
class Line:
    seed: int

    @cached_property
    def events(self) -> dict[int, str]:
        order = np.random.default_rng(self.seed).permutation([SENSOR_DRIFT, NEW_CAUSE, BAD_LABELS])
        return dict(zip(EVENT_MONTHS, map(str, order), strict=True))

    @property
    def label_fault(self) -> str:
        return LABEL_FAULTS[self.seed % len(LABEL_FAULTS)]

    def month_of(self, event: str) -> int:
        return next(month for month, each in self.events.items() if each == event)

    def parts(self, month: int, count: int = PARTS, sample: int = 0) -> pd.DataFrame:
        """As the sensors read them, with their true results."""
        physics = np.random.default_rng([self.seed, 1])
        random = np.random.default_rng([self.seed, month + HISTORY, sample])
        x, progress = random.normal(size=(count, SENSORS)), np.linspace(0, 1, count, endpoint=False)
        weights = np.array([1, *physics.uniform(0.4, 0.8, 2), 0, 0, 0])
        if month >= self.month_of(NEW_CAUSE):
            weights[[1, 3]] = 0, 0.9
        signal = x @ weights / np.linalg.norm(weights) + 0.25 * x[:, 0] * x[:, 2]
        quality = signal + physics.uniform(0.25, 0.45) * random.normal(size=count)
        is_bad = quality > physics.uniform(1.3, 1.7)
        x[:, 0] -= DRIFT * np.clip(month + progress - self.month_of(SENSOR_DRIFT), 0, 1)
        start = pd.Timestamp("2026-01-01") + pd.DateOffset(months=month - 1)
        return (
            pd.DataFrame((50 + 5 * x).round(3))
            .add_prefix("sensor_")
            .assign(
                made=(start + pd.to_timedelta(28 * progress, "D")).round("s"),
                result=np.where(is_bad, "fail", "pass"),
            )
        )

    def records(self, month: int) -> pd.DataFrame:
        """The month's parts with the results that were written down."""
        parts = self.parts(month)
        if month != self.month_of(BAD_LABELS):
            return parts
        random, is_bad = np.random.default_rng(self.seed), (parts["result"] == "fail").to_numpy()
        match self.label_fault:
            case "shuffled":
                is_bad = random.permutation(is_bad)
            case "swapped":
                is_bad = ~is_bad
            case "a third wrong":
                is_bad = is_bad ^ (random.random(PARTS) < 1 / 3)
            case _:
                is_bad = is_bad & (random.random(PARTS) < 0.2)
        return parts.assign(result=np.where(is_bad, "fail", "pass"))
