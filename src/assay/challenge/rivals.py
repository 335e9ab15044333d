"""A rival: another way to split the rows, described so that it can be applied to any of them."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from assay.challenge.twins import find_clusters, link_twins
from assay.errors import quoted
from assay.storage import stored
from assay.tables.patterns import value_codes
from assay.tables.typing.cells import group_keys
from assay.tables.typing.roles import moments_of
from assay.tables.typing.typed_table import TypedTable

# Groupings: rows with the same values, the same start of a serial number, nearly the same values,
# or values in one cluster. Orders: by a column, or by the place in a section of the file.
Kind = Literal["values", "prefix", "twins", "clusters", "order", "file_order"]
_LAST_NUMBER = r"(\d+)\D*$"


@stored("Rival")
@dataclass(frozen=True)
class Rival:
    kind: Kind
    columns: list[str] = field(default_factory=list)
    clusters: int = 0

    @property
    def is_order(self) -> bool:
        return self.kind in ("order", "file_order")

    @property
    def column(self) -> str | None:
        """The one column that is this rival, if there is one."""
        is_a_column = self.kind in ("values", "order") and len(self.columns) == 1
        return self.columns[0] if is_a_column else None

    @property
    def words(self) -> str:
        """The groups in the plural, or what gives the order."""
        names = quoted(self.columns, most=4)
        return {
            "values": f"values of {names}" if self.column else f"combinations of {names}",
            "prefix": f"beginnings of {names}",
            "twins": "sets of nearly equal rows",
            "clusters": f"clusters of like values in {names}",
            "order": names,
            "file_order": "the order of the file" + (f" within each {names}" if names else ""),
        }[self.kind]

    def keys(self, table: TypedTable) -> np.ndarray:
        """Each row's group, with -1 for none, or its moment, with NaN for none."""
        rows = table.rows
        match self.kind:
            case "values":
                return combined_codes([column_codes(rows[name]) for name in self.columns])
            case "prefix":
                return value_codes(
                    _text(rows[self.columns[0]]).str.replace(_LAST_NUMBER, "", regex=True)
                )
            case "twins":
                return link_twins(rows[self.columns].to_numpy(float))
            case "clusters":
                return find_clusters(rows[self.columns].to_numpy(float), self.clusters)
            case "order":
                return moments_of(as_sortable(rows[self.columns[0]]))
        sections = [column_codes(rows[name]) for name in self.columns] or np.zeros(len(rows))
        return rows.index.to_series().groupby(sections).rank(pct=True).to_numpy()


def column_codes(cells: pd.Series) -> np.ndarray:
    return value_codes(group_keys(cells) if cells.dtype == "str" else cells)


def combined_codes(columns: list[np.ndarray]) -> np.ndarray:
    combined = columns[0]
    for codes in columns[1:]:
        combined = value_codes(combined * (codes.max() + 2) + codes)
    # Rows that share only their gaps form no group.
    return np.where(np.max(columns, axis=0) < 0, -1, combined)


def as_sortable(cells: pd.Series) -> pd.Series:
    """Text, such as a serial number, counts by its last number."""
    if cells.dtype.kind in "fM":
        return cells
    # Only the end of a very long number fits a float.
    return _text(cells).str.extract(_LAST_NUMBER)[0].str[-15:].astype(float)


def _text(cells: pd.Series) -> pd.Series:
    return cells.astype("str")
