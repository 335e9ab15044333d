"""Columns that give the target away, alone or as a set of flags. Only training rows are read."""

import numpy as np
import pandas as pd

from assay.errors import quoted
from assay.tables.findings import Finding
from assay.tables.splits import Part

MOST_ROWS = 20_000
LEAK_FROM = {"binary": 0.85, "multiclass": 0.85, "regression": 0.985}
FLAGS_COVER = 0.75


def lookup_skill(cells: np.ndarray, targets: np.ndarray, units: np.ndarray) -> float:
    """The share of the targets' variance that the mean of a row's cell, less its unit, explains."""
    cells = pd.factorize(cells, use_na_sentinel=False)[0]
    pairs = pd.factorize(cells.astype(np.int64) * (units.max() + 1) + units)[0]
    others = np.bincount(cells)[cells] - np.bincount(pairs)[pairs]
    centred = targets - targets.mean(axis=0)
    missed = 0.0
    for target in centred.T:
        sums = np.bincount(cells, target)[cells] - np.bincount(pairs, target)[pairs]
        missed += np.sum((target - sums / np.maximum(others, 1)) ** 2)
    return float(1 - missed / max(np.sum(centred**2), 1e-300))


def bands(values: np.ndarray, classes: np.ndarray, most: int) -> np.ndarray:
    """Cut at each class's own quantiles, so that even a rare class gets bands to itself."""
    edges = [np.zeros(0)]
    for label in np.unique(classes):
        own = np.sort(values[(classes == label) & ~np.isnan(values)])
        if len(own):
            edges += [own[:: max(6, len(own) // most)], np.nextafter(own[-1:], np.inf)]
    cuts = np.unique(np.concatenate(edges))
    return np.where(np.isnan(values), -1, np.searchsorted(cuts, values, side="right"))


def find_leaks(train: Part) -> list[Finding]:
    schema = train.table.schema
    rows = slice(None, None, len(train.fold) // MOST_ROWS + 1)
    x, y, units = train.table.x[rows], train.table.y[rows], train.units[rows]
    regression = schema.task == "regression"
    classes = np.zeros(len(y), int) if regression else y.astype(int)
    targets = y[:, None] if regression else np.eye(len(schema.labels))[classes]
    ranks = pd.Series(y).rank().to_numpy()[:, None]
    findings, flags = [], {}
    for values, column in zip(x.T, schema.features, strict=True):
        # A feature with a reason was derived, or kept by name.
        if column.reason:
            continue
        few_values = len(pd.unique(values)) <= 30
        exact = few_values or column.kind == "category"
        cells = values if exact else bands(values, classes, 100 if regression else 12)
        skill = lookup_skill(cells, targets, units)
        if regression and skill > 0.3:
            skill = max(skill, lookup_skill(cells, ranks, units) - 0.01)
        if skill >= LEAK_FROM[schema.task]:
            claim = f'"{column.name}" alone explains {skill:.1%} of the variation in'
            findings.append(_leak("leaking_column", [column.name], claim, schema.target.name))
        elif not regression:
            states = values if few_values else np.isnan(values)
            if (marked := _rows_given_away(states, classes, units, schema.task)).any():
                flags[column.name] = marked
    if len(flags) > 1:
        faults = classes != _ordinary_class(classes, schema.task)
        covered = np.any(list(flags.values()), axis=0)[faults].mean()
        if covered >= FLAGS_COVER:
            claim = (
                f"{quoted(flags)} together mark {covered:.0%} of the faults, and no other row, in"
            )
            findings.append(_leak("leaking_flags", list(flags), claim, schema.target.name))
    return findings


def _ordinary_class(classes: np.ndarray, task: str) -> int:
    return 0 if task == "binary" else int(np.bincount(classes).argmax())


def _rows_given_away(
    states: np.ndarray, classes: np.ndarray, units: np.ndarray, task: str
) -> np.ndarray:
    """The rows in a state of this column that goes with one fault nearly always, beyond chance."""
    codes, distinct = pd.factorize(states, use_na_sentinel=False)
    counts = np.zeros((len(distinct), classes.max() + 1))
    np.add.at(counts, (codes, classes), 1)
    rates, sizes, leading = (
        counts.sum(axis=0) / len(codes),
        counts.sum(axis=1),
        counts.argmax(axis=1),
    )
    pure = (counts.max(axis=1) >= 0.98 * sizes) & (leading != _ordinary_class(classes, task))
    for state in np.flatnonzero(pure):
        independent = len(np.unique(units[codes == state]))
        pure[state] = independent >= 3 and rates[leading[state]] ** independent < 1e-4
    return pure[codes]


def _leak(code: str, columns: list[str], claim: str, target: str) -> Finding:
    flags = [f'"{name}"' if " " in name else name for name in columns]
    drop, keep = (" ".join(f"{flag} {name}" for name in flags) for flag in ("--drop", "--keep"))
    message = (
        f'{claim} "{target}", which suggests a record made after the result. Run again with '
        f"`{drop}`, or with `{keep}` if it is known before inspection."
    )
    return Finding(code, message, columns, "blocking")
