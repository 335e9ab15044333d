"""Finding rows by key, where two files may write the same key in two ways."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from assay.errors import AssayError, quoted
from assay.tables.formats.layout import RawTable
from assay.tables.typing.dates import looks_like_dates
from assay.tables.typing.moments import read_moments
from assay.text.names import GAPS, match_headers

UNMATCHED = -1
SEPARATOR = " | "  # between the columns of one key
DATE_SAMPLE = 50
_THREE_FIELDS = re.compile(r"\s*\w+\W+\w+\W+\d")  # a quick way out for keys that are no dates


def shared_keys(on: list[str], parts: RawTable, other: RawTable) -> dict[str, str]:
    """The columns of --on that both tables have, or else the one column that they share."""
    if not on:
        shared = match_headers(parts.cells.columns, other.cells.columns)
        return shared if len(shared) == 1 else {}
    keys = {}
    for given in on:
        ours, _, theirs = given.partition("=")
        for pair in ((given, given), (ours, theirs or ours), (theirs or ours, ours)):
            own = match_headers(pair[:1], parts.cells.columns)
            their = match_headers(pair[1:], other.cells.columns)
            if own and their:
                keys[own[pair[0]]] = their[pair[1]]
                break
    return keys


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
    def of(cls, table: RawTable, headers: list[str], day_first: bool | None = None) -> "Keys":
        if not headers:
            return cls(np.zeros(len(table.cells), int), pd.Index([""], dtype="str"))
        columns = [_spelled(table, header, day_first) for header in headers]
        codes, text = columns[0]
        if len(columns) > 1:
            by_row = [pd.Series(text.array.take(codes, allow_fill=True)) for codes, text in columns]
            codes, text = np.arange(len(codes)), by_row[0]
            for more in by_row[1:]:
                text = text + SEPARATOR + more
        merged, distinct = pd.factorize(text)
        # pandas gives a gap the index -1, which takes the last entry.
        return cls(np.append(merged, UNMATCHED)[codes], distinct)

    @property
    def by_row(self) -> np.ndarray:
        return np.append(self.distinct.to_numpy(object), "")[self.codes]


def _spelled(table: RawTable, header: str, day_first: bool | None) -> tuple[np.ndarray, pd.Series]:
    """Without stray spaces, with 7.0 written as 7, and with a date in one form."""
    codes, values = pd.factorize(table.cells[header].array)
    distinct = pd.Series(values)
    sample = distinct.head(DATE_SAMPLE)
    if any(_THREE_FIELDS.match(str(key)) for key in sample) and looks_like_dates(sample):
        dates = RawTable(distinct.to_frame(header), table.name)
        seconds = read_moments(dates, [header], day_first=day_first, are_dates=True).values
        return codes, pd.Series(pd.to_datetime(seconds, unit="s").strftime("%F %T"), dtype="str")
    text = distinct.astype("str").str.strip().str.replace(r"^(\d+)\.0$", r"\1", regex=True)
    return codes, text.mask(text.str.lower().isin(GAPS))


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
    """007 finds 7, unless either table tells such keys apart."""

    def __init__(self, keys: pd.Index, *, is_strict: bool = False) -> None:
        self.keys, self.loose = keys.astype(object), _loosely(keys).astype(object)
        self.parted = _alike(self.keys, self.loose)
        self.is_strict = is_strict or bool(self.parted)

    def find(self, wanted: Keys) -> tuple[np.ndarray, Spellings]:
        """For each row, the index of its key among these."""
        distinct = wanted.distinct.astype(object)
        found = self.keys.get_indexer(distinct)
        joined, parted = [], self.parted
        if len(missed := np.flatnonzero(found == UNMATCHED)) and not parted:
            loose = _loosely(wanted.distinct).astype(object)
            near = self.loose.get_indexer(loose[missed])
            missed, near = missed[near != UNMATCHED], near[near != UNMATCHED]
            pairs = list(zip(distinct[missed], self.keys[near], strict=True))
            if self.is_strict or loose.has_duplicates:
                parted = pairs
            else:
                found[missed], joined = near, pairs
        return np.append(found, UNMATCHED)[wanted.codes], Spellings(joined, parted)


def _alike(keys: pd.Index, loose: pd.Index) -> list[tuple[str, str]]:
    if loose.is_unique:
        return []
    first = pd.Series(keys).groupby(loose.to_numpy()).transform("first")
    is_later = loose.duplicated()
    return list(zip(first[is_later], keys[is_later], strict=True))
