"""The roles that columns have from the way in which their tables were linked."""

from dataclasses import replace

from assay.errors import quoted
from assay.parameters.sections import IngestionSettings, ReadingSettings
from assay.signals.history import HistoryFeatures
from assay.tables import patterns
from assay.tables.findings import Finding
from assay.tables.linking.keys import Keys
from assay.tables.linking.training import PartTables
from assay.tables.typing.attachments import Join, LongForm
from assay.tables.typing.ingest import ingest
from assay.tables.typing.roles import MIN_GROUPS, MIN_IDS_PER_ROW, Decision, moments_of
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
    typed = ingest(
        parts.table,
        parts.test,
        reading,
        settings,
        suggested=_suggested_roles(parts, settings),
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
    typed = replace(typed, schema=replace(typed.schema, history=HistoryFeatures(unit or None)))
    if unit and settings.group is None and _are_runs(typed, unit):
        return typed.with_label(typed.schema.column(unit), "group", "it is the unit")
    return typed


def _of_parts(names: list[str], parts: PartTables) -> list[str]:
    """Without those that name a channel."""
    of_readings = match_headers(names, parts.reading_columns)
    of_parts = match_headers(names, parts.table.cells.columns)
    return [name for name in names if name in of_parts or name not in of_readings]


def _suggested_roles(parts: PartTables, settings: IngestionSettings) -> dict[str, Decision]:
    table = parts.table
    roles: dict[str, Decision] = {}
    for join in parts.joins:
        if _supplies_the_target(join, settings):
            roles |= dict.fromkeys(join.columns, ("unusable", WITH_THE_TARGET))
    links: list[Join | LongForm] = [*parts.joins, *filter(None, [parts.long_form])]
    for link in links:
        if len(link.keys) != 1:
            continue
        (key,) = link.keys
        count = len(Keys.of(table, [key], link.day_first).distinct)
        # Parts that share one result or one curve must not be parted by a split.
        is_shared = not isinstance(link, Join) or (
            _supplies_the_target(link, settings) and not link.times
        )
        if count > MIN_IDS_PER_ROW * len(table.cells):
            roles[key] = ("id", "it is the key")
        elif is_shared and count >= MIN_GROUPS and settings.group is None:
            roles[key] = ("group", "its rows share a result or a curve")
    return roles


def _supplies_the_target(join: Join, settings: IngestionSettings) -> bool:
    return bool(match_headers([settings.target or ""], join.columns))


def _measured_with_the_target(typed: TypedTable) -> list[Finding]:
    names = [column.name for column in typed.schema.columns if column.reason == WITH_THE_TARGET]
    message = (
        f"{quoted(names)} came in the target's table, and so may have been measured with it. They "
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
