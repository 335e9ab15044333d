"""All that a model is given of some rows.

`x` has the schema's features, which every check looks at. The details are the many fine features
of curves and history. Only the learners see those, after the columns of `x`.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import NamedTuple

import numpy as np

from assay.signals.curve_features import LENGTH
from assay.tables.typing.schema import Column, Schema


class Driver(NamedTuple):
    """Something that a person would name as an input, with its columns among all features."""

    name: str
    indices: list[int]
    column: Column | None  # if it is only one
    channel: str | None = None


@dataclass(frozen=True)
class Features:
    schema: Schema
    x: np.ndarray
    details: np.ndarray | None = None

    @cached_property
    def wide(self) -> np.ndarray:
        if self.details is None:
            return self.x
        return np.concatenate([self.x, self.details], axis=1, dtype=np.float32)

    def take(self, indices: np.ndarray) -> "Features":
        details = None if self.details is None else self.details[indices]
        return Features(self.schema, self.x[indices], details)

    @property
    def earlier_rows(self) -> np.ndarray:
        assert self.details is not None, "history gives details"
        return self.details[:, len(self.schema.curves.details) if self.schema.curves else 0]

    @property
    def lacks_history(self) -> np.ndarray:
        if not self.schema.history:
            return np.zeros(len(self.x), bool)
        return self.earlier_rows < self.schema.history.fewest_rows

    @cached_property
    def shortfalls(self) -> dict[str, np.ndarray]:
        """For each thing that a row usually has besides its own cells, the rows without it."""
        schema, index_of, lacking = self.schema, self.schema.index_of, {}
        if schema.curves:
            lacking["no curve"] = np.isnan(self.x[:, index_of[LENGTH]])
        if schema.history:
            lacking["too few earlier rows at the usual pace"] = self.lacks_history
        for join in schema.joins:
            indices = [index_of[name] for name in join.columns if name in index_of]
            if indices and join.usually_matches:
                lacking[f"nothing from {join.table}"] = np.isnan(self.x[:, indices]).all(axis=1)
        return lacking

    @property
    def falls_short(self) -> np.ndarray:
        return np.any([np.zeros(len(self.x), bool), *self.shortfalls.values()], axis=0)


def drivers(schema: Schema) -> list[Driver]:
    """Each feature by itself, except that a channel is one, and so is a column's history."""
    curves, history = schema.curves, schema.history
    channel_of = curves.channel_of if curves else {}
    found: dict[str, Driver] = {}
    place = count()

    def add(name: str, column: Column | None = None, channel: str | None = None) -> None:
        found.setdefault(name, Driver(name, [], column, channel)).indices.append(next(place))

    for column in schema.features:
        if channel := channel_of.get(column.name):
            add(f"curve of {channel}", channel=channel)
        else:
            add(column.name, column)
    for detail in curves.details if curves else []:
        add(f"curve of {detail.channel}", channel=detail.channel)
    for memory in history.details if history else []:
        add(f"history of {memory.column}" if memory.column else memory.name)
    return list(found.values())
