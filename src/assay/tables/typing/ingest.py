"""From raw cells to a typed table and its schema."""

from dataclasses import replace

import numpy as np
import pandas as pd

from assay.errors import AssayError, quoted
from assay.parameters.sections import IngestionSettings, ReadingSettings
from assay.tables.formats.layout import RawTable
from assay.tables.typing.cells import as_text, infer_kind
from assay.tables.typing.converter import ColumnConverter
from assay.tables.typing.derived import derive
from assay.tables.typing.roles import infer_roles, named_roles
from assay.tables.typing.schema import Column, Kind, Role, Schema
from assay.tables.typing.targets import define_target, target_kind
from assay.tables.typing.typed_table import TypedTable
from assay.text.names import find_column, match_headers


def ingest(
    table: RawTable, test: RawTable | None, reading: ReadingSettings, settings: IngestionSettings
) -> TypedTable:
    headers = table.cells.columns.tolist()
    if settings.target is None:
        listed = quoted(headers, most=14)
        raise AssayError(f"Name the target with --target. {table.name} has {listed}.")
    target_name = find_column(settings.target, headers, table.name, "--target")
    named = named_roles(settings, target_name, headers, table.name)
    kinds = _column_kinds(table, target_name, named, settings)

    files = [table] if test is None else [table, _aligned(test, headers)]
    converter = ColumnConverter(files, reading, kinds)
    typed = converter.typed_columns(kinds)
    # Every decision is taken from the training file alone.
    own_rows = {name: values.iloc[: len(table.cells)] for name, values in typed.items()}
    target = define_target(target_name, typed[target_name], kinds[target_name], table, settings)
    kinds[target_name], typed[target_name] = target.kind, target.values

    columns = []
    for name, (role, reason) in infer_roles(own_rows, kinds, named, settings).items():
        kind = kinds[name]
        _check_kind(name, kind, role)
        if role in ("id", "group"):
            kind, typed[name] = "text", as_text(converter.cells(name))
        has_levels = kind == "category" and role != "unusable"
        levels = typed[name].cat.categories.tolist() if has_levels else []
        columns.append(Column(name, kind, role, reason, levels, converter.tolerated.get(name, [])))
    for name, formula in settings.derived.items():
        columns.append(_derived_column(name, formula, columns))
    schema = Schema(
        columns=columns,
        task_name=target.task.name,
        labels=target.task.labels,
        class_of_level=target.class_of_level,
        delimiter=table.delimiter,
        decimal=reading.decimal or min(converter.readers[0].marks_used, default=None),
        day_first=converter.day_first,
    )
    if not schema.inputs:
        raise AssayError(
            f"{table.name} has no column to learn from: each is an ID, a date, constant or "
            "dropped. Add measurements, or use a column anyway with --keep."
        )
    used = [column.name for column in schema.with_role("feature", "target", "time")]
    if test is not None:
        _check_test_columns(test, [name for name in used if name in headers])
    return TypedTable(
        rows=pd.DataFrame(typed, copy=False),
        schema=schema,
        name=table.name,
        digests=[file.digest for file in files],
        first_test_row=None if test is None else len(table.cells),
        findings=converter.findings(used),
    )


def _column_kinds(
    table: RawTable, target: str, named: dict[str, Role], settings: IngestionSettings
) -> dict[str, Kind]:
    kinds = {name: infer_kind(name, cells) for name, cells in table.cells.items()}
    kinds[target] = target_kind(target, table.cells[target], settings)
    for name in settings.categories:
        kinds[find_column(name, list(kinds), table.name, "ingestion.categories")] = "category"
    for name, role in named.items():
        if role in ("id", "group", "unusable") and kinds[name] != "number":
            kinds[name] = "category"
    return kinds


def _aligned(test: RawTable, headers: list[str]) -> RawTable:
    matches = match_headers(headers, test.cells.columns)
    cells = test.cells.rename(columns={theirs: ours for ours, theirs in matches.items()})
    absent = pd.Series(index=cells.index, dtype="str")
    return replace(test, cells=pd.DataFrame({name: cells.get(name, absent) for name in headers}))


def _check_test_columns(test: RawTable, needed: list[str]) -> None:
    if test.cells.empty:
        raise AssayError(f"The test table {test.name} has no rows. Add some, or leave out --test.")
    present = match_headers(needed, test.cells.columns)
    if missing := [name for name in needed if name not in present]:
        raise AssayError(
            f"The test table {test.name} lacks {quoted(missing)}. It needs the training table's "
            "features, time and target."
        )


def _check_kind(name: str, kind: Kind, role: Role) -> None:
    if role == "time" and kind == "category":
        raise AssayError(f'--time "{name}" holds neither dates nor numbers. Name another column.')
    if role == "feature" and kind == "date":
        raise AssayError(f'--keep "{name}" holds dates, which are no feature. Use --time instead.')


def _derived_column(name: str, formula: str, columns: list[Column]) -> Column:
    if match_headers([name], [column.name for column in columns]):
        raise AssayError(f'The table already has "{name}". Rename it in ingestion.derived.')
    sources = [c.name for c in columns if c.role == "feature" and c.kind == "number"]

    def check_source(source: str) -> np.ndarray:
        find_column(source, sources, "The list of numeric features", f"ingestion.derived.{name}")
        return np.ones(1)

    derive(name, formula, check_source, rows=1)
    return Column(name, "number", "feature", "derived", formula=formula)
