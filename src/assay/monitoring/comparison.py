"""Comparing new rows with the reference and the record that a model carries."""

import hashlib
from datetime import datetime

from assay.model.model import Model
from assay.model.registration import Registration
from assay.monitoring import alarms
from assay.monitoring.commitments import commitments
from assay.monitoring.drift import measure_drift
from assay.monitoring.inspection import find_inspection
from assay.monitoring.performance import measure_performance
from assay.monitoring.result import MonitoringResult
from assay.monitoring.rows import MonitoredRows
from assay.monitoring.workload import flag_chart, unfamiliar_share
from assay.parameters.sections import Parameters
from assay.tables.linking.describing import Parts

# Drift, unfamiliar rows and the chart each get a part of the allowed chance of a false alarm. The
# last part is left for the labels, whose intervals are fixed.
KINDS_OF_ALARM = 4
NO_RECORD = (
    "This version does not know its usual share of flags or its usual cost, so the chart compares "
    "the table with itself. Its successor will."
)


def compare_rows(model: Model, parts: Parts, settings: Parameters) -> MonitoringResult:
    rows = MonitoredRows.of(model, parts, settings.reading)
    risk = settings.monitoring.false_alarms / KINDS_OF_ALARM
    drift, shifts = measure_drift(rows, risk, settings.monitoring.drift_size)
    unfamiliar, chart = unfamiliar_share(rows, risk), flag_chart(rows, risk)
    inspection = find_inspection(rows)
    performance = measure_performance(rows, inspection)

    estimates = performance.estimates if performance else {}
    about_the_rows: list[alarms.Alarm] = []
    if inspection.is_excerpt:
        drift, shifts = drift.iloc[:0], []
    else:
        estimates = estimates | rows.workload
        about_the_rows += alarms.drift_alarms(drift)
        about_the_rows += alarms.unfamiliar_alarms(unfamiliar, drift)
        about_the_rows += alarms.chart_alarms(chart)
    held = commitments(model, settings.evaluation, estimates)
    notes = [*rows.table.notes, *parts.notes, *inspection.notes]
    return MonitoringResult(
        model=model.registration or Registration(model.schema.target.name, None),
        checked=datetime.now().astimezone(),
        table=parts.table.name,
        target=model.schema.target.name,
        digest=hashlib.sha256(rows.x.tobytes()).hexdigest()[:16],
        rows=len(rows.x),
        period=rows.structure.dates,
        is_excerpt=inspection.is_excerpt,
        drift=drift,
        drift_size=settings.monitoring.drift_size,
        shifts=shifts,
        unfamiliar=unfamiliar,
        chart=chart,
        performance=performance,
        commitments=held,
        alarms=[
            *alarms.commitment_alarms(held),
            *alarms.performance_alarms(performance),
            *about_the_rows,
        ],
        notes=[*notes, *([] if model.record else [NO_RECORD])],
    )
