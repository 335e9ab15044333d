"""Scoring given rows before and after a change of some columns."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from assay.errors import AssayError
from assay.improvement.naming import level_code, refuse_repeats, split_at_the_column
from assay.model.model import Model, Scored, free_name
from assay.statistics.novelty import NoveltyDetector
from assay.tables.linking.describing import Parts
from assay.tables.typing.features import Features
from assay.tables.typing.schema import Column, Schema

FLAG = "--set"
STEPS = {"+=": np.add, "-=": np.subtract, "*=": np.multiply}


@dataclass(frozen=True)
class Change:
    column: Column
    sign: str
    value: float

    def applied_to(self, values: np.ndarray) -> np.ndarray:
        if self.sign in STEPS:
            return STEPS[self.sign](values, self.value)
        return np.full(len(values), self.value)


def parse_changes(texts: list[str], schema: Schema) -> list[Change]:
    if not texts:
        raise AssayError(f"Say what changes with {FLAG} COLUMN=VALUE (whatif.changes).")
    changes = [_change(text, schema) for text in texts]
    refuse_repeats([change.column for change in changes], FLAG)
    return changes


def _change(text: str, schema: Schema) -> Change:
    column, rest = split_at_the_column(text, schema, FLAG)
    operator, _, given = rest.partition("=")
    if schema.history and column.name in schema.history.columns:
        raise AssayError(
            f'The model also reads the earlier values of "{column.name}", which {FLAG} cannot '
            "change. Edit the log itself, and score it with `assay predict`."
        )
    if column.levels and not operator:
        return Change(column, "=", level_code(column, given, FLAG))
    try:
        value = float(given.replace("−", "-"))
    except ValueError:
        value = math.nan
    if column.levels or not math.isfinite(value):
        forms = f"={column.levels[0]}" if column.levels else "=21.5, or with +=, -= or *="
        raise AssayError(f'"{text}" ({FLAG}) is no change. Write it as {column.name}{forms}.')
    return Change(column, f"{operator}=", value)


def compare(model: Model, changes: list[Change], parts: Parts) -> Scored:
    schema = model.schema
    before = parts.features(schema)
    positions = [schema.index_of[change.column.name] for change in changes]
    new = {
        index: change.applied_to(before.x[:, index])
        for index, change in zip(positions, changes, strict=True)
    }
    after = Features(schema, schema.changed(before.x, new), before.details)
    outputs = {
        "before": model.outputs(model.assess(before)),
        "after": model.outputs(model.assess(after)),
    }
    results: dict[str, Any] = {
        f"{name}_{side}": outputs[side][name] for name in outputs["before"] for side in outputs
    }
    results["leaves_data"] = _leaves_the_data(model.novelty, before.x, after.x)
    settings = {}
    for index in positions:
        column = schema.features[index]
        for side, x in (("before", before.x), ("after", after.x)):
            name = free_name(f"{column.name}_{side}", results, "input")
            settings[name] = _as_cells(column, x[:, index])
    table = model.identified(parts.table, settings | results)
    lacking = Counter({what: int(rows.sum()) for what, rows in before.shortfalls.items()})
    return Scored(table, [*parts.table.notes, *parts.notes], lacking)


def _as_cells(column: Column, values: np.ndarray) -> Any:
    if not column.levels:
        return values
    return pd.array([None if np.isnan(code) else column.show(code) for code in values], dtype="str")


def _leaves_the_data(novelty: NoveltyDetector, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """The change takes a cell further out of its known range, or the row away from all others."""
    is_further_out = (novelty.excess(after) > novelty.excess(before)).any(axis=1)
    fits_worse = novelty.distance(after) > np.maximum(
        novelty.distance(before), novelty.distance_limit
    )
    return is_further_out | fits_worse | (novelty(after) & ~novelty(before))


@dataclass(frozen=True)
class Tally:
    """Sums over the rows of `compare`, which come in chunks."""

    rows: int = 0
    sums: dict[str, float] = field(default_factory=dict)

    def with_rows(self, table: pd.DataFrame) -> "Tally":
        results = table.loc[:, "prediction_before":"leaves_data"].select_dtypes(["number", "bool"])
        sums = {
            name: self.sums.get(name, 0) + float(total) for name, total in results.sum().items()
        }
        if "prediction_before" not in sums:
            differs = int((table["prediction_before"] != table["prediction_after"]).sum())
            sums["relabelled"] = self.sums.get("relabelled", 0) + differs
        return Tally(self.rows + len(table), sums)

    def means(self, name: str) -> list[float] | None:
        """Before and after, if there is such a figure."""
        if not (self.rows and f"{name}_before" in self.sums):
            return None
        return [self.sums[f"{name}_{side}"] / self.rows for side in ("before", "after")]
