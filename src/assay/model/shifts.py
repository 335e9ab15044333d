"""How far and which way a column has moved, in its own units."""

import numpy as np

from assay.model.reference import DriftReference
from assay.statistics.drift import Distribution, percentiles_of
from assay.statistics.novelty import NoveltyDetector
from assay.statistics.unit_changes import MIN_ROWS, likely_conversion
from assay.tables.typing.schema import Column, Schema

NOTABLE_SPREAD_RATIO, NOTABLE_SHARE = 1.3, 0.05
# A column is named when it alone makes this share of the rows unfamiliar.
MANY_UNFAMILIAR, MAX_NAMED = 0.2, 5


def movement(column: Column, usual: Distribution, values: np.ndarray) -> str:
    """Such as "mean 40 to 50"."""
    changes = (_of_a_category if usual.categorical else _of_a_number)(column, usual, values)
    was_empty, is_empty = usual.shares[-1], np.isnan(values).mean()
    if abs(is_empty - was_empty) >= NOTABLE_SHARE:
        changes.append(f"empty cells {was_empty:.0%} to {is_empty:.0%}")
    return ", ".join(changes)


def unit_change(usual: Distribution, values: np.ndarray) -> str | None:
    conversion = None if usual.categorical else likely_conversion(usual.sample, values)
    return conversion.words if conversion else None


def level_names(column: Column, usual: Distribution) -> list[str]:
    """Of the cells of a category's distribution, but for that of the gaps."""
    return [*map(column.show, usual.marks), "rare or new values"]


def why_unfamiliar(
    schema: Schema,
    reference: DriftReference,
    novelty: NoveltyDetector,
    x: np.ndarray,
    unfamiliar: np.ndarray,
    least_share: float = MANY_UNFAMILIAR,
) -> dict[str, str]:
    """A note for each column that makes many of these rows unfamiliar."""
    if unfamiliar.sum() < max(MIN_ROWS, least_share * len(x)):
        return {}
    shares = novelty.blame(x[unfamiliar]).sum(axis=0) / len(x)
    notes = {}
    for index in np.argsort(-shares, kind="stable")[:MAX_NAMED]:
        column, usual, values = schema.features[index], reference.columns[index], x[:, index]
        if shares[index] >= least_share and not column.formula:
            remedy = "Check its sensor and the export."
            if words := unit_change(usual, values):
                remedy = f"That is likely a change of unit ({words}): convert it back."
            notes[column.name] = (
                f'"{column.name}" makes {shares[index]:.0%} of the rows unfamiliar: '
                f"{movement(column, usual, values)}. {remedy}"
            )
    return notes


def _of_a_category(column: Column, usual: Distribution, values: np.ndarray) -> list[str]:
    before, after = usual.shares[:-1], usual.shares_of(values)[:-1]
    risen = int(np.argmax(after - before))
    if after[risen] <= before[risen]:
        return []
    name = level_names(column, usual)[risen]
    shown = f'"{name}"' if risen < len(usual.marks) else name
    return [f"share of {shown} {before[risen]:.0%} to {after[risen]:.0%}"]


def _of_a_number(column: Column, usual: Distribution, values: np.ndarray) -> list[str]:
    filled = values[np.isfinite(values)]
    if not len(filled) or not len(usual.sample):
        return []

    def change(title: str, before: float, after: float) -> str:
        return f"{title} {column.show(before)} to {column.show(after)}"

    if usual.mean is None:
        return [change("median", np.median(usual.sample), np.median(filled))]
    changes = [change("mean", usual.mean, filled.mean())]
    spreads = usual.sample.std(), percentiles_of(filled).std()
    if max(spreads) > NOTABLE_SPREAD_RATIO * min(spreads):
        changes.append(change("standard deviation", *spreads))
    return changes
