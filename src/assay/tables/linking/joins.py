"""Adding one table's columns to another's rows. Every row stays one row."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from assay.errors import AssayError, quoted
from assay.parameters.sections import Duplicates, ReadingSettings
from assay.tables.formats.layout import RawTable
from assay.tables.linking.keys import UNMATCHED, KeyIndex, Keys, Matches, find_headers
from assay.tables.sources.stacking import with_plain_numbers
from assay.tables.typing.attachments import Join
from assay.tables.typing.moments import clock_of, names_its_zone, read_moments
from assay.text.names import label_key, match_headers
from assay.text.wording import counted

# Where more of the keys have rows that disagree, the table has no one row for a part.
MAX_CONFLICTING_SHARE, MIN_CONFLICTS = 0.5, 3
CHOOSE = "set ingestion.duplicates to first or last"


@dataclass(frozen=True)
class JoinCounts:
    rows: int
    matched: int
    unmatched_keys: list[str]
    unused: int  # rows of the joined table
    repeated_keys: int
    conflicts: list[str]  # the keys whose rows disagree
    matches: Matches


class Joined(NamedTuple):
    table: RawTable
    counts: JoinCounts


class JoinedTable:
    """A table made ready for looking rows up in, by key or by time."""

    def __init__(
        self,
        join: Join,
        table: RawTable,
        reading: ReadingSettings,
        duplicates: Duplicates,
        target: str | None,
    ) -> None:
        self.name, self.duplicates = table.name, duplicates
        self.day_first = join.day_first if reading.day_first is None else reading.day_first
        purpose = "by which it is joined"
        self.keys = Keys.of(table, find_headers(join.keys.values(), table, purpose), self.day_first)
        self.index = KeyIndex(self.keys.distinct, is_strict=join.is_strict)
        present = match_headers(join.columns.values(), table.cells.columns)
        headers = {name: present[own] for name, own in join.columns.items() if own in present}
        values = table.cells[list(headers.values())].set_axis(list(headers), axis=1)
        plain, mark = with_plain_numbers(
            replace(table, cells=values), reading.decimal, join.decimal
        )
        self.values = plain.cells.reset_index(drop=True)
        self.repeated_keys = 0
        self.conflicts: list[str] = []
        if join.time:
            (header,) = find_headers(join.time.values(), table, purpose)
            self.moments = self._moments(table, header)
            self.is_zoned = names_its_zone(table.cells[header])
        else:
            self.values = self._one_row_for_each_key(target)
        self.join = replace(join, decimal=mark or join.decimal, day_first=self.day_first)

    def attach(self, parts: RawTable) -> Joined:
        purpose = f"by which {self.name} is joined"
        keys = Keys.of(parts, find_headers(self.join.keys, parts, purpose), self.day_first)
        matches = self.index.find(keys)
        indices = matches.indices
        if self.join.time:
            (header,) = find_headers(self.join.time, parts, purpose)
            indices = self._latest_earlier(parts, header, indices)
        known = match_headers(self.values.columns, parts.cells.columns)
        added = {
            name: _taken(cells, indices, parts.cells.index)
            for name, cells in self.values.items()
            if name not in known
        }
        is_matched = indices != UNMATCHED
        unmatched = keys.distinct[np.unique(keys.codes[~is_matched & (keys.codes != UNMATCHED)])]
        counts = JoinCounts(
            rows=len(indices),
            matched=int(is_matched.sum()),
            unmatched_keys=[] if self.join.time else unmatched[:3].tolist(),
            unused=len(self.values) - len(pd.unique(indices[is_matched])),
            repeated_keys=self.repeated_keys,
            conflicts=self.conflicts,
            matches=matches,
        )
        return Joined(replace(parts, cells=parts.cells.assign(**added)), counts)

    def _one_row_for_each_key(self, target: str | None) -> pd.DataFrame:
        """In the order of the distinct keys. A cell on which a key's rows disagree is a gap."""
        values = self.values.set_axis(self.keys.codes)[self.keys.codes != UNMATCHED]
        is_repeated = values.index.duplicated(keep=False)
        if not is_repeated.any():
            return values.sort_index()
        repeated = values[is_repeated]
        repeated = repeated.mask(repeated == "")
        by_key = repeated.groupby(level=0)
        as_meant = repeated.apply(_as_meant).groupby(level=0)
        disagree = (as_meant.nunique() > 1).reindex(columns=values.columns)
        merged = by_key.last() if self.duplicates == "last" else by_key.first()
        self.repeated_keys = len(merged)
        self.conflicts = self.keys.distinct[merged.index[disagree.any(axis=1)]].tolist()
        if self.duplicates == "agree":
            self._refuse_wide_disagreement(disagree, target)
            merged = merged.mask(disagree)
        return pd.concat([values[~is_repeated], merged]).sort_index()

    def _refuse_wide_disagreement(self, disagree: pd.DataFrame, target: str | None) -> None:
        total, count = len(self.keys.distinct), len(self.conflicts)
        if count >= MIN_CONFLICTS and count > MAX_CONFLICTING_SHARE * total:
            raise AssayError(
                f"{self.name} has several different rows for {count:,} of its {total:,} keys, such "
                f"as {quoted(self.conflicts[:1])}, and a join would multiply the parts. Use "
                "--curves for many readings of a part, --within to join by time, or another --on "
                f"column. Or {CHOOSE}."
            )
        # Retests are mostly of bad parts, so leaving them out would hide defects.
        for header in match_headers([target or ""], disagree.columns).values():
            if len(keys := self.keys.distinct[disagree.index[disagree[header]]]):
                raise AssayError(
                    f'{self.name} has duplicate rows that disagree on "{header}" for '
                    f"{counted(len(keys), 'key')}, such as {quoted(keys[:3])}. Keep one row for "
                    f"each, or {CHOOSE}: first suits a file with retests after the inspection."
                )

    def _moments(self, table: RawTable, header: str) -> np.ndarray:
        moments = read_moments(
            table, header, day_first=self.day_first, clock=clock_of(table, header)
        )
        self.day_first = self.day_first if moments.day_first is None else moments.day_first
        return moments.values

    def _latest_earlier(self, parts: RawTable, header: str, keys: np.ndarray) -> np.ndarray:
        """A row of the very same moment may have been written later, so it is not taken."""
        if parts.cells[header].count() and names_its_zone(parts.cells[header]) != self.is_zoned:
            raise AssayError(
                f"Of {parts.name} and {self.name}, only one gives its times with a zone, so it is "
                "unknown which rows are earlier. Write both with a zone, or both without."
            )

        def in_order(keys: np.ndarray, moments: np.ndarray, name: str) -> pd.DataFrame:
            rows = pd.DataFrame({"key": keys, "moment": moments, name: np.arange(len(keys))})
            return rows[keys != UNMATCHED].dropna().sort_values("moment", kind="stable")

        pairs = pd.merge_asof(
            in_order(keys, self._moments(parts, header), "part"),
            in_order(self.keys.codes, self.moments, "match"),
            on="moment",
            by="key",
            tolerance=self.join.within,
            allow_exact_matches=False,
        )
        indices = np.full(len(keys), UNMATCHED)
        indices[pairs["part"]] = pairs["match"].fillna(UNMATCHED)
        return indices


def _as_meant(cells: pd.Series) -> pd.Series:
    return cells if cells.dtype.kind in "iufM" else cells.map(label_key, "ignore")


def _taken(cells: pd.Series, indices: np.ndarray, index: pd.Index) -> pd.Series:
    return pd.Series(cells.array.take(indices, allow_fill=True), index)
