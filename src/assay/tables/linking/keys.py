"""Finding rows by key, where two files may write the same key in two ways."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

from assay.errors import AssayError, quoted
from assay.tables.formats.layout import RawTable
from assay.tables.typing.attachments import Link
from assay.tables.typing.dates import is_day_first, looks_like_dates, read_dates
from assay.tables.typing.numbers import spread_sample
from assay.text.names import GAPS, match_headers

UNMATCHED = -1
SEPARATOR = " | "  # between the columns of one key
EXACT_DIGITS = 15  # of a number in a workbook
MOSTLY_DATES = 0.99


def shared_keys(on: list[str], parts: RawTable, other: RawTable) -> dict[str, str]:
    """The columns of --on that both tables have, or else the one column that they share."""
    if not on:
        shared = match_headers(parts.cells.columns, other.cells.columns)
        return shared if len(shared) == 1 else {}
    keys = {}
    for given in on:
        ours, _, theirs = given.partition("=")
        for pair in [(given, given), *product([ours, theirs or ours], repeat=2)]:
            own = match_headers(pair[:1], parts.cells.columns)
            their = match_headers(pair[1:], other.cells.columns)
            if own and their:
                keys[own[pair[0]]] = their[pair[1]]
                break
    return keys


def plan_link(
    parts: RawTable,
    other: RawTable,
    keys: dict[str, str],
    day_first: bool | None,
    times: dict[str, str] | None = None,
) -> Link:
    """A key that only looks like a date, as the lot 13-14-34 does, stays text."""
    dated, orders = [], []
    for ours, theirs in (keys | (times or {})).items():
        sides = [spread_sample(parts.cells[ours]), spread_sample(other.cells[theirs])]
        if all(map(looks_like_dates, sides)):
            own, their = (_proven_order(cells) for cells in sides)
            known = next((each for each in (day_first, own, their) if each is not None), None)
            own, their = (known if each is None else each for each in (own, their))
            orders.append((own, their))
            if ours in keys and all(map(_are_dates, sides, (own, their))):
                dated.append(ours)
    own, their = next((pair for pair in orders if None not in pair), (day_first, day_first))
    return Link(keys=keys, dated=dated, own_day_first=own, day_first=their)


def _proven_order(cells: pd.Series) -> bool | None:
    with suppress(AssayError):
        return is_day_first(cells, "", "", known=None)
    return None


def _are_dates(cells: pd.Series, day_first: bool | None) -> bool:
    with suppress(AssayError):
        dates = read_dates(cells, is_day_first(cells, "", "", day_first))
        return bool(dates.notna().sum() >= MOSTLY_DATES * (cells.notna() & (cells != "")).sum())
    return False


def no_key(parts: RawTable, other: RawTable) -> AssayError:
    shared = match_headers(parts.cells.columns, other.cells.columns)
    remedy = f"Both have {quoted(shared)}." if shared else "For two names, write --on serial=SN."
    return AssayError(
        f"Name the column that links {other.name} to {parts.name} with --on. {remedy} "
        f"{other.name} has {quoted(other.cells.columns)}."
    )


def find_headers(names: Iterable[str], table: RawTable, purpose: str) -> list[str]:
    names = list(names)
    headers = match_headers(names, table.cells.columns)
    if missing := [name for name in names if name not in headers]:
        raise AssayError(f"{table.name} lacks {quoted(missing)}, {purpose}. Check the file.")
    return [headers[name] for name in names]


class Keys(NamedTuple):
    """Each row's key as an index into the distinct ones, or UNMATCHED where it is empty."""

    codes: np.ndarray
    distinct: pd.Index

    @classmethod
    def of_parts(cls, table: RawTable, link: Link) -> "Keys":
        return cls._of(table, list(link.keys), link, link.own_day_first)

    @classmethod
    def of_other(cls, table: RawTable, link: Link) -> "Keys":
        return cls._of(table, list(link.keys.values()), link, link.day_first)

    @classmethod
    def _of(cls, table: RawTable, names: list[str], link: Link, day_first: bool | None) -> "Keys":
        if not names:
            return cls(np.zeros(len(table.cells), int), pd.Index([""], dtype="str"))
        headers = find_headers(names, table, "by which the tables are linked")
        columns = [
            _as_dates(table, header, day_first) if own in link.dated else _as_text(table, header)
            for own, header in zip(link.keys, headers, strict=True)
        ]
        codes, text = columns[0]
        if len(columns) > 1:
            by_row = [pd.Series(text.array.take(codes, allow_fill=True)) for codes, text in columns]
            codes, text = np.arange(len(codes)), by_row[0]
            for more in by_row[1:]:
                text = text + SEPARATOR + more
        merged, distinct = pd.factorize(text)
        # pandas gives a gap the index -1, which takes the last entry.
        return cls(np.append(merged, UNMATCHED)[codes], distinct)


