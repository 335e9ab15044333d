"""The roles that columns have from the way in which their tables were linked."""

from collections.abc import Iterable
from dataclasses import replace

from assay.errors import AssayError, quoted
from assay.parameters.sections import IngestionSettings, ReadingSettings
from assay.signals.history import HistoryFeatures
from assay.tables import patterns
from assay.tables.findings import Finding
from assay.tables.formats.layout import RawTable
from assay.tables.linking.keys import Keys
from assay.tables.linking.training import PartTables
from assay.tables.typing.attachments import Join, Link, LongForm
from assay.tables.typing.ingest import ingest
from assay.tables.typing.roles import (
    MAX_GROUPS_PER_ROW,
    MIN_GROUPS,
    MIN_IDS_PER_ROW,
    Decision,
    moments_of,
)
from assay.tables.typing.typed_table import TypedTable
from assay.text.names import find_column, match_headers

MIN_UNITS_TO_GROUP = 10  # fewer are machines that stay, and more are runs that come and go
WITH_THE_TARGET = "it came with the target"


def type_parts(
    parts: PartTables, reading: ReadingSettings, settings: IngestionSettings
) -> TypedTable:
    headers = parts.table.cells.columns.tolist()
    settings = settings.model_copy(
        update={flag: _of_parts(getattr(settings, flag), parts) for flag in ("keep", "drop")}
    )
    parts, suggested = _with_suggested_roles(parts, settings)
    typed = ingest(
        parts.table,
        parts.test,
        reading,
        settings,
        suggested=suggested,
        has_curves=parts.curves is not None,
    )
    typed = replace(
        typed,
        schema=replace(typed.schema, joins=parts.joins, long_form=parts.long_form),
        attached=parts.attached,
        findings=[*parts.findings, *_measured_with_the_target(typed), *typed.findings],
    )
    if not (settings.history or settings.unit):
        return typed
    unit = settings.unit and find_column(settings.unit, headers, typed.name, "--unit")
    if unit == typed.schema.target.name:
        raise AssayError(f'"{unit}" is given to --target and --unit. Choose one.')
    typed = replace(typed, schema=replace(typed.schema, history=HistoryFeatures(unit or None)))
    if unit and settings.group is None and _are_runs(typed, unit):
        return typed.with_label(typed.schema.column(unit), "group", "it is the unit")
    return typed


def _of_parts(names: list[str], parts: PartTables) -> list[str]:
    """Without those that name a channel."""
    of_readings = match_headers(names, parts.reading_columns)
    of_parts = match_headers(names, parts.table.cells.columns)
    return [name for name in names if name in of_parts or name not in of_readings]


def _with_suggested_roles(
    parts: PartTables, settings: IngestionSettings
) -> tuple[PartTables, dict[str, Decision]]:
    roles: dict[str, Decision] = {}
    for join in parts.joins:
        # What is looked up by a result, such as the price of a grade, is a result too.
        results = [
            key for key in join.keys if key in roles or key in _target_in(join.keys, settings)
        ]
        is_by_result = len(match_headers(results, settings.keep)) < len(results)
        if is_by_result or _target_in(join.columns, settings):
            roles |= dict.fromkeys(join.columns, ("unusable", WITH_THE_TARGET))

    links: list[Join | LongForm] = [*parts.joins, *filter(None, [parts.long_form])]
    for link in links:
        if len(link.dated) == len(link.keys):
            continue  # a key of dates is free to be the time
        count, rows = len(Keys.of_parts(parts.table, link).distinct), len(parts.table.cells)
        # Parts that share one result or one curve must not be parted by a split.
        is_shared = isinstance(link, LongForm) or (
            _target_in(link.columns, settings) and not link.times
        )
        name = " and ".join(link.keys)
        if (
            is_shared
            and settings.group is None
            and MIN_GROUPS <= count <= MAX_GROUPS_PER_ROW * rows
        ):
            roles[name] = ("group", "its rows share a result or a curve")
            if len(link.keys) > 1:
                table, test = (
                    each and _with_whole_key(each, link, name) for each in (parts.table, parts.test)
                )
                parts = replace(parts, table=table or parts.table, test=test)
        elif len(link.keys) == 1 and count > MIN_IDS_PER_ROW * rows:
            roles.setdefault(name, ("id", "it is the key"))
    return parts, roles


def _with_whole_key(table: RawTable, link: Link, name: str) -> RawTable:
    keys = Keys.of_parts(table, link)
    whole = keys.distinct.array.take(keys.codes, allow_fill=True)
    return replace(table, cells=table.cells.assign(**{name: whole}))


def _target_in(names: Iterable[str], settings: IngestionSettings) -> list[str]:
    return list(match_headers([settings.target or ""], names).values())


def _measured_with_the_target(typed: TypedTable) -> list[Finding]:
    names = [column.name for column in typed.schema.columns if column.reason == WITH_THE_TARGET]
    message = (
        f"{quoted(names)} came with the target, and so may have been measured with it. They "
        "are not learned from. Use --keep for any that is known before inspection."
    )
    return [Finding("measured_with_target", message, names, "note")] if names else []


def _are_runs(typed: TypedTable, unit: str) -> bool:
    """Whether new rows will come from new units, so that the model must be tested on such."""
    schema = typed.schema
    codes = patterns.value_codes(typed.rows[unit])
    if schema.name_of("group") or schema.column(unit).is_decided:
        return False
    dates = schema.time and schema.column(schema.time).kind == "date"
    stay = dates and patterns.recur(codes, moments_of(typed.rows[schema.time]))
    return bool(codes.max() + 1 >= MIN_UNITS_TO_GROUP and not stay)
