"""Putting tables one below another, with their columns matched by name."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

import pandas as pd

from assay.errors import quoted
from assay.tables.formats.layout import RawTable
from assay.tables.typing.numbers import NumberReader, looks_numeric, spread_sample
from assay.text.names import match_headers

MAX_NOTES, HEAD_ROWS = 5, 20
_DECIMAL = re.compile(r"-?\d+([.,])(\d{1,2}|\d{4,})")  # three digits might be thousands


def stack(tables: list[RawTable], name: str, decimal: str | None = None) -> RawTable:
    if len(tables) == 1:
        return replace(tables[0], name=name)
    headers: list[str] = []
    renamed = []
    for table in tables:
        known = {theirs: ours for ours, theirs in match_headers(headers, table.cells).items()}
        renamed.append(replace(table, cells=table.cells.rename(columns=known)))
        headers += [header for header in table.cells if header not in known]

    notes = list(dict.fromkeys(note for table in tables for note in table.notes))
    if len(notes) > MAX_NOTES:
        notes[MAX_NOTES:] = [f"There are {len(notes) - MAX_NOTES:,} more such notes."]
    lacking = {table.name: table for table in renamed if len(table.cells.columns) < len(headers)}
    if lacking:
        absent = [each for each in headers if any(each not in t.cells for t in lacking.values())]
        notes.append(f"{quoted(absent, most=4)}: not in {quoted(lacking, most=3)}, so empty there.")

    delimiters = {table.delimiter for table in tables}
    if len(delimiters) > 1 or _differ_in_their_marks(tables):
        renamed = [with_plain_numbers(table, decimal)[0] for table in renamed]
    filled = [table.cells for table in renamed if len(table.cells)] or [renamed[0].cells]
    cells = pd.concat(filled, ignore_index=True).reindex(columns=headers)
    delimiter = delimiters.pop() if len(delimiters) == 1 else None
    return RawTable(cells, name, delimiter, notes, first_row=tables[0].first_row)


def _differ_in_their_marks(tables: list[RawTable]) -> bool:
    """From each file's first rows. Should this miss one, its column is refused for having both."""
    heads = {table.name: table.cells.head(HEAD_ROWS).to_numpy(object) for table in tables}
    marks = {
        frozenset(match[1] for cell in head.ravel() if (match := _DECIMAL.fullmatch(str(cell))))
        for head in heads.values()
    }
    return len(marks - {frozenset()}) > 1


def in_large_pieces(
    tables: Iterable[RawTable], cells: float, decimal: str | None = None
) -> Iterator[RawTable]:
    """Neighbours are stacked until they have so many cells."""
    waiting: list[RawTable] = []
    size = 0

    def piece() -> RawTable:
        first, last = waiting[0].name, waiting[-1].name
        return stack(waiting, first if first == last else f"{first} to {last}", decimal)

    for table in tables:
        waiting.append(table)
        size += table.cells.size
        if size >= cells:
            yield piece()
            waiting, size = [], 0
    if waiting:
        yield piece()


def with_plain_numbers(
    table: RawTable, decimal: str | None, learned: str | None = None
) -> tuple[RawTable, str | None]:
    """Its decimals as numbers, and their mark. Among another file's cells, 1.944 is anyone's guess.

    Whole numbers stay as they are written, since they may be IDs.
    """
    samples = {name: spread_sample(cells) for name, cells in table.cells.items()}
    marked = [
        name
        for name, sample in samples.items()
        if sample.dtype.kind == "O"
        and table.cells[name].astype("str").str.contains("[.,]").any()
        and looks_numeric(sample)
    ]
    reader = NumberReader(table, marked, decimal, learned)
    plain = {}
    for name in marked:
        numbers = reader.read(name)
        plain[name] = pd.Series(numbers.values, table.cells.index)
        if len(numbers.unreadable):
            plain[name] = plain[name].astype(object)
            plain[name].iloc[numbers.unreadable.index] = numbers.unreadable.to_numpy(object)
    return replace(table, cells=table.cells.assign(**plain)), min(reader.marks_used, default=None)
