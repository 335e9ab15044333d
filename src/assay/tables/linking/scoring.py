"""From the raw tables of new parts to rows that a model can score, by the links that it stored."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from assay.errors import AssayError, quoted
from assay.parameters.sections import Duplicates, ReadingSettings
from assay.signals.curves import Curves
from assay.signals.memory import Memory
from assay.tables.formats.layout import RawTable
from assay.tables.linking.describing import Parts, log_of
from assay.tables.linking.gathering import gather
from assay.tables.linking.join_reports import describe_join, is_uneventful
from assay.tables.linking.joins import JoinedTable
from assay.tables.linking.long_form import named_by_file
from assay.tables.sources.source import Source
from assay.tables.sources.stacking import in_large_pieces
from assay.tables.typing.attachments import Join, LongForm
from assay.tables.typing.schema import Schema
from assay.text.names import match_headers

# Rows may come in any order within so many cells. Beyond that, a unit's must be in order of time.
UNORDERED_CELLS = 10_000_000
MAX_DETAIL_CELLS = 20_000_000  # at a time

Chunks = Iterable[RawTable]


@dataclass(frozen=True)
class NewSources:
    table: Source | RawTable
    joins: Sequence[Source | RawTable] = ()
    curves: Source | RawTable | None = None


@dataclass(frozen=True)
class NewTables:
    chunks: Chunks
    joins: Sequence[RawTable] = ()
    curves: Chunks | None = None


@dataclass(frozen=True)
class Linker:
    schema: Schema
    reading: ReadingSettings
    duplicates: Duplicates = "agree"
    with_target: bool = False  # whether a joined table may bring the target

    def stream(self, sources: NewSources, *, at_once: bool = False) -> Iterator[Parts]:
        """Yield at least one piece, in the order of the table's rows."""
        schema, decimal, new = self.schema, self.reading.decimal, self._open(sources, at_once)
        if new.curves is not None and not schema.long_form:
            raise AssayError("This model was trained without curves. Leave out --curves.")
        joins = self._joined_tables(new.joins)
        chunks = new.chunks
        if schema.history:
            chunks = in_large_pieces(chunks, UNORDERED_CELLS, decimal)
        memory = Memory(schema.history) if schema.history else None
        for parts, curves in self._linked(chunks, new.curves, joins):
            self._check_joined(parts.table)
            if schema.curves and curves:
                yield from self._in_batches(parts, curves, memory)
            else:
                yield self._remembering(parts, memory)

    def whole(self, sources: NewSources) -> Parts:
        first, *others = pieces = list(self.stream(sources, at_once=True))
        if not others:
            return first
        (table,) = in_large_pieces([each.table for each in pieces], np.inf, first.decimal)
        details = [each.details for each in pieces if each.details is not None]
        return pieces[-1]._replace(table=table, details=np.vstack(details) if details else None)

    def _open(self, sources: NewSources, at_once: bool) -> NewTables:
        table, form, other = sources.table, self.schema.long_form, self.reading.for_other_tables()
        is_long = form and sources.curves is None
        joined = [name for join in self.schema.joins for name in join.columns if sources.joins]
        columns = [name for name in self.schema.input_names if name not in joined]
        if isinstance(table, Source) and at_once and not is_long:
            table = table.read(self.reading, columns)

        def chunks(
            source: Source | RawTable, reading: ReadingSettings, columns: list[str]
        ) -> Chunks:
            return source.chunks(reading, columns) if isinstance(source, Source) else [source]

        return NewTables(
            chunks(table, self.reading, columns),
            [each.read(other) if isinstance(each, Source) else each for each in sources.joins],
            chunks(sources.curves, other, form.channels if form else [])
            if sources.curves
            else None,
        )

    def _joined_tables(self, given: Sequence[RawTable]) -> list[JoinedTable]:
        """Each table goes to the join whose columns it has, so their order does not matter."""
        target, needed = self.schema.target.name, self.schema.needed
        joins, tables = list(self.schema.joins), {}
        for table in given:
            fits = [_share_present(join, table, [*needed, target]) for join in joins]
            if not any(fits):
                known = quoted(join.table for join in self.schema.joins) or "no table"
                raise AssayError(
                    f"{table.name} has none of the columns that the model joins. It was trained "
                    f"with {known} in --join."
                )
            tables[self.schema.joins.index(joins.pop(int(np.argmax(fits))))] = table
        ready = []
        for number, table in sorted(tables.items()):
            join = self.schema.joins[number]
            if not self.with_target and target in join.columns:
                wanted = {name: own for name, own in join.columns.items() if name in needed}
                join = replace(join, columns=wanted)
            if join.columns:
                ready.append(JoinedTable(join, table, self.reading, self.duplicates, target))
        return ready

    def _joined(self, table: RawTable, joins: list[JoinedTable]) -> Parts:
        for each in joins:
            table = each.attach(table)
        notes = [describe_join(each) for each in joins if not is_uneventful(each)]
        return Parts(table, decimal=self.reading.decimal, notes=notes)

    def _check_joined(self, table: RawTable) -> None:
        for join in self.schema.joins:
            needed = [name for name in join.columns if name in self.schema.needed]
            if needed and not match_headers(needed, table.cells.columns):
                raise AssayError(
                    f"{table.name} lacks {quoted(needed)}, which the model took from {join.table}. "
                    "Give such a table with --join, or add the columns."
                )

    def _linked(
        self, chunks: Chunks, long: Chunks | None, joins: list[JoinedTable]
    ) -> Iterator[tuple[Parts, Curves | None]]:
        form = self.schema.long_form
        if form and long is None:
            yield self._from_long_form(iter(chunks), form, joins)
            return
        if form and long and form.is_named_by_file:
            long = named_by_file(long, *form.keys.values())
        gathered = gather(long, form, self.reading, self.duplicates) if form and long else None
        for chunk in chunks:
            parts, curves = self._joined(chunk, joins), None
            if gathered:
                curves, spellings = gathered.curves_of(parts.table)
                notes = [*parts.notes, *gathered.parts.notes, *spellings.remarks()]
                parts = parts._replace(notes=notes)
            yield parts, curves

    def _from_long_form(
        self, chunks: Iterator[RawTable], form: LongForm, joins: list[JoinedTable]
    ) -> tuple[Parts, Curves]:
        """Where no curves are given, the table itself must hold them."""
        first = next(chunks)
        if not match_headers(form.channels, first.cells.columns):
            raise AssayError(
                f"The model needs each part's curves of {quoted(form.channels)}, and {first.name} "
                "has none. Give them with --curves."
            )
        if len(match_headers(form.keys, first.cells.columns)) == len(form.keys):
            form = replace(form, keys={name: name for name in form.keys})
        of_the_part = [column.name for column in self.schema.columns]
        of_the_part += [name for each in joins for name in each.join.own_links]
        target = self.schema.target.name
        gathered = gather(
            chain([first], chunks), form, self.reading, self.duplicates, of_the_part, target
        )
        cells = gathered.parts.cells.rename(columns={own: name for name, own in form.keys.items()})
        parts = self._joined(replace(gathered.parts, cells=cells, notes=[]), joins)
        return parts._replace(notes=[*gathered.parts.notes, *parts.notes]), gathered.curves

    def _in_batches(self, parts: Parts, curves: Curves, memory: Memory | None) -> Iterator[Parts]:
        features, table = self.schema.curves, parts.table
        assert features, "only a model with curves gets any"
        count = len(table.cells)
        # History must see all the rows that may come in any order.
        size = max(count, 1) if memory else MAX_DETAIL_CELLS // len(features.details)
        for start in range(0, max(count, 1), size):
            rows = np.arange(start, min(start + size, count))
            batch = replace(table, cells=table.cells.iloc[rows], first_row=table.first_row + start)
            described = parts._replace(table=batch).with_curves(features, curves.take(rows))
            yield self._remembering(described, memory)

    def _remembering(self, parts: Parts, memory: Memory | None) -> Parts:
        if memory is None:
            return parts
        log = log_of(parts.table, parts.features(self.schema).x, self.schema, memory.history)
        if memory.comes_too_late(log).any():
            raise AssayError(
                f"{parts.table.name} is too large to sort, and a unit's rows in it go back in "
                f'time. Sort it by "{memory.history.time}", the oldest first.'
            )
        return parts.with_history(memory(log))


def _share_present(join: Join, table: RawTable, used: list[str]) -> float:
    headers = [own for name, own in join.columns.items() if name in used]
    headers = headers or list(join.columns.values())
    present = len(match_headers(headers, table.cells.columns))
    linking = join.joined_links
    linked = len(match_headers(linking, table.cells.columns))
    return (present + linked) / (len(headers) + len(linking)) if present else 0
