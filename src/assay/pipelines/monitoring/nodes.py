from pathlib import Path
from typing import Any

from assay.model.model import Model
from assay.monitoring.comparison import compare_rows
from assay.monitoring.history import PastCheck, trend
from assay.monitoring.result import MonitoringResult
from assay.parameters.versions import RunSettings
from assay.report import monitoring_text, pages
from assay.tables.linking.describing import Parts
from assay.tables.linking.scoring import NewSources


def link_monitored_rows(model: Model, sources: NewSources, run: RunSettings) -> Parts:
    return model.linker_for(run, with_target=True).whole(sources)


def check_new_rows(model: Model, parts: Parts, run: RunSettings) -> MonitoringResult:
    return compare_rows(model, parts, run.starting_from(model.settings).parameters)


def write_monitor_report(
    result: MonitoringResult, earlier: list[PastCheck]
) -> tuple[str, dict[str, Any]]:
    summary = {"summary": monitoring_text.summary(result)}
    return pages.monitor(result, trend(earlier, result)), result.as_json() | summary


def gather_check_files(*paths: Path) -> list[Path]:
    return list(paths)


def record_check(result: MonitoringResult, files: list[Path]) -> tuple[PastCheck, list[Path]]:
    return PastCheck.of(result), files
