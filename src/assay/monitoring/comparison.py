"""Comparing new rows with the reference that a model carries."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd

from assay.errors import AssayError, quoted
from assay.model.model import Model
from assay.monitoring.alarms import (
    SCORE,
    Alarm,
    chart_alarms,
    drift_alarms,
    performance_alarms,
    unfamiliar_alarms,
)
from assay.monitoring.periods import find_structure
from assay.parameters.sections import MonitoringSettings, ReadingSettings
from assay.statistics.bootstrap import Bootstrap, Predictions
from assay.statistics.control_chart import p_chart
from assay.statistics.drift import Distribution
from assay.tables.formats.layout import RawTable
from assay.tables.typing.schema import UNSEEN, Column
from assay.text.names import match_headers

# Drift, unfamiliar rows, the chart and the metrics share the allowed chance of a false alarm.
KINDS_OF_ALARM = 4


@dataclass(frozen=True)
class MonitoringResult:
    table: str
    rows: int
    drift: pd.DataFrame
    unfamiliar: dict[str, float]
    chart_of: str
    chart: pd.DataFrame
    performance: dict[str, Any] | None
    alarms: list[Alarm]
    notes: list[str]  # on how the file was read

    def as_json(self) -> dict[str, Any]:
        tables = {"drift": self.drift.to_dict("records"), "chart": self.chart.to_dict("records")}
        return asdict(self) | tables


def compare_rows(
    model: Model, table: RawTable, reading: ReadingSettings, settings: MonitoringSettings
) -> MonitoringResult:
    task, x = model.task, model.schema.matrix(table, reading.decimal)
    if not len(x):
        raise AssayError(f"{table.name} has no rows to monitor. Give a table with rows.")
    _refuse_unknown_labels(model.schema.target, table)
    risk = settings.false_alarms / KINDS_OF_ALARM
    scores, is_unfamiliar = model.scores(x), model.novelty(x)
    rows = find_structure(model.schema, table, reading)

    drift = _drift(model, x, scores, rows.units, risk, settings.drift_size)
    unfamiliar = _unfamiliar(model.reference.unfamiliar, is_unfamiliar, rows.units)
    flags = task.charted_rows(task.decide(scores, model.threshold), is_unfamiliar)
    chart = p_chart(flags[rows.order], rows.periods.iloc[rows.order], risk)
    performance = _performance(
        model, model.schema.targets(table, reading.decimal), scores, rows.units
    )
    return MonitoringResult(
        table=table.name,
        rows=len(x),
        drift=drift,
        unfamiliar=unfamiliar,
        chart_of=task.charted,
        chart=chart,
        performance=performance,
        alarms=[
            *drift_alarms(drift),
            *unfamiliar_alarms(unfamiliar, risk),
            *chart_alarms(chart, task.charted),
            *performance_alarms(performance),
        ],
        notes=table.notes,
    )


def _refuse_unknown_labels(target: Column, table: RawTable) -> None:
    header = match_headers([target.name], table.cells.columns).get(target.name)
    if header is None or not target.levels:
        return
    labels = table.cells[header]
    if len(unknown := labels[target.codes(labels) == UNSEEN].unique()):
        raise AssayError(
            f'"{header}" in {table.name} has {quoted(unknown)}, and the model knows '
            f"{quoted(target.levels)}. Spell them so, or leave those cells empty."
        )


def _drift(
    model: Model,
    x: np.ndarray,
    scores: np.ndarray,
    units: np.ndarray,
    risk: float,
    least_size: float,
) -> pd.DataFrame:
    """One row for each feature and one for the score, the largest shift first."""
    reference = model.reference
    compared = [
        column.compare(values, units) for column, values in zip(reference.columns, x.T, strict=True)
    ]
    compared.append(reference.score.compare(model.task.monitored_score(scores), units))
    drift = pd.DataFrame(compared)
    drift.insert(0, "column", [*(column.name for column in model.schema.features), SCORE])
    drift["empty"] = [*np.isnan(x).mean(axis=0), 0]
    beyond_chance = drift["p_value"] < risk / len(drift)
    drift["alarm"] = beyond_chance & (drift["stability_index"] >= least_size)
    # A feature that orders the rows moves on as a matter of course.
    drift.loc[drift["column"] == model.schema.clock, "alarm"] = False
    return drift.sort_values("stability_index", ascending=False, ignore_index=True)


def _unfamiliar(
    usual: Distribution, is_unfamiliar: np.ndarray, units: np.ndarray
) -> dict[str, float]:
    return {
        "share": float(is_unfamiliar.mean()),
        "in_training": 1 - float(usual.shares[0]),
        "p_value": usual.compare(is_unfamiliar.astype(float), units).p_value,
    }


def _performance(
    model: Model, y: np.ndarray, scores: np.ndarray, units: np.ndarray
) -> dict[str, Any] | None:
    labelled = ~np.isnan(y)
    if not labelled.any():
        return None
    y, expected = y[labelled], model.reference.estimate
    predictions = Predictions(scores[labelled], model.threshold)
    intervals = Bootstrap(model.task, y, units[labelled], predictions).intervals()
    return {
        "rows": len(y),
        "metrics": model.task.measure(y, predictions.scores, predictions.threshold),
        "intervals": intervals,
        "metric": expected.metric,
        "expected": expected.mean,
        "worse": len(np.unique(y)) > 1 and expected.lead_of(intervals[expected.metric]) < 0,
    }
