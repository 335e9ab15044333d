"""One check of a model on new rows."""

from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, Literal

import pandas as pd

from assay.model.registration import Registration
from assay.monitoring.alarms import Alarm
from assay.monitoring.commitments import Commitment
from assay.monitoring.drift import Shift
from assay.monitoring.performance import Performance
from assay.monitoring.workload import FlagChart, UnfamiliarShare

# With fewer rows, a shift of half a standard deviation would mostly pass unnoticed.
MIN_ROWS = 50

Status = Literal["alarm", "too few rows", "only inspected parts", "no alarm"]


@dataclass(frozen=True)
class MonitoringResult:
    model: Registration
    checked: datetime
    table: str
    target: str
    digest: str  # of the features, so that it stays when the labels come in
    rows: int
    period: str | None  # the first and the last date in the table
    is_excerpt: bool
    drift: pd.DataFrame
    drift_size: float  # the stability index from which a shift matters
    shifts: list[Shift]
    unfamiliar: UnfamiliarShare
    chart: FlagChart
    performance: Performance | None
    commitments: list[Commitment]
    alarms: list[Alarm]
    notes: list[str]

    @property
    def status(self) -> Status:
        if self.alarms:
            return "alarm"
        if self.rows < MIN_ROWS:
            return "too few rows"
        return "only inspected parts" if self.is_excerpt else "no alarm"

    @property
    def unmeasured(self) -> list[Commitment]:
        return [each for each in self.commitments if each.state == "not measurable"]

    @property
    def figures(self) -> dict[str, float]:
        """What is followed from check to check."""
        estimates = self.performance.estimates if self.performance else {}
        figures = {name: each.value for name, each in estimates.items()}
        figures |= {
            each.limit.figure: each.estimate.value for each in self.commitments if each.estimate
        }
        if not self.is_excerpt:
            figures["unfamiliar_share"] = self.unfamiliar.share
            figures[self.chart.figure] = self.chart.share.value
        return figures

    def as_json(self) -> dict[str, Any]:
        return {
            "model_name": self.model.name,
            "model_version": self.model.version,
            "checked": self.checked.isoformat(timespec="seconds"),
            "table": self.table,
            "rows": self.rows,
            "period": self.period,
            "status": self.status,
            "alarms": [asdict(alarm) for alarm in self.alarms],
            "commitments": [each.as_json() for each in self.commitments],
            "performance": self.performance and self.performance.as_json(),
            "drift": self.drift.to_dict("records"),
            "unfamiliar": asdict(self.unfamiliar),
            "chart_of": self.chart.of,
            "chart": self.chart.periods.to_dict("records"),
            "notes": self.notes,
        }