def _as_text(table: RawTable, header: str) -> tuple[np.ndarray, pd.Series]:
    """Without stray spaces, and with 7.0 written as 7."""
    codes, values = pd.factorize(table.cells[header].array)
    if values.dtype.kind == "f" and np.any(np.abs(values) >= 10**EXACT_DIGITS):
        raise AssayError(
            f'The key "{header}" of {table.name} is stored as a number, which has lost all but its '
            f"first {EXACT_DIGITS} digits. Export it again as text."
        )
    text = pd.Series(values).astype("str").str.strip().str.replace(r"^(\d+)\.0$", r"\1", regex=True)
    return codes, text.mask(text.str.lower().isin(GAPS))


def _as_dates(table: RawTable, header: str, day_first: bool | None) -> tuple[np.ndarray, pd.Series]:
    codes, values = pd.factorize(table.cells[header].array)
    cells = pd.Series(values)
    dates = read_dates(cells, is_day_first(cells, header, table.name, day_first))
    text = dates.dt.strftime("%Y-%m-%d %H:%M:%S.%f").astype("str")
    return codes, text.str.removesuffix(".000000").str.removesuffix(" 00:00:00")


def _loosely(keys: pd.Index) -> pd.Index:
    """Without case and leading zeros, which spreadsheets and scanners are apt to change."""
    return keys.str.lower().str.replace(r"(^|\| )0+(\d)", r"\1\2", regex=True)


@dataclass(frozen=True)
class Spellings:
    """Pairs of keys that differ only in case or leading zeros."""

    joined: list[tuple[str, str]] = field(default_factory=list)
    parted: list[tuple[str, str]] = field(default_factory=list)

    def __add__(self, other: "Spellings") -> "Spellings":
        joined, parted = self.joined + other.joined, self.parted + other.parted
        return Spellings(list(dict.fromkeys(joined)), list(dict.fromkeys(parted)))

    @property
    def are_all_parted(self) -> bool:
        return bool(self.parted and not self.joined)

    def remarks(self) -> list[str]:
        def pairs(found: list[tuple[str, str]]) -> str:
            return (
                f"{len(found):,} key(s) that differ from another only in case or leading zeros, "
                f"such as {quoted(found[0])},"
            )

        remarks = []
        if self.joined:
            remarks.append(f"{pairs(self.joined)} were taken to be the same.")
        if self.parted:
            remarks.append(f"{pairs(self.parted)} were kept apart, since one table has both forms.")
        return remarks


class KeyIndex:
    """007 finds 7, unless either table has both."""

    def __init__(self, keys: pd.Index, *, is_strict: bool = False) -> None:
        self.keys, self.is_strict = keys.astype(object), is_strict
        loose = pd.Series(np.arange(len(keys)), _loosely(keys).astype(object))
        self.by_loose_key = loose[~loose.index.duplicated(keep=False)]
        alike = loose[loose.index.duplicated(keep=False)].groupby(level=0)
        self.parted = list(zip(self.keys[alike.first()], self.keys[alike.last()], strict=True))

    def find(self, wanted: Keys) -> tuple[np.ndarray, Spellings]:
        """For each row, the index of its key among these."""
        distinct = wanted.distinct.astype(object)
        found = self.keys.get_indexer(distinct)
        spellings = Spellings(parted=self.parted)
        if np.any(found == UNMATCHED):
            loose = _loosely(wanted.distinct).astype(object)
            near = self.by_loose_key.reindex(loose, fill_value=UNMATCHED).to_numpy()
            is_near = (found == UNMATCHED) & (near != UNMATCHED)
            is_joined = is_near & ~loose.duplicated(keep=False) & (not self.is_strict)
            found[is_joined] = near[is_joined]
            joined, parted = (
                list(zip(distinct[which], self.keys[near[which]], strict=True))
                for which in (is_joined, is_near & ~is_joined)
            )
            spellings += Spellings(joined, parted)
        return np.append(found, UNMATCHED)[wanted.codes], spellings
