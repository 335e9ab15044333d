"""Acting on a challenge: the stricter split is adopted, unless the user chose the split."""

from dataclasses import replace

import numpy as np

from assay.challenge import messages
from assay.challenge.roles import with_role_from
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
from assay.tables.typing.typed_table import TypedTable


def split_as_challenged(
    typed: TypedTable,
    challenge: Challenge,
    ingestion: IngestionSettings,
    settings: SplittingSettings,
    seed: int,
) -> tuple[Split, Subset, Subset]:
    upheld = challenge.upheld
    is_chosen = settings.strategy != "auto" or (ingestion.group, ingestion.time) != (None, None)
    # As many of them, from the worst, as the table has rows for.
    adopted = [] if settings.trust or is_chosen else upheld
    while not (parts := _split_respecting(typed, adopted, settings, seed)):
        adopted = adopted[:-1]
    split, train, test = parts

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


def _split_respecting(
    typed: TypedTable, trials: list[Trial], settings: SplittingSettings, seed: int
) -> tuple[Split, Subset, Subset] | None:
    """None if the table allows no such split."""
    if not trials:
        return split_table(typed, settings, seed)
    structure, revised = Structure.of(typed), typed
    for trial in trials:
        if trial.binds:
            structure = _respecting(structure, trial, trial.rival.keys(typed))
        revised = with_role_from(trial, revised)
    if not revised.schema.features:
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
