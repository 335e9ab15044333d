"""What a model remembers of its training rows, without holding any of them."""

from dataclasses import dataclass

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
    by_position: bool
    groups: np.ndarray

    @classmethod
    def of(cls, train: Part) -> "Lineage":
        table, group = train.table, train.table.schema.name_of("group")
        by_position = repeats_are_natural(table.x)
        groups = _group_hashes(table.rows[group].dropna()) if group else np.zeros(0, np.uint64)
        return cls(
            _identities(table.x, table.rows.index, by_position), by_position, np.unique(groups)
        )

    def learned_from(
        self, x: np.ndarray, positions: pd.Index, groups: pd.Series | None
    ) -> np.ndarray:
        known = np.isin(_identities(x, positions, self.by_position), self.rows)
        return known if groups is None else known | np.isin(_group_hashes(groups), self.groups)


def _identities(x: np.ndarray, positions: pd.Index, by_position: bool) -> np.ndarray:
    # Where many parts have the same values, only its place in the table tells a row apart.
    return row_hashes(np.column_stack([x, positions]) if by_position else x)


def _group_hashes(groups: pd.Series) -> np.ndarray:
    return pd.util.hash_pandas_object(group_keys(groups), index=False).to_numpy()
