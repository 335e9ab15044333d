"""Adding one table's columns to another's rows. Every row stays one row."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from assay.errors import AssayError, quoted
from assay.parameters.sections import Duplicates, ReadingSettings
from assay.tables.formats.layout import RawTable
from assay.tables.linking.keys import UNMATCHED, KeyIndex, Keys, Spellings, find_headers
from assay.tables.sources.stacking import with_plain_numbers
from assay.tables.typing.attachments import Join, JoinTimes
from assay.tables.typing.moments import names_its_zone, read_moments
from assay.text.names import label_key, match_headers
from assay.text.wording import counted

# Where more of the keys have rows that disagree, the table has no one row for a part.
MAX_CONFLICTING_SHARE, MIN_CONFLICTS = 0.5, 3
EXAMPLES = 3
CHOOSE = "set ingestion.duplicates to first or last"


@dataclass
class JoinCounts:
    """Over all the rows that a table has been attached to so far."""

    rows: int = 0
    matched: int = 0
    unmatched_keys: list[str] = field(default_factory=list)  # the first few
    repeated_keys: int = 0
    conflicts: list[str] = field(default_factory=list)  # the keys whose rows disagree
    spellings: Spellings = field(default_factory=Spellings)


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
        self.keys = Keys.of_other(table, join)
        self.index = KeyIndex(self.keys.distinct, is_strict=join.is_strict)
        present = match_headers(join.columns.values(), table.cells.columns)
        headers = {name: present[own] for name, own in join.columns.items() if own in present}
        values = table.cells[list(headers.values())].set_axis(list(headers), axis=1)
        plain, mark = with_plain_numbers(
            replace(table, cells=values), reading.decimal, join.decimal
        )
        self.values = plain.cells.reset_index(drop=True)
        self.counts = JoinCounts()
        if join.times:
            self.moments, self.is_zoned = self._moments(
                table, join.times.joined, join.times.are_dates, join.day_first
            )
        else:
            self.values = self._one_row_for_each_key(target)
        self.join = replace(join, decimal=mark or join.decimal)

    def attach(self, parts: RawTable) -> RawTable:
        keys = Keys.of_parts(parts, self.join)
        indices, spellings = self.index.find(keys)
        if self.join.times:
            indices = self._latest_earlier(parts, self.join.times, indices)
        self._count(keys, indices != UNMATCHED, spellings)
        known = match_headers(self.values.columns, parts.cells.columns)
        added = {
            name: pd.Series(cells.array.take(indices, allow_fill=True), parts.cells.index)
            for name, cells in self.values.items()
            if name not in known
        }
        return replace(parts, cells=parts.cells.assign(**added))

    def _count(self, keys: Keys, is_matched: np.ndarray, spellings: Spellings) -> None:
        counts = self.counts
        counts.rows += len(is_matched)
        counts.matched += int(is_matched.sum())
        counts.spellings += spellings
        if not self.join.times:
            missed = pd.unique(keys.codes[~is_matched & (keys.codes != UNMATCHED)])[:EXAMPLES]
            named = dict.fromkeys([*counts.unmatched_keys, *keys.distinct[missed]])
            counts.unmatched_keys = list(named)[:EXAMPLES]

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
        self.counts.repeated_keys = len(merged)
        self.counts.conflicts = self.keys.distinct[merged.index[disagree.any(axis=1)]].tolist()
        if self.duplicates == "agree":
            self._refuse_wide_disagreement(disagree, target)
            merged = merged.mask(disagree)
        return pd.concat([values[~is_repeated], merged]).sort_index()

    def _refuse_wide_disagreement(self, disagree: pd.DataFrame, target: str | None) -> None:
        total, count = len(self.keys.distinct), len(self.counts.conflicts)
        if count >= MIN_CONFLICTS and count > MAX_CONFLICTING_SHARE * total:
            raise AssayError(
                f"{self.name} has several different rows for {count:,} of its {total:,} keys, such "
                f"as {quoted(self.counts.conflicts[:1])}, and a join would multiply the parts. Use "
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

    def _moments(
        self, table: RawTable, names: list[str], are_dates: bool, day_first: bool | None
    ) -> tuple[np.ndarray, bool]:
        """Also whether they name their zone."""
        headers = find_headers(names, table, f"by which {self.name} is joined")
        moments = read_moments(table, headers, are_dates=are_dates, day_first=day_first)
        return moments, names_its_zone(table.cells[headers[0]])

    def _latest_earlier(self, parts: RawTable, times: JoinTimes, keys: np.ndarray) -> np.ndarray:
        """A row of the very same moment may have been written later, so it is not taken."""
        moments, is_zoned = self._moments(
            parts, times.own, times.are_dates, self.join.own_day_first
        )
        if is_zoned != self.is_zoned and not np.isnan(moments).all():
            raise AssayError(
                f"Of {parts.name} and {self.name}, only one gives its times with a zone, so it is "
                "unknown which rows are earlier. Write both with a zone, or both without."
            )

        def in_order(keys: np.ndarray, moments: np.ndarray, name: str) -> pd.DataFrame:
            rows = pd.DataFrame({"key": keys, "moment": moments, name: np.arange(len(keys))})
            return rows[keys != UNMATCHED].dropna().sort_values("moment", kind="stable")

        pairs = pd.merge_asof(
            in_order(keys, moments, "part"),
            in_order(self.keys.codes, self.moments, "match"),
            on="moment",
            by="key",
            tolerance=times.within,
            allow_exact_matches=False,
        )
        indices = np.full(len(keys), UNMATCHED)
        indices[pairs["part"]] = pairs["match"].fillna(UNMATCHED)
        return indices


def _as_meant(cells: pd.Series) -> pd.Series:
    return cells if cells.dtype.kind in "iufM" else cells.map(label_key, "ignore")
