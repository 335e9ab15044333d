from typing import Any

from assay.model.model import Model
from assay.model.monitoring import Watch, watch
from assay.parameters import Monitoring, Reading
from assay.report import pages
from assay.tables.layout import RawTable


def compare_with_training(
    model: Model, table: RawTable, reading: Reading, settings: Monitoring
) -> Watch:
    return watch(model, table, reading, settings)


def write_monitor_report(found: Watch) -> tuple[str, dict[str, Any]]:
    tables = {"drift": found.drift.to_dict("records"), "chart": found.chart.to_dict("records")}
    return pages.monitor(found), vars(found) | tables
