"""What becomes of a column that turns out to label or order the rows."""

from dataclasses import replace

import pandas as pd

from assay.challenge.trials import Trial
from assay.tables.typing.schema import AS_ASKED, Column, Role, Schema
from assay.tables.typing.typed_table import TypedTable
from assay.text import hints

FOUND = "the challenge found that it matters"


def with_role_from(trial: Trial, table: TypedTable) -> TypedTable:
    if (name := trial.rival.column) is None:
        # A date in three columns is learned from no more than one in a single column is.
        parts = [
            c
            for c in table.schema.inputs
            if trial.rival.kind == "order" and c.name in trial.rival.columns
        ]
        for part in parts:
            table = table if _is_fixed(part, table.schema) else table.with_label(part, "id", FOUND)
        return table
    column = table.schema.column(name)
    is_fixed = _is_fixed(column, table.schema)
    if trial.rival.is_order:
        table = replace(table, schema=_vacated(table.schema, "time"))
        return _as_order(table, column, is_quantity=trial.is_feature, is_fixed=is_fixed)
    if trial.is_feature or is_fixed or column.kind == "date":
        return table
    if trial.is_crossed:
        return table.with_label(column, "id", FOUND)
    table = replace(table, schema=_vacated(table.schema, "group"))
    return table.with_label(column, "group", FOUND)


def _is_fixed(column: Column, schema: Schema) -> bool:
    """Whether the user gave it its role, or derives another column from it."""
    return column.reason == AS_ASKED or any(
        column.name in (each.formula or "") for each in schema.features
    )


def _as_order(
    table: TypedTable, column: Column, *, is_quantity: bool, is_fixed: bool
) -> TypedTable:
    schema, name = table.schema, column.name
    if column.role == "feature" and column.kind == "number" and (is_quantity or is_fixed):
        return replace(table, schema=replace(schema, clock=name))
    if is_fixed:
        return table
    if column.kind in ("number", "date"):
        return replace(table, schema=schema.with_column(replace(column, role="time", reason=FOUND)))
    if column.role == "id" and is_quantity and not hints.names_a_row(name):
        # A bare counter was taken for an ID, and is an age.
        age = replace(column, kind="number", role="feature", reason=FOUND)
        rows = table.rows.assign(
            **{name: pd.to_numeric(table.rows[name], errors="coerce").astype(float)}
        )
        return replace(table, rows=rows, schema=replace(schema.with_column(age), clock=name))
    return table.with_label(column, "id", FOUND) if column.role == "feature" else table


def _vacated(schema: Schema, role: Role) -> Schema:
    """The column that had this role is still passed through."""
    for column in schema.with_role(role):
        schema = schema.with_column(
            replace(column, role="id", reason=f"the {role} is another column")
        )
    return schema
