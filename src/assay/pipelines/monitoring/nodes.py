from collections.abc import Iterator
from typing import Any

from assay.model.model import Model
from assay.monitoring.comparison import MonitoringResult, compare_rows
from assay.parameters.versions import RunSettings
from assay.report import pages
from assay.tables.formats.reading import TableFile, read_table


def compare_with_training(
    model: Model, files: Iterator[TableFile], run: RunSettings
) -> MonitoringResult:
    settings = run.starting_from(model.settings).parameters
    (table,) = (
        read_table(file.stream, file.name, settings.reading, model.schema.input_names)
        for file in files
    )
    return compare_rows(model, table, settings.reading, settings.monitoring)


def write_monitor_report(result: MonitoringResult) -> tuple[str, dict[str, Any]]:
    return pages.monitor(result), result.as_json()
