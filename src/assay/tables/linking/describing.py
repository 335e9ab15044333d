"""Giving rows the features of their curves and their history, in training and in scoring alike."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from assay.errors import AssayError, quoted
from assay.signals.curve_features import CurveFeatures
from assay.signals.curves import Curves
from assay.signals.history import HistoryFeatures, Log
from assay.tables.formats.layout import RawTable
from assay.tables.linking.keys import find_headers
from assay.tables.typing.cells import group_keys
from assay.tables.typing.features import Features
from assay.tables.typing.moments import read_moments
from assay.tables.typing.schema import FROM_CURVES, Column, Schema
from assay.tables.typing.typed_table import TypedTable
from assay.text.names import match_headers


class Parts(NamedTuple):
    """Rows that hold all that a model reads: their joined cells, their overview, their details."""

    table: RawTable
    details: np.ndarray | None = None
    decimal: str | None = None
    notes: Sequence[str] = ()  # on what went amiss in linking them

    def features(self, schema: Schema) -> Features:
        return Features(schema, schema.matrix(self.table, self.decimal), self.details)

    def with_curves(self, features: CurveFeatures, curves: Curves) -> "Parts":
        if missing := [name for name in features.channels if name not in curves.channels]:
            raise AssayError(f"The curves lack {quoted(missing)}, which the model needs.")
        overview, details = features(curves)
        cells = self.table.cells.drop(columns=features.overview_names, errors="ignore")
        added = pd.DataFrame(overview, cells.index, features.overview_names)
        cells = pd.concat([cells, added], axis=1)
        return self._replace(table=replace(self.table, cells=cells), details=details)

    def with_history(self, details: np.ndarray) -> "Parts":
        both = details if self.details is None else np.hstack([self.details, details])
        return self._replace(details=both)


def with_curve_features(typed: TypedTable, curves: Curves, keep: list[str]) -> TypedTable:
    features = CurveFeatures.plan(curves.channels, curves.lengths[: typed.first_test_row])
    features = replace(features, kept=list(match_headers(curves.channels, keep)))
    parts = Parts(RawTable(typed.rows)).with_curves(features, curves)
    overview = [Column(name, "number", "feature", FROM_CURVES) for name in features.overview_names]
    if taken := typed.rows.columns.intersection(features.overview_names).tolist():
        raise AssayError(
            f"Assay gives the name {quoted(taken)} to a curve's feature. Rename yours."
        )
    schema = replace(typed.schema, columns=[*typed.schema.columns, *overview], curves=features)
    return replace(typed, rows=parts.table.cells, schema=schema, details=parts.details)


def log_of(table: RawTable, x: np.ndarray, schema: Schema, history: HistoryFeatures) -> Log:
    """Without a time column the rows are in order, and a row without its unit stands alone."""
    purpose = "which says what a row's earlier rows are"
    units = pd.Series("", range(len(x)))
    if history.unit:
        units = group_keys(table.cells[find_headers([history.unit], table, purpose)[0]])
    moments = np.zeros(len(x))
    if history.time:
        headers = find_headers(filter(None, [history.time, history.clock]), table, purpose)
        are_dates = schema.column(history.time).kind == "date"
        moments = read_moments(table, headers, are_dates=are_dates, day_first=schema.day_first)
    values = x[:, [schema.index_of[name] for name in history.columns]]
    return Log.of(
        units.to_numpy(object, na_value=""), np.where(units.isna(), np.nan, moments), values
    )


def whole_log(typed: TypedTable, schema: Schema, history: HistoryFeatures) -> Log:
    """Of all rows, since those without a label and the test rows are earlier rows too.

    `schema` is the one after the split, which may have given a column another role.
    """
    table = RawTable(typed.rows, typed.name)
    x = typed.x if schema.features == typed.schema.features else schema.matrix(table)
    return log_of(table, x, schema, history)


def with_history_features(
    table: TypedTable, history: HistoryFeatures, details: np.ndarray
) -> TypedTable:
    """`details` has a row for each index of the whole table."""
    if not history.terms:
        return table
    parts = Parts(RawTable(table.rows), table.details).with_history(details[table.rows.index])
    return replace(table, schema=replace(table.schema, history=history), details=parts.details)
