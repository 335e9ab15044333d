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

# Groupings: rows with the same values, the same piece of a serial number, nearly the same values
# (of all rows, or of the faults), or values in one cluster. Orders: by columns, the weightiest
# first, or by the place in a section of the file.
Kind = Literal["values", "serial", "twins", "fault_twins", "clusters", "order", "file_order"]
MIN_YEAR, MAX_YEARS = 10, 4  # as in "week 07/25"
_LAST_NUMBER = r"(\d+)\D*$"


@stored("Rival")
@dataclass(frozen=True)
class Rival:
    kind: Kind
    columns: list[str] = field(default_factory=list)
    clusters: int = 0
    piece: int | None = None  # between a serial's separators; None is all before its last number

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
            "serial": f"lot numbers within {names}",
            "fault_twins": "sets of nearly equal faults",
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
            case "serial":
                return value_codes(_piece(rows[self.columns[0]].astype("str"), self.piece))
            case "twins":
                return link_twins(rows[self.columns].to_numpy(float))
            case "fault_twins":
                groups, faults = np.full(len(rows), -1), fault_rows(table)
                groups[faults] = link_twins(rows[self.columns].to_numpy(float)[faults])
                return groups
            case "clusters":
                return find_clusters(rows[self.columns].to_numpy(float), self.clusters)
            case "order" if self.column:
                return moments_of(as_sortable(rows[self.column]))
            case "order":
                return rows.groupby(self.columns).ngroup().to_numpy(float)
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
    """Text counts by its last number, as serials do, or else by all its digits, as times do."""
    if cells.dtype.kind in "fM":
        return cells
    text = cells.astype("str")
    # Only the end of a very long number fits a float.
    last = text.str.extract(_LAST_NUMBER)[0].str[-15:].astype(float)
    if last.nunique() >= text.nunique() / 2:
        return last
    digits = text.str.replace(r"\D", "", regex=True).str[:17].replace("", None).astype(float)
    ends_in_a_year = last.min() >= MIN_YEAR and last.nunique() <= MAX_YEARS
    return last * (digits.max() + 1) + digits if ends_in_a_year else digits


def fault_rows(table: TypedTable) -> np.ndarray:
    task, labelled = table.schema.task, np.flatnonzero(~np.isnan(table.y))
    y = table.y[labelled]
    return labelled[task.class_numbers(y) != task.usual_class(y)]


def _piece(serials: pd.Series, piece: int | None) -> pd.Series:
    if piece is None:
        return serials.str.replace(_LAST_NUMBER, "", regex=True)
    return serials.str.extract(rf"^(?:[^\W_]+[\W_]+){{{piece}}}([^\W_]+)")[0]
