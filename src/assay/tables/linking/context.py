"""What the test rows keep, so that a model with other features can score them too."""

from dataclasses import replace

import numpy as np

from assay.errors import AssayError
from assay.signals.curves import Curves
from assay.tables.formats.layout import RawTable
from assay.tables.linking.describing import Parts, log_of
from assay.tables.typing.features import Features
from assay.tables.typing.schema import Schema
from assay.tables.typing.typed_table import RowContext, TypedTable


def with_context(test: TypedTable, whole: TypedTable, curves: Curves) -> TypedTable:
    if not (test.schema.history or test.schema.curves):
        return test
    rows = (whole if test.schema.history else test).rows
    own_curves = curves.take(rows.index.to_numpy()) if test.schema.curves else None
    return replace(test, context=RowContext(rows, own_curves))


def as_seen_by(schema: Schema, test: TypedTable) -> Features:
    """Test rows with the features of another model, such as the champion."""
    context = test.context or RowContext(test.rows, None)
    parts = Parts(RawTable(context.rows, test.name))
    if schema.curves:
        if context.curves is None:
            raise AssayError(f"{test.name} has no curves.")
        parts = parts.with_curves(schema.curves, context.curves)
    x = schema.matrix(parts.table)
    if history := schema.history:
        parts = parts.with_history(history(log_of(parts.table, x, schema, history)))
    return Features(schema, x, parts.details).take(context.rows.index.get_indexer(test.rows.index))


def has_fair_history(features: Features, test: TypedTable, *, is_ordered: bool) -> np.ndarray:
    """The rows on which another model has the earlier rows that it would have had in use.

    Test rows keep the whole log only if they were split for a model with history.
    """
    history, count = features.schema.history, len(features.x)
    if history is None or test.schema.history:
        return np.ones(count, bool)
    has_whole_units = history.unit is not None and history.unit == test.schema.name_of("group")
    is_unbroken = has_whole_units or (is_ordered and not history.uses_the_start)
    return (features.earlier_rows >= history.rows_needed) & is_unbroken
