"""Telling a user who did not ask for history that it would pay."""

from dataclasses import replace

import numpy as np
import pandas as pd

from assay.learning.history import choice
from assay.learning.history.delays import at_delays, find_delays
from assay.learning.history.probe import errors_with
from assay.learning.history.sample import LogSample, longest_step
from assay.signals.history import START_ROWS, Runs
from assay.tables.findings import Finding
from assay.tables.linking.describing import whole_log
from assay.tables.splitting import units as unit_rules
from assay.tables.splitting.subsets import Subset
from assay.tables.typing.typed_table import TypedTable
from assay.text import hints
from assay.text.wording import as_flags

SAMPLE_ROWS, MIN_ROWS, MAX_COLUMNS, MAX_TABLE_ROWS = 6000, 200, 10, 100_000
SPAN = 16
MIN_GAIN, MIN_Z = 0.06, 2.5  # of the squared error, and in standard errors


def advise_on_history(typed: TypedTable, train: Subset) -> list[Finding]:
    """A linear model is tried with and without it, which takes a tenth of a second."""
    if len(train.fold) < MIN_ROWS or not _is_in_order(train):
        return []
    typed, train = _beginning(typed, train)
    for unit in _possible_units(train):
        history = choice.with_candidate_columns(train, unit)
        if not history.columns or len(train.fold) < MIN_ROWS:
            return []
        log = whole_log(typed, train.table.schema, history)
        sample = LogSample.of(
            log, train, replace(history, longest_step=longest_step(log)), SAMPLE_ROWS
        )
        if gain := sample.folds and _gain(sample, has_units=unit is not None):
            flags = f"--history {as_flags('--unit', [unit])}" if unit else "--history"
            message = (
                f"Earlier rows tell more than a row alone: they lowered a quick model's squared "
                f"error by {gain:.0%}. Run again with `{flags}` if they are at hand when scoring."
            )
            return [Finding("history_would_pay", message)]
    return []


def _beginning(typed: TypedTable, train: Subset) -> tuple[TypedTable, Subset]:
    """Of a long table. Its folds are made anew, since those of the split may all lie later."""
    if len(typed.rows) <= MAX_TABLE_ROWS:
        return typed, train
    train = train.take(np.flatnonzero(train.table.rows.index < MAX_TABLE_ROWS))
    blocks = unit_rules.blocks(train.units, len(train.units) / 4)
    return typed.take(np.arange(MAX_TABLE_ROWS)), Subset(train.table, train.units, blocks, False)


def _is_in_order(train: Subset) -> bool:
    if train.ordered or train.table.schema.time:
        return True
    first = np.argsort(train.table.rows.index)[:SAMPLE_ROWS]
    classes = train.table.schema.task.class_numbers(train.table.y[first])
    return unit_rules.neighbour_likeness(train.table.x[first], classes) < unit_rules.ALIKE_BELOW


def _possible_units(train: Subset) -> list[str | None]:
    """The group, else one log of all rows, else the first column that names a machine."""
    schema, rows = train.table.schema, train.table.rows
    units: list[str | None] = [None]
    if group := schema.name_of("group"):
        units.insert(0, group)
    machines = [column.name for column in schema.inputs if hints.names_equipment(column.name)]
    return units + [name for name in machines if rows[name].nunique() < len(rows) / MIN_ROWS][:1]


def _gain(sample: LogSample, *, has_units: bool) -> float:
    """The share of the error that history removes, or 0 unless that is large and beyond chance."""
    ages = Runs.of(sample.log, np.inf).age
    if np.median(ages) < SPAN / 2:
        return 0
    sample = sample.with_columns(choice.most_telling(sample, MAX_COLUMNS))
    terms = at_delays(find_delays(sample, sample.folds[0].train))
    terms += choice.movements(SPAN)
    if has_units and np.count_nonzero(ages == START_ROWS) >= choice.MIN_RUNS:
        terms.append(choice.SINCE_THE_START)
    alone = errors_with(sample, [], with_trees=False)
    saved = alone - errors_with(sample, terms, with_trees=False)
    units = np.concatenate([sample.units[fold.valid] for fold in sample.folds])
    by_unit = pd.Series(saved).groupby(units).sum()
    is_clear = by_unit.mean() > MIN_Z * by_unit.sem() and saved.sum() > MIN_GAIN * alone.sum()
    return float(saved.sum() / alone.sum()) if is_clear else 0
