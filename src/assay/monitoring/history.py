"""A model's checks, one after another."""

from dataclasses import dataclass
from datetime import datetime
from typing import Self

from assay.monitoring.result import MonitoringResult

MAX_SHOWN = 36


@dataclass(frozen=True)
class PastCheck:
    checked: datetime
    table: str
    digest: str
    version: str
    status: str
    rows: int
    alarms: int
    figures: dict[str, float]

    @classmethod
    def of(cls, result: MonitoringResult) -> Self:
        return cls(
            checked=result.checked,
            table=result.table,
            digest=result.digest,
            version=str(result.model.version or "unknown"),
            status=result.status,
            rows=result.rows,
            alarms=len(result.alarms),
            figures=result.figures,
        )


def trend(earlier: list[PastCheck], result: MonitoringResult) -> list[PastCheck]:
    """Oldest first. A check that was repeated keeps its place, with its latest outcome."""
    checks = [*sorted(earlier, key=lambda check: check.checked), PastCheck.of(result)]
    distinct = {(check.digest, check.version): check for check in checks}
    return list(distinct.values())[-MAX_SHOWN:]
