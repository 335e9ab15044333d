"""What a model remembers of its training rows, without holding any of them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from assay.assessment.drift import Distribution
from assay.assessment.intervals import Interval
from assay.assessment.metrics import sign
from assay.storage import stored
from assay.tables.cells import group_keys
from assay.tables.splits import Part
from assay.tables.units import repeats_are_natural, row_hashes


@stored
@dataclass(frozen=True)
class Expectation:
    """What validation predicts for one metric."""

    metric: str
    mean: float
    standard_error: float

    def lead_of(self, interval: Interval) -> int:
        """1 if a result with this interval is clearly better than expected, -1 if clearly worse."""
        low, high = sorted(sign(self.metric) * (end - self.mean) for end in interval)
        return int(low > 2 * self.standard_error) - int(high < -2 * self.standard_error)


@stored
@dataclass(frozen=True)
class Reference:
    columns: list[Distribution]
    score: Distribution
    unfamiliar: Distribution
    expectation: Expectation


@stored
@dataclass(frozen=True)
class Lineage:
    """Hashes of the rows and groups that were learned from, to keep later comparisons fair."""

    rows: np.ndarray
    # Where many parts have the same values, a row is told apart by its ID or else by its place.
    values_repeat: bool
    id_column: str | None
    groups: np.ndarray

    @classmethod
    def of(cls, train: Part) -> "Lineage":
        table, group = train.table, train.table.schema.name_of("group")
        groups = _group_hashes(table.rows[group].dropna()) if group else np.zeros(0, np.uint64)
        rule = cls(
            groups[:0], repeats_are_natural(table.x), table.schema.name_of("id"), np.unique(groups)
        )
        return replace(rule, rows=rule._identities(table.x, table.rows))

    def learned_from(self, x: np.ndarray, rows: pd.DataFrame, group: str | None) -> np.ndarray:
        known = np.isin(self._identities(x, rows), self.rows)
        return known | np.isin(_group_hashes(rows[group]), self.groups) if group else known

    def _identities(self, x: np.ndarray, rows: pd.DataFrame) -> np.ndarray:
        if not self.values_repeat:
            return row_hashes(x)
        marks = _group_hashes(rows[self.id_column]) if self.id_column in rows else rows.index
        return row_hashes(np.column_stack([x, marks]))


def _group_hashes(groups: pd.Series) -> np.ndarray:
    return pd.util.hash_pandas_object(group_keys(groups), index=False).to_numpy()
