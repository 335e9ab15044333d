"""Columns that give the target away, alone or as a set of flags. Only training rows are read."""

import numpy as np
import pandas as pd

from assay.errors import quoted
from assay.tables.findings import Finding
from assay.tables.sampling import thinned
from assay.tables.splitting.subsets import Subset

MAX_ROWS = 20_000
MAX_STATES = 30  # a numeric column with more values is cut into bands
MIN_BAND_ROWS = 6
# Ranks catch the target on another scale, such as its logarithm. They are tried from this skill,
# and must do this much better than the values.
RANKS_FROM, RANKS_HANDICAP = 0.3, 0.01
# A state gives a fault away if this share of its rows has it, in so many units, beyond this chance.
FLAG_PURITY, MIN_FLAG_UNITS, FLAG_CHANCE = 0.98, 3, 1e-4
MIN_FLAG_COVER = 0.75  # of the faults, by all flags together


def find_leaks(train: Subset) -> list[Finding]:
    schema = train.table.schema
    task, target = schema.task, schema.target.name
    x, y, units = (thinned(rows, MAX_ROWS) for rows in (train.table.x, train.table.y, train.units))
    classes, targets, ranks = task.class_numbers(y), task.ideal(y), task.ranks(y)
    usual_class = task.usual_class(y)
    is_fault = classes != usual_class

    findings, flags = [], {}
    for values, column in zip(x.T, schema.features, strict=True):
        # A feature with a reason was derived, or kept by name.
        if column.reason:
            continue
        few_values = len(pd.unique(values)) <= MAX_STATES
        cells = values
        if column.kind != "category" and not few_values:
            cells = bands(values, classes, task.leak_bands)
        skill = lookup_skill(cells, targets, units)
        if ranks is not None and skill > RANKS_FROM:
            skill = max(skill, lookup_skill(cells, ranks[:, None], units) - RANKS_HANDICAP)
        if skill >= task.leak_skill:
            claim = f'"{column.name}" alone explains {skill:.1%} of the variation in'
            findings.append(_leak("leaking_column", [column.name], claim, target))
        elif is_fault.any():
            states = values if few_values else np.isnan(values)
            marked = _rows_given_away(states, classes, units, usual_class)
            if marked.any():
                flags[column.name] = marked

    if len(flags) > 1:
        cover = np.any(list(flags.values()), axis=0)[is_fault].mean()
        if cover >= MIN_FLAG_COVER:
            claim = f"{quoted(flags)} together mark {cover:.0%} of the faults, and no other row, in"
            findings.append(_leak("leaking_flags", list(flags), claim, target))
    return findings


def lookup_skill(cells: np.ndarray, targets: np.ndarray, units: np.ndarray) -> float:
    """The share of the targets' variance that the mean of a row's cell, less its unit, explains."""
    cell = pd.factorize(cells, use_na_sentinel=False)[0]
    cell_and_unit = pd.factorize(cell.astype(np.int64) * (units.max() + 1) + units)[0]

    def sum_in_other_units(values: np.ndarray | None) -> np.ndarray:
        return np.bincount(cell, values)[cell] - np.bincount(cell_and_unit, values)[cell_and_unit]

    other_rows = np.maximum(sum_in_other_units(None), 1)
    centred = targets - targets.mean(axis=0)
    missed = 0.0
    for target in centred.T:
        missed += np.sum((target - sum_in_other_units(target) / other_rows) ** 2)
    return float(1 - missed / max(np.sum(centred**2), 1e-300))


def bands(values: np.ndarray, classes: np.ndarray, most: int) -> np.ndarray:
    """Cut at each class's own quantiles, so that even a rare class gets bands to itself."""
    edges = [np.zeros(0)]
    for label in np.unique(classes):
        own = np.sort(values[(classes == label) & ~np.isnan(values)])
        if len(own):
            edges.append(own[:: max(MIN_BAND_ROWS, len(own) // most)])
            edges.append(np.nextafter(own[-1:], np.inf))
    cuts = np.unique(np.concatenate(edges))
    return np.where(np.isnan(values), -1, np.searchsorted(cuts, values, side="right"))


def _rows_given_away(
    states: np.ndarray, classes: np.ndarray, units: np.ndarray, usual_class: int
) -> np.ndarray:
    """The rows in a state of this column that goes with one fault nearly always, beyond chance."""
    codes, distinct = pd.factorize(states, use_na_sentinel=False)
    counts = np.zeros((len(distinct), classes.max() + 1))
    np.add.at(counts, (codes, classes), 1)
    class_rates = counts.sum(axis=0) / len(codes)
    leading = counts.argmax(axis=1)
    gives_away = (counts.max(axis=1) >= FLAG_PURITY * counts.sum(axis=1)) & (leading != usual_class)
    for state in np.flatnonzero(gives_away):
        independent = len(np.unique(units[codes == state]))
        chance = class_rates[leading[state]] ** independent
        gives_away[state] = independent >= MIN_FLAG_UNITS and chance < FLAG_CHANCE
    return gives_away[codes]


def _leak(code: str, columns: list[str], claim: str, target: str) -> Finding:
    typed_names = [f'"{name}"' if " " in name else name for name in columns]
    drop = " ".join(f"--drop {name}" for name in typed_names)
    keep = " ".join(f"--keep {name}" for name in typed_names)
    message = (
        f'{claim} "{target}", which suggests a record made after the result. Run again with '
        f"`{drop}`, or with `{keep}` if it is known before inspection."
    )
    return Finding(code, message, columns, severity="blocking")
