"""Recognising the rows that a model learned from, without holding any of them."""

from collections.abc import Container
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from assay.storage import stored
from assay.tables.splitting.subsets import Subset
from assay.tables.splitting.units import repeats_are_natural, row_hashes
from assay.tables.typing.cells import group_keys


@stored("Lineage")
@dataclass(frozen=True)
class TrainingFingerprint:
    """Hashes of the rows and groups that were learned from, to keep later comparisons fair."""

    rows: np.ndarray
    # Where many parts have the same values, a row is told apart by its ID or its number.
    values_repeat: bool
    id_column: str | None
    groups: np.ndarray

    @classmethod
    def of(cls, train: Subset) -> Self:
        table, no_hashes = train.table, np.zeros(0, np.uint64)
        group = table.schema.name_of("group")
        without_rows = cls(
            rows=no_hashes,
            values_repeat=repeats_are_natural(table.x),
            id_column=table.schema.name_of("id"),
            groups=np.unique(_group_hashes(table.rows[group].dropna())) if group else no_hashes,
        )
        return replace(without_rows, rows=without_rows.identities(table.x, table.rows))

    def learned_from(self, x: np.ndarray, rows: pd.DataFrame, group: str | None) -> np.ndarray:
        known = np.isin(self.identities(x, rows), self.rows)
        if group:
            known |= np.isin(_group_hashes(rows[group]), self.groups)
        return known

    def goes_by_number(self, columns: Container[str]) -> bool:
        return self.values_repeat and self.id_column not in columns

    def identities(self, x: np.ndarray, rows: pd.DataFrame) -> np.ndarray:
        if not self.values_repeat:
            return row_hashes(x)
        marks = rows.index if self.goes_by_number(rows) else _group_hashes(rows[self.id_column])
        return row_hashes(np.column_stack([x, marks]))


def _group_hashes(groups: pd.Series) -> np.ndarray:
    return pd.util.hash_pandas_object(group_keys(groups), index=False).to_numpy()
