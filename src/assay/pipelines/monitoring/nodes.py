from collections.abc import Iterator
from pathlib import Path
from typing import Any

from assay.model.model import Model
from assay.monitoring.comparison import compare_rows
from assay.monitoring.history import PastCheck, trend
from assay.monitoring.result import MonitoringResult
from assay.parameters.versions import RunSettings
from assay.report import monitoring_text, pages
from assay.tables.formats.reading import TableFile, read_table


def check_new_rows(model: Model, files: Iterator[TableFile], run: RunSettings) -> MonitoringResult:
    settings = run.starting_from(model.settings).parameters
    (table,) = (
        read_table(file.stream, file.name, settings.reading, model.schema.input_names)
        for file in files
    )
    return compare_rows(model, table, settings)


def write_monitor_report(
    result: MonitoringResult, earlier: list[PastCheck]
) -> tuple[str, dict[str, Any]]:
    summary = {"summary": monitoring_text.summary(result)}
    return pages.monitor(result, trend(earlier, result)), result.as_json() | summary


def gather_check_files(*paths: Path) -> list[Path]:
    return list(paths)


def record_check(result: MonitoringResult, files: list[Path]) -> tuple[PastCheck, list[Path]]:
    return PastCheck.of(result), files
