"""Scoring given rows before and after a change of some columns."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from assay.errors import AssayError
from assay.improvement.naming import level_code, refuse_repeats, split_at_the_column
from assay.model.model import Model
from assay.model.scored import Scored, free_name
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
    if column.levels:
        raise AssayError(
            f'"{text}" ({FLAG}) is no change. Write it as {column.name}={column.levels[0]}.'
        )
    if not operator and given.strip().startswith("+"):
        step = f"{column.name}+={given.strip()[1:]}"
        raise AssayError(
            f'"{text}" ({FLAG}) may mean two things. Write {step}, or leave out the +.'
        )
    try:
        value = float(given.replace("−", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise AssayError(
            f'"{text}" ({FLAG}) is no change. After =, +=, -= or *=, write a number with a decimal '
            "point and no unit, such as 21.5."
        )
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
    # For each figure before and after the change, its sum and the rows that have it.
    sums: pd.DataFrame = field(default_factory=pd.DataFrame)
    relabelled: int | None = None  # a regression has no labels
    leaving: int = 0

    def with_rows(self, table: pd.DataFrame) -> "Tally":
        figures = table.filter(regex="_(before|after)$").select_dtypes(["number", "bool"])
        sums = pd.DataFrame({"sum": figures.astype(float).sum(), "rows": figures.count()})
        relabelled = None
        if "prediction_before" not in figures:
            differs = table["prediction_before"] != table["prediction_after"]
            relabelled = (self.relabelled or 0) + int(differs.sum())
        return Tally(
            rows=self.rows + len(table),
            sums=sums + self.sums if self.rows else sums,
            relabelled=relabelled,
            leaving=self.leaving + int(table["leaves_data"].sum()),
        )

    @property
    def means(self) -> dict[str, tuple[float, float]]:
        """Before and after."""
        means = (self.sums["sum"] / self.sums["rows"]).dropna() if self.rows else pd.Series()
        names = [name.removesuffix("_before") for name in means.index if name.endswith("_before")]
        return {
            name: (means[f"{name}_before"], means[f"{name}_after"])
            for name in names
            if f"{name}_after" in means
        }
