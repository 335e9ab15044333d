"""Acting on a challenge: the stricter split is adopted, unless the user chose the split."""

from dataclasses import replace

import numpy as np
import pandas as pd

from assay.challenge import messages
from assay.challenge.trials import Challenge, Trial
from assay.errors import AssayError
from assay.parameters.sections import IngestionSettings, SplittingSettings
from assay.tables import patterns
from assay.tables.findings import Finding
from assay.tables.splitting import scope
from assay.tables.splitting.splitter import split_table
from assay.tables.splitting.structure import Structure
from assay.tables.splitting.subsets import Split, Subset
from assay.tables.splitting.units import at_middle_of_unit, joined
from assay.tables.typing.cells import as_text
from assay.tables.typing.schema import AS_ASKED, Role, Schema
from assay.tables.typing.typed_table import TypedTable
from assay.text import hints

FOUND = "the challenge found that it matters"


def split_as_challenged(
    typed: TypedTable,
    challenge: Challenge,
    ingestion: IngestionSettings,
    settings: SplittingSettings,
    seed: int,
) -> tuple[Split, Subset, Subset]:
    upheld = challenge.upheld
    is_chosen = settings.strategy != "auto" or (ingestion.group, ingestion.time) != (None, None)
    adopted: list[Trial] = []
    if not (settings.trust or is_chosen):
        # The longest run of them, from the worst, for which the table has rows enough.
        for count in range(len(upheld), 0, -1):
            if parts := _stricter_split(typed, upheld[:count], settings, seed):
                adopted = upheld[:count]
                break
    split, train, test = parts if adopted else split_table(typed, settings, seed)  # type: ignore[misc]

    findings = [messages.adopted(trial) for trial in adopted]
    for trial in upheld[len(adopted) :]:
        if settings.trust:
            findings.append(messages.trusted(trial))
        else:
            findings.append(messages.chosen(trial) if is_chosen else messages.impossible(trial))
    if typed.first_test_row:
        findings += _against_the_test_table(
            typed, [*challenge.confirmed, *adopted], train, test, settings
        )
    return replace(split, findings=findings + split.findings), train, test


def _stricter_split(
    typed: TypedTable, trials: list[Trial], settings: SplittingSettings, seed: int
) -> tuple[Split, Subset, Subset] | None:
    structure, revised = Structure.of(typed), typed
    for trial in trials:
        if trial.binds:
            structure = _respecting(structure, trial, trial.rival.keys(typed))
        revised = _with_role_of(trial, revised)
    if not revised.schema.inputs:
        revised = typed
    try:
        split, train, test = split_table(revised, settings, seed, _without_straddling(structure))
    except AssayError:
        return None
    needs_order = any(trial.rival.is_order for trial in trials)
    return None if needs_order and not train.ordered else (split, train, test)


def _respecting(structure: Structure, trial: Trial, keys: np.ndarray) -> Structure:
    words = trial.rival.words
    if trial.rival.is_order:
        return replace(structure, moments=keys, order_words=words)
    if trial.is_crossed and structure.crossed is not None:
        return replace(structure, crossed=joined(structure.crossed, keys))
    if trial.is_crossed:
        return replace(structure, crossed=keys, crossed_words=words)
    if structure.groups is not None:
        keys = joined(structure.groups, keys)
    return replace(structure, groups=keys, group_words=words)


def _without_straddling(structure: Structure) -> Structure:
    """Lots that follow one another go whole into one period, and no row is lost at a boundary."""
    groups, moments = structure.groups, structure.moments
    if groups is None or moments is None or (groups < 0).any():
        return structure
    if not patterns.lie_together(groups[np.argsort(moments, kind="stable")]):
        return structure
    return replace(structure, moments=at_middle_of_unit(moments, groups))


def _with_role_of(trial: Trial, table: TypedTable) -> TypedTable:
    """A column that only labels or orders the rows is no longer learned from."""
    if (name := trial.rival.column) is None:
        return table
    schema, rows = table.schema, table.rows
    column = schema.column(name)
    is_needed = column.reason == AS_ASKED or any(name in (c.formula or "") for c in schema.features)
    if trial.rival.is_order:
        # A bare counter was taken for an ID, and may be an age.
        is_an_age = column.role == "id" and not is_needed and not hints.names_a_row(name)
        if column.role == "feature" and column.kind == "number" and (trial.is_feature or is_needed):
            return replace(table, schema=replace(_without(schema, "time"), clock=name))
        if trial.is_feature and is_an_age:
            age = replace(column, kind="number", role="feature", reason=FOUND)
            rows = rows.assign(**{name: pd.to_numeric(rows[name], errors="coerce").astype(float)})
            return replace(
                table,
                rows=rows,
                schema=replace(_without(schema, "time").with_column(age), clock=name),
            )
        if column.kind not in ("number", "date") or is_needed:
            return replace(table, schema=_without(schema, "time"))
        time = replace(column, role="time", reason=FOUND)
        return replace(table, schema=_without(schema, "time").with_column(time))
    if trial.is_feature or is_needed or column.kind == "date":
        return table
    role: Role = "id" if trial.is_crossed else "group"
    schema = schema if trial.is_crossed else _without(schema, "group")
    label = replace(column, kind="text", role=role, reason=FOUND, levels=[])
    rows = rows.assign(**{name: as_text(rows[name].astype(object))})
    return replace(table, rows=rows, schema=schema.with_column(label))


def _without(schema: Schema, role: Role) -> Schema:
    """The column that had this role is still passed through."""
    for column in schema.with_role(role):
        schema = schema.with_column(
            replace(column, role="id", reason=f"another column is the {role}")
        )
    return schema


def _against_the_test_table(
    typed: TypedTable, trials: list[Trial], train: Subset, test: Subset, settings: SplittingSettings
) -> list[Finding]:
    """The user's test rows are a split that they chose. They are read only once all is decided."""
    sides = train.table.rows.index.to_numpy(), test.table.rows.index.to_numpy()
    findings = []
    for trial in trials:
        if trial.rival.kind == "file_order" or not trial.binds:
            continue
        are_apart = scope.are_of_another_period if trial.rival.is_order else scope.are_new
        if not are_apart(trial.rival.keys(typed), *sides):
            findings.append(
                messages.trusted(trial) if settings.trust else messages.in_test_table(trial)
            )
    return findings
