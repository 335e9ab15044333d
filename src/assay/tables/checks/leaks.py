"""Columns that give the target away. Only training rows are read."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from assay.errors import quoted
from assay.tables.checks import formulas, giveaways
from assay.tables.findings import Finding
from assay.tables.sampling import thinned
from assay.tables.splitting.subsets import Subset
from assay.tables.typing.schema import AS_ASKED, FROM_CURVES, Schema
from assay.tasks.base import Task
from assay.tasks.specified import CONFORMANCE
from assay.text.wording import as_flags

MAX_ROWS = 20_000
MIN_BAND_ROWS = 6
# Ranks catch the target on another scale, such as its logarithm. They are tried from this skill,
# and must do this much better than the values.
RANKS_FROM, RANKS_HANDICAP = 0.3, 0.01
MIN_NEAR_ROWS = 20
VERDICT_SKILL = 0.7  # next to a limit, where even a good sensor has almost none


def find_leaks(train: Subset) -> list[Finding]:
    schema = train.table.schema
    task, target = schema.task, schema.target.name
    x, y, units = (thinned(rows, MAX_ROWS) for rows in (train.table.x, train.table.y, train.units))
    suspects = {
        column.name: values
        for column, values in zip(schema.features, x.T, strict=True)
        if column.reason not in (AS_ASKED, FROM_CURVES) and not column.formula
    }
    categories = {column.name for column in schema.features if column.kind == "category"}
    findings = []
    for name, skill in lone_skills(suspects, categories, task, y, units):
        if skill >= task.leak_skill:
            claim = f'"{name}" alone explains {skill:.1%} of the variation in "{target}"'
            findings.append(leak("leaking_column", [name], claim))
    for finding in findings:
        del suspects[finding.columns[0]]

    outcomes = giveaways.Outcomes(task, y, units, target)
    for name, values in suspects.items():
        if telling := outcomes.given_away_by(schema.column(name), values):
            findings.append(leak("leaking_state", [name], telling))
    if schema.limits:
        rows = _next_to_the_limits(schema.limits.margin(y))
        named = {name for finding in findings for name in finding.columns}
        others = {name: values[rows] for name, values in suspects.items() if name not in named}
        findings += _verdicts(schema, others, task.defects(y[rows]), units[rows])
    open_ = {name for finding in findings for name in finding.columns}
    numbers = {name: suspects[name] for name in suspects if name not in categories | open_}
    if task.ranks(y) is not None and (terms := formulas.exact_formula(numbers, y)):
        claim = f'"{target}" follows almost exactly from {quoted(terms)}'
        findings.append(
            leak("leaking_column" if len(terms) == 1 else "leaking_formula", terms, claim)
        )
    elif task.outputs == 1:
        places = thinned(train.table.rows.index.to_numpy(), MAX_ROWS)
        for name in formulas.averages_of(numbers, y, places):
            claim = f'"{name}" is an average of "{target}" that includes the row itself'
            findings.append(leak("leaking_formula", [name], claim))
    return _with_flags_joined(findings, target)


def _next_to_the_limits(margins: np.ndarray) -> np.ndarray:
    """The nearer half of the rows outside, and twice as many of the nearest inside."""
    nearest_first = np.argsort(np.abs(margins), kind="stable")
    is_outside = margins[nearest_first] < 0
    outside = nearest_first[is_outside][: max(is_outside.sum() // 2, MIN_NEAR_ROWS)]
    return np.append(outside, nearest_first[~is_outside][: 2 * max(len(outside), MIN_NEAR_ROWS)])


def _verdicts(
    schema: Schema, columns: dict[str, np.ndarray], defects: np.ndarray, units: np.ndarray
) -> Iterator[Finding]:
    """Columns that know on which side of a limit a close call fell. No sensor is so sharp."""
    if not 0 < defects.mean() < 1:
        return
    outcomes = giveaways.Outcomes(CONFORMANCE, defects, units, schema.target.name)
    for name, values in columns.items():
        if telling := outcomes.given_away_by(schema.column(name), values):
            yield leak("leaking_state", [name], f"{telling} close to a limit")
        elif len(pd.unique(values)) <= giveaways.MAX_STATES and defects.sum() >= MIN_NEAR_ROWS:
            skill = lookup_skill(values, defects[:, None], units)
            if skill >= VERDICT_SKILL:
                claim = f'"{name}" tells on which side of a limit "{schema.target.name}" falls'
                yield leak("leaking_column", [name], claim)


def lone_skills(
    columns: dict[str, np.ndarray],
    categories: set[str],
    task: Task,
    y: np.ndarray,
    units: np.ndarray,
) -> Iterator[tuple[str, float]]:
    classes, targets, ranks = task.class_numbers(y), task.ideal(y), task.ranks(y)
    for name, values in columns.items():
        cells, has_few = values, len(pd.unique(values)) <= giveaways.MAX_STATES
        if has_few and ranks is not None:
            continue  # a product's size explains nearly all of its weight
        if name not in categories and not has_few:
            cells = bands(values, classes, task.leak_bands)
        skill = lookup_skill(cells, targets, units)
        if ranks is not None and skill > RANKS_FROM:
            skill = max(skill, lookup_skill(cells, ranks[:, None], units) - RANKS_HANDICAP)
        yield name, skill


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


def _with_flags_joined(findings: list[Finding], target: str) -> list[Finding]:
    """A set of flags, one for each kind of fault, is one question to the user."""
    flags = [finding for finding in findings if finding.code == "leaking_state"]
    if len(flags) < 2:
        return findings
    names = [finding.columns[0] for finding in flags]
    claim = f'{quoted(names)} each have a state that goes with only one outcome of "{target}"'
    others = [finding for finding in findings if finding not in flags]
    return [*others, leak("leaking_flags", names, claim)]


def leak(code: str, columns: list[str], claim: str) -> Finding:
    message = (
        f"{claim}, which suggests a record made after the result. Run again with "
        f"`{as_flags('--drop', columns)}`, or with `{as_flags('--keep', columns)}` if it is known "
        "before inspection."
    )
    return Finding(code, message, columns, severity="blocking")
