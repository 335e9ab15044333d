"""Comparing new rows with the reference that a model carries."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from assay.assessment.drift import p_chart
from assay.assessment.intervals import Bootstrap, Scored
from assay.errors import AssayError, quoted
from assay.model.model import Model
from assay.parameters import Monitoring, Reading
from assay.tables.cells import group_keys
from assay.tables.dates import is_day_first, read_dates
from assay.tables.layout import RawTable
from assay.tables.names import match_headers
from assay.tables.schema import UNSEEN
from assay.tables.units import blocks
from assay.wording import figure, metric_title

# Drift, unfamiliar rows, the chart and the metrics share the allowed chance of a false alarm.
KINDS_OF_ALARM = 4
UNFAMILIAR_RISE = 0.03
MOST_PERIODS, FEWEST_ROWS_IN_A_PERIOD = 60, 20


@dataclass(frozen=True)
class Watch:
    table: str
    rows: int
    drift: pd.DataFrame
    unfamiliar: dict[str, float]
    chart_of: str
    chart: pd.DataFrame
    performance: dict[str, Any] | None
    alarms: list[dict[str, Any]]


def watch(model: Model, table: RawTable, reading: Reading, settings: Monitoring) -> Watch:
    x, reference = model.schema.matrix(table, reading.decimal), model.reference
    if not len(x):
        raise AssayError(f"{table.name} has no rows to monitor. Give a table with rows.")
    risk, scores, marked = settings.false_alarms / KINDS_OF_ALARM, model.scores(x), model.novelty(x)
    order, units, periods = _structure(model, table, reading)

    compared = [d.compare(values, units) for d, values in zip(reference.columns, x.T, strict=True)]
    compared.append(reference.score.compare(model.task.watched(scores), units))
    drift = pd.DataFrame(compared, columns=["stability_index", "p_value"])
    drift.insert(0, "column", [*(column.name for column in model.schema.features), "(score)"])
    drift["empty"] = [*np.isnan(x).mean(axis=0), 0]
    beyond_chance = drift["p_value"] < risk / len(drift)
    drift["alarm"] = beyond_chance & (drift["stability_index"] >= settings.drift_size)
    drift = drift.sort_values("stability_index", ascending=False, ignore_index=True)

    usual = 1 - float(reference.unfamiliar.shares[0])
    chance = reference.unfamiliar.compare(marked.astype(float), units)[1]
    unfamiliar = {"share": float(marked.mean()), "in_training": usual, "p_value": chance}
    binary = model.task.has_threshold
    flags = scores[:, 1] >= model.threshold if binary else marked
    chart = p_chart(flags[order], periods.iloc[order], risk)
    _refuse_unknown_labels(model, table)
    performance = _performance(model, model.schema.targets(table, reading.decimal), scores, units)
    chart_of = "flagged" if binary else "unfamiliar"
    alarms = list(_alarms(drift, unfamiliar, risk, chart_of, chart, performance))
    return Watch(table.name, len(x), drift, unfamiliar, chart_of, chart, performance, alarms)


def _structure(
    model: Model, table: RawTable, reading: Reading
) -> tuple[np.ndarray, np.ndarray, pd.Series]:
    """The rows' order in time, their units, and each row's period or batch."""
    schema, count = model.schema, len(table.cells)
    headers = match_headers(schema.passed_through, table.cells.columns)
    group, time = (headers.get(schema.name_of(role) or "") for role in ("group", "time"))
    order, units, periods = np.arange(count), np.arange(count), None
    most = min(MOST_PERIODS, max(count // FEWEST_ROWS_IN_A_PERIOD, 1))
    if time and schema.with_role("time")[0].kind == "date":
        known = schema.day_first if reading.day_first is None else reading.day_first
        cells = table.cells[time]
        moments = read_dates(cells, is_day_first(cells, time, table.name, known))
        order = np.argsort(moments.to_numpy(), kind="stable")
        spans = (moments.dt.to_period(length) for length in ("h", "D", "W", "M", "Y"))
        span = next((span for span in spans if span.nunique() <= most), None)
        if span is not None and span.nunique() > 2:
            periods = span.dt.start_time.astype("str").fillna("no date")
    if group:
        keys = group_keys(table.cells[group]).fillna("no group")
        units = pd.factorize(keys)[0]
        periods = keys if periods is None and 2 < keys.nunique() <= most else periods
    elif time:
        units[order] = blocks(np.arange(count), np.sqrt(count) / 2)
    if periods is None:
        piece = pd.Series(blocks(units[order], count / most), order).sort_index()
        periods = "from row " + (
            piece.index.to_series().groupby(piece).transform("min") + 1
        ).astype("str")
    return order, units, periods


def _refuse_unknown_labels(model: Model, table: RawTable) -> None:
    target = model.schema.target
    for header in match_headers([target.name], table.cells.columns).values():
        unknown = table.cells[header][target.codes(table.cells[header]) == UNSEEN].unique()
        if model.task.classifies and len(unknown):
            raise AssayError(
                f'"{header}" in {table.name} has {quoted(unknown)}, and the model knows '
                f"{quoted(target.levels)}. Spell them so, or leave those cells empty."
            )


def _performance(
    model: Model, y: np.ndarray, scores: np.ndarray, units: np.ndarray
) -> dict[str, Any] | None:
    labelled = ~np.isnan(y)
    if not labelled.any():
        return None
    y, scored, expected = (
        y[labelled],
        Scored(scores[labelled], model.threshold),
        model.reference.expectation,
    )
    intervals = Bootstrap(model.task, y, units[labelled], scored).intervals()
    return {
        "rows": len(y),
        "metrics": model.task.measure(y, scored.scores, scored.threshold),
        "intervals": intervals,
        "metric": expected.metric,
        "expected": expected.mean,
        "worse": len(np.unique(y)) > 1 and expected.lead_of(intervals[expected.metric]) < 0,
    }


def _alarms(
    drift: pd.DataFrame,
    unfamiliar: dict[str, float],
    risk: float,
    chart_of: str,
    chart: pd.DataFrame,
    performance: dict[str, Any] | None,
) -> Iterator[dict[str, Any]]:
    def alarm(code: str, message: str, *columns: str) -> dict[str, Any]:
        return {"code": code, "columns": list(columns), "message": message}

    for name, index, empty in drift.loc[
        drift["alarm"], ["column", "stability_index", "empty"]
    ].to_numpy():
        size = f"has shifted from the training rows (stability index {index:.2f})."
        size += f" It is empty in {empty:.0%} of the rows." if empty > 0.1 else ""
        if name == "(score)":
            yield alarm("score_drift", f"The score {size} Check the model on labelled rows.")
        else:
            yield alarm("column_drift", f'"{name}" {size} Check its sensor and the process.', name)
    share, usual = unfamiliar["share"], unfamiliar["in_training"]
    if share > max(2 * usual, usual + UNFAMILIAR_RISE) and unfamiliar["p_value"] < risk:
        message = f"{share:.1%} of the rows are unfamiliar, against {usual:.1%} in training."
        yield alarm("unfamiliar_share", f"{message} `assay predict --explain` says why.")
    if len(outside := chart.loc[chart["outside"], "period"]):
        message = f"The share {chart_of} is outside its limits in {', '.join(outside.head(5))}."
        yield alarm("flag_rate", f"{message} Find out what happened there.")
    if performance and performance["worse"]:
        metric = performance["metric"]
        message = (
            f"The {metric_title(metric)} is {figure(performance['metrics'][metric])}, against "
            f"{figure(performance['expected'])} in validation. Retrain on recent rows."
        )
        yield alarm("performance", message)
