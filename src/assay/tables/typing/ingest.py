"""From raw cells to a typed table and its schema."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from assay.errors import AssayError, quoted
from assay.parameters.sections import IngestionSettings, ReadingSettings
from assay.tables.formats.layout import RawTable
from assay.tables.typing.cells import as_text, infer_kind
from assay.tables.typing.converter import ColumnConverter
from assay.tables.typing.dates import read_times_of_day
from assay.tables.typing.derived import derive
from assay.tables.typing.moments import is_its_clock
from assay.tables.typing.roles import Decision, earlier_roles, infer_roles, named_roles
from assay.tables.typing.schema import AS_ASKED, AS_BEFORE, CLOCK_OF, Column, Kind, Role, Schema
from assay.tables.typing.targets import Target, define_target, target_kind
from assay.tables.typing.typed_table import TypedTable
from assay.text.names import find_column, label_key, match_headers


def ingest(
    table: RawTable,
    test: RawTable | None,
    reading: ReadingSettings,
    settings: IngestionSettings,
    *,
    suggested: dict[str, Decision] | None = None,
    has_curves: bool = False,
) -> TypedTable:
    """Every decision is taken from the training file alone. Flags overrule `suggested` roles."""
    headers = table.cells.columns.tolist()
    if settings.target is None:
        listed = quoted(headers, most=14)
        raise AssayError(f"Name the target with --target. {table.name} has {listed}.")
    target_name = find_column(settings.target, headers, table.name, "--target")
    named = named_roles(settings, target_name, headers, table.name)
    earlier = earlier_roles(settings, named, headers, table.name)
    decided: dict[str, Decision] = {name: (role, AS_ASKED) for name, role in named.items()}
    decided |= {name: (role, AS_BEFORE) for name, role in earlier.items()}
    decided = (suggested or {}) | decided
    named = {name: role for name, (role, _) in decided.items()}
    kinds = _column_kinds(table, target_name, named, settings)
    clocks = _clock_columns(table, kinds, named)
    kinds |= dict.fromkeys(clocks, "category")

    files = [table] if test is None else [table, _aligned(test, headers)]
    converter = ColumnConverter(files, reading, kinds, _named_codes(table, named, settings))
    typed = converter.typed_columns(kinds)
    for name, date in clocks.items():
        typed[date] = typed[date].dt.normalize() + read_times_of_day(converter.cells(name))
        decided[name] = ("unusable", CLOCK_OF.format(date))
    own_rows = {name: values.iloc[: len(table.cells)] for name, values in typed.items()}
    target = define_target(target_name, typed, kinds[target_name], table, settings)

    columns = []
    for name, (role, reason) in infer_roles(own_rows, kinds, decided, settings).items():
        _check_kind(name, kinds[name], role)
        column = Column(
            name=name,
            kind=kinds[name],
            role=role,
            reason=reason,
            tolerated=converter.tolerated.get(name, []),
            gap_codes=converter.gap_codes.get(name, []),
        )
        if role == "target":
            column, typed[name] = _target_column(column, target), target.values
        elif role in ("id", "group"):
            column, typed[name] = replace(column, kind="text"), as_text(converter.cells(name))
        elif column.kind == "category" and role == "feature":
            levels = own_rows[name].cat.remove_unused_categories().cat.categories
            column = replace(column, levels=levels.tolist())
        columns.append(column)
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
        label_type=target.label_type,
        limits=target.limits,
        clock=_clock_feature(table, named, kinds, settings),
    )
    if not has_curves:
        check_has_inputs(schema, table.name)
    used = [column.name for column in schema.with_role("feature", "target", "time")]
    if test is not None:
        _check_test_columns(test, [name for name in used if name in headers])
    return TypedTable(
        rows=pd.DataFrame(typed, copy=False),
        schema=schema,
        name=table.name,
        digests=[file.digest for file in files],
        first_test_row=None if test is None else len(table.cells),
        findings=[*converter.findings(used), *target.findings],
    )


def check_has_inputs(schema: Schema, table: str) -> None:
    if not schema.inputs:
        raise AssayError(
            f"{table} has no column to learn from: each is an ID, a date, constant or "
            "dropped. Add measurements, or use a column anyway with --keep."
        )


def _target_column(column: Column, target: Target) -> Column:
    if target.kind == "number":
        return column
    coded = [label_key(code) for code in column.gap_codes]
    levels = target.values.cat.categories.tolist()
    return replace(column, kind=target.kind, levels=levels, tolerated=target.left_out + coded)


def _clock_feature(
    table: RawTable, named: dict[str, Role], kinds: dict[str, Kind], settings: IngestionSettings
) -> str | None:
    if not settings.time:
        return None
    name = find_column(settings.time, table.cells.columns, table.name, "--time")
    _check_kind(name, kinds[name], "time")
    return name if named[name] == "feature" else None


def _clock_columns(
    table: RawTable, kinds: dict[str, Kind], named: dict[str, Role]
) -> dict[str, str]:
    """Each column of times of day that follows one of dates, with the name of that one."""
    return {
        name: date
        for date, name in pairwise(kinds)
        if kinds[date] == "date"
        and name not in named
        and is_its_clock(table.cells[date], table.cells[name])
    }


def _named_codes(
    table: RawTable, named: dict[str, Role], settings: IngestionSettings
) -> dict[str, list[float]]:
    """The columns in which no gap codes are looked for, with those that they have."""
    headers = table.cells.columns.tolist()
    if settings.gap_codes is False:
        return {name: [] for name in headers}
    return {name: [] for name, role in named.items() if role in ("id", "group")} | {
        find_column(name, headers, table.name, "ingestion.gap_codes"): codes
        for name, codes in settings.gap_codes.items()
    }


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
        elif role == "feature" and kinds[name] == "date":
            kinds[name] = infer_kind(name, table.cells[name], numbered=False)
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
