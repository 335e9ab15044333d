"""What a split respects, row by row, and how a rival would change that."""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from assay.challenge.rivals import Rival, combined_codes
from assay.challenge.suggestions import MAX_GROUP_SHARE, Suggestion
from assay.tables import patterns
from assay.tables.splitting.assignment import assign_by_time
from assay.tables.splitting.splitter import MAX_LOST_TO_BOUNDARIES
from assay.tables.splitting.subsets import Subset
from assay.tables.splitting.units import copy_units, group_units, joined
from assay.tables.typing.typed_table import TypedTable

SAME_ORDER, SAME_GROUPS = 0.9, 0.95
PERIODS = 6


class Layout(NamedTuple):
    units: np.ndarray
    moments: np.ndarray | None = None
    # Runs of neighbours in a log. They are a precaution, which any rival replaces.
    blocks: np.ndarray | None = None

    @classmethod
    def of(cls, train: Subset, table: TypedTable) -> Self:
        """That of a split, for those of its training rows that `table` holds."""
        group, time = table.schema.name_of("group"), table.schema.time
        if train.ordered:
            units = np.arange(len(table.rows))
            if group:
                units = group_units(Rival("values", [group]).keys(table), units)
            return cls(units, (Rival("order", [time]) if time else Rival("file_order")).keys(table))
        units = pd.factorize(pd.Series(train.units, train.table.rows.index)[table.rows.index])[0]
        copies = copy_units(table.x)
        has_blocks = not group and units.max() < copies.max() / 2
        return cls(copies, blocks=units) if has_blocks else cls(units)

    def respecting(self, each: Suggestion) -> "Layout":
        if each.rival.is_order:
            return Layout(self.units, each.keys)
        keeps_order = self.moments is not None and not spans_periods(each.keys, self.moments)
        return Layout(joined(self.units, each.keys), self.moments if keeps_order else None)

    def has_already(self, each: Suggestion) -> bool:
        if each.rival.is_order:
            return self.moments is not None and _same_order(each.keys, self.moments)
        return joined(self.units, each.keys).max() + 1 == len(pd.unique(self.units))

    def is_crossed_by(self, each: Suggestion) -> bool:
        """Whether keeping both whole would chain most rows together."""
        if each.rival.is_order:
            return False
        sizes = np.bincount(joined(self.units, each.keys))
        fewest = min(len(pd.unique(each.keys)), len(pd.unique(self.units)))
        return bool(len(sizes) < fewest / 2 or sizes.max() > MAX_GROUP_SHARE * sizes.sum())


def spans_periods(groups: np.ndarray, moments: np.ndarray) -> bool:
    """Whether a split by time would have to cut through these groups."""
    moments = np.nan_to_num(moments)
    if patterns.lie_together(groups[np.argsort(moments, kind="stable")]):
        return False
    units = group_units(groups, np.arange(len(groups)))
    _, lost = assign_by_time(moments, units, [1] * PERIODS)
    return bool(lost.mean() > MAX_LOST_TO_BOUNDARIES)


def are_the_same(one: Suggestion, other: Suggestion) -> bool:
    if one.rival.is_order or other.rival.is_order:
        return one.rival.is_order and other.rival.is_order and _same_order(one.keys, other.keys)
    both = combined_codes([one.keys, other.keys])
    counts = [len(pd.unique(keys)) for keys in (one.keys, other.keys, both)]
    return min(counts) >= SAME_GROUPS * max(counts)


def _same_order(one: np.ndarray, other: np.ndarray) -> bool:
    known = np.isfinite(one) & np.isfinite(other)
    if not known.any() or not (np.ptp(one[known]) and np.ptp(other[known])):
        return False
    return bool(abs(np.corrcoef(one[known], other[known])[0, 1]) > SAME_ORDER)
