"""The training tables, step by step from as they were given to one row for each part."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import chain

import numpy as np

from assay.errors import AssayError, quoted
from assay.parameters.sections import IngestionSettings, ReadingSettings
from assay.signals.curves import Curves
from assay.tables.findings import Finding
from assay.tables.formats.layout import RawTable
from assay.tables.linking.gathering import gather
from assay.tables.linking.join_plans import plan_join
from assay.tables.linking.join_reports import describe_join, is_uneventful
from assay.tables.linking.joins import JoinedTable
from assay.tables.linking.keys import no_key, plan_link, shared_keys
from assay.tables.linking.long_form import named_by_file, plan_long_form
from assay.tables.sources.stacking import in_large_pieces
from assay.tables.typing.attachments import Join, LongForm
from assay.text.names import find_column, match_headers
from assay.text.wording import counted

SAMPLE_CELLS = 1_000_000
USUALLY = 0.9


@dataclass(frozen=True)
class LongTable:
    """A table that is read only in chunks, as its cells would not fit the memory."""

    name: str
    chunks: Iterable[RawTable]
    digest: str = ""

    def sampled(self, decimal: str | None) -> tuple[RawTable, Iterator[RawTable]]:
        """Its first rows, and all its chunks."""
        pieces = in_large_pieces(self.chunks, SAMPLE_CELLS, decimal)
        first = replace(next(pieces), name=self.name)
        return first, chain([first], pieces)


@dataclass(frozen=True)
class GivenTables:
    table: RawTable | LongTable
    test: RawTable | LongTable | None = None
    joins: list[RawTable] = field(default_factory=list)
    curves: LongTable | None = None


@dataclass(frozen=True)
class PartTables:
    """`curves` has one for each row of the table, and then of the test table."""

    table: RawTable
    test: RawTable | None
    joins: list[Join] = field(default_factory=list)
    long_form: LongForm | None = None
    curves: Curves | None = None
    attached: dict[str, str] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    # Columns of a table in long form that no part has, but which a flag may name.
    reading_columns: list[str] = field(default_factory=list)


def one_row_for_each_part(
    given: GivenTables, reading: ReadingSettings, settings: IngestionSettings
) -> PartTables:
    table, test = given.table, given.test
    if isinstance(table, RawTable):
        assert not isinstance(test, LongTable), "--per holds for both tables"
        return PartTables(table, test)
    if given.curves:
        raise AssayError("Curves come either from --curves or, with --per, from TABLE. Choose one.")
    sample, chunks = table.sampled(reading.decimal)
    key = find_column(settings.per or "", sample.cells.columns, table.name, "--per")
    plan = plan_long_form(
        sample, plan_link(sample, sample, {key: key}, reading.day_first), reading, settings
    )
    # A clock that does not order the readings still dates the part.
    of_the_part = plan.of_the_part + plan.dates

    def parts_of(long: LongTable, chunks: Iterable[RawTable]) -> tuple[RawTable, Curves]:
        gathered = gather(
            chunks, plan.form, reading, settings.duplicates, of_the_part, settings.target
        )
        return replace(gathered.parts, name=long.name, digest=long.digest), gathered.curves

    parts, curves = parts_of(table, chunks)
    test_parts = None
    if isinstance(test, LongTable):
        test_parts, test_curves = parts_of(test, test.chunks)
        curves = curves.followed_by(test_curves)
    return PartTables(
        parts,
        test_parts,
        long_form=plan.form,
        curves=curves,
        findings=[Finding("curves", plan.describe(table.name), severity="note")],
        reading_columns=plan.form.headers + plan.unused,
    )


def attach_joins(
    parts: PartTables, others: list[RawTable], reading: ReadingSettings, settings: IngestionSettings
) -> PartTables:
    for other in others:
        join = plan_join(parts.table, other, reading, settings)
        ready = JoinedTable(join, other, reading, settings.duplicates, settings.target)
        table = ready.attach(parts.table)
        words, counts = describe_join(ready), ready.counts
        if not counts.matched:
            remedy = "Check the times, or raise --within."
            if not join.times:
                remedy = f"Its keys are like {quoted(ready.keys.distinct[:3])}: check --on."
            raise AssayError(f"{words} {remedy}")
        _check_has_good_parts(ready, settings.target)
        join = replace(
            ready.join,
            is_strict=counts.spellings.are_all_parted,
            usually_matches=counts.matched >= USUALLY * counts.rows,
        )
        finding = Finding(
            "join",
            " ".join([words, *other.notes]),
            list(join.keys),
            severity="note" if is_uneventful(ready) else "warning",
        )
        parts = replace(
            parts,
            table=table,
            test=parts.test and ready.attach(parts.test),
            joins=[*parts.joins, join],
            attached=parts.attached | {other.name: other.digest},
            findings=[*parts.findings, finding],
        )
    if settings.within and not any(join.times for join in parts.joins):
        raise AssayError(
            "--within joins a log by time, and no --join table is one. Name the time with --on, or "
            "leave out --within."
        )
    return parts


def _check_has_good_parts(joined: JoinedTable, target: str | None) -> None:
    unmatched = joined.counts.rows - joined.counts.matched
    for header in match_headers([target or ""], joined.values.columns).values():
        if unmatched and len(results := joined.values[header].dropna().unique()) == 1:
            raise AssayError(
                f"{joined.name} lists only parts with {quoted(results)}, and {unmatched:,} rows "
                "are not in it. Add the inspected parts that had another result."
            )


def attach_curves(
    parts: PartTables, long: LongTable, reading: ReadingSettings, settings: IngestionSettings
) -> PartTables:
    long, is_named_by_file = _with_file_names(long, parts.table, settings.join_on)
    sample, chunks = long.sampled(reading.decimal)
    if not (keys := shared_keys(settings.join_on, parts.table, sample)):
        raise no_key(parts.table, sample)
    plan = plan_long_form(
        sample, plan_link(parts.table, sample, keys, reading.day_first), reading, settings
    )
    gathered = gather(chunks, plan.form, reading, settings.duplicates)
    curves, spellings = gathered.curves_of(parts.table)
    lacking = int(np.count_nonzero(curves.lengths == 0))
    if lacking == len(curves.lengths):
        ours = parts.table.cells[list(keys)].iloc[:3, 0]
        raise AssayError(
            f"No row of {parts.table.name} has a curve in {long.name}. Their keys are like "
            f"{quoted(ours)} and {quoted(gathered.index.keys[:3])}: check --on."
        )
    sentences = [
        replace(plan, unused=plan.unused + _not_in(parts.table, plan.of_the_part)).describe(
            long.name
        ),
        f"{len(curves.lengths) - lacking:,} of {counted(len(curves.lengths), 'row')} have one.",
        *spellings.remarks(),
        *gathered.parts.notes,
    ]
    if parts.test:
        curves = curves.followed_by(gathered.curves_of(parts.test)[0])
    is_odd = lacking or spellings.joined or spellings.parted
    finding = Finding("curves", " ".join(sentences), severity="warning" if is_odd else "note")
    return replace(
        parts,
        long_form=replace(
            plan.form, is_strict=spellings.are_all_parted, is_named_by_file=is_named_by_file
        ),
        curves=curves,
        attached=parts.attached | {long.name: long.digest},
        findings=[*parts.findings, finding],
        reading_columns=sample.cells.columns.tolist(),
    )


def _with_file_names(long: LongTable, parts: RawTable, on: list[str]) -> tuple[LongTable, bool]:
    """A folder's files that hold no key are taken to be named after the first column of --on."""
    chunks = iter(long.chunks)
    first = next(chunks)
    chunks = chain([first], chunks)
    if not on or first.name == long.name or shared_keys(on, parts, first):
        return replace(long, chunks=chunks), False
    return replace(long, chunks=named_by_file(chunks, on[0].rpartition("=")[2])), True


def _not_in(table: RawTable, headers: list[str]) -> list[str]:
    known = match_headers(headers, table.cells.columns)
    return [header for header in headers if header not in known]
