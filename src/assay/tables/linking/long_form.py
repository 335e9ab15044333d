"""Telling what the columns of a table in long form are: the step, the channels, and the rest."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from itertools import product
from pathlib import PurePosixPath

import numpy as np
import pandas as pd

from assay.errors import AssayError, quoted
from assay.parameters.sections import IngestionSettings, ReadingSettings
from assay.signals.curves import Curves
from assay.tables.formats.layout import RawTable
from assay.tables.linking.keys import UNMATCHED, Keys
from assay.tables.typing.attachments import Link, LongForm
from assay.tables.typing.cells import infer_kind
from assay.tables.typing.dates import is_day_first, looks_like_times_of_day
from assay.tables.typing.numbers import NumberReader
from assay.tables.typing.schema import Kind
from assay.text import hints
from assay.text.names import find_column, match_headers

MOSTLY, NEARLY_ALWAYS = 0.9, 0.999
MIN_RECURRENCE = 10  # parts for each value of a shared step
MIN_VARYING_SHARE = 0.05  # of the parts; in fewer, a column that changes has a slip
MIN_READINGS = 2  # of a usual part
STEP_TOLERANCE, JITTER = 0.02, 0.3  # of the usual step


@dataclass(frozen=True)
class LongFormPlan:
    form: LongForm
    of_the_part: list[str]  # the columns that do not change within a part
    dates: list[str]  # and those of dates that do
    unused: list[str]

    def describe(self, table: str) -> str:
        order = f'"{self.form.step}"' if self.form.step else "the file"
        words = f"Curves of {quoted(self.form.channels)} from {table}, in the order of {order}."
        return f"{words} Not used: {quoted(self.unused)}." if self.unused else words


def plan_long_form(
    sample: RawTable, link: Link, reading: ReadingSettings, settings: IngestionSettings
) -> LongFormPlan:
    """From the table's first rows."""
    keys, parts = link.keys, Keys.of_other(sample, link).codes
    _check_is_long(sample, parts, keys)
    has_key = parts != UNMATCHED
    cells, parts = sample.cells.mask(sample.cells == "")[has_key], parts[has_key]
    others = [header for header in cells if header not in keys.values()]
    changes = (cells[others].groupby(parts).nunique() > 1).mean() >= MIN_VARYING_SHARE
    # The target is never a channel, and changes in it are refused once all rows are read.
    for header in match_headers([settings.target or ""], others).values():
        changes[header] = False
    kinds = {header: infer_kind(header, cells[header]) for header in changes.index[changes]}
    numeric = [header for header, kind in kinds.items() if kind == "number"]
    reader = NumberReader(sample, numeric, reading.decimal)
    numbers = {header: reader.read(header).values[has_key] for header in numeric}

    dates = [header for header, kind in kinds.items() if kind == "date"]
    axes = [header for header in numeric if _is_an_axis(header, numbers[header], parts)]
    axes = axes if len(axes) < len(numeric) else axes[:-1]
    clocks = [
        each
        for each, kind in kinds.items()
        if kind == "category" and looks_like_times_of_day(cells[each])
    ]
    if not axes and settings.step is None:
        _check_is_not_stacked(sample.name, cells, kinds, numbers, parts)
    # A step is finer than most clocks, and the file's order settles ties.
    step = next(
        iter(sorted(axes, key=lambda each: not hints.names_a_step(each)) + clocks + dates), None
    )
    if settings.step is not None:
        step, axes = None, []
    if settings.step:
        step = find_column(settings.step, others, sample.name, "ingestion.step")
    kept, dropped = (
        match_headers(names, others).values() for names in (settings.keep, settings.drop)
    )
    channels = [
        header
        for header in numeric
        if header != step and header not in dropped and (header not in axes or header in kept)
    ]
    if known := match_headers(channels, settings.earlier_roles):
        # Whatever feeds the champion must be able to feed its successor.
        channels = [header for header in channels if header in known or header in kept]
    if not channels:
        raise AssayError(
            f"{sample.name} has no column of numbers that changes within a part, so it holds no "
            "curves. Use --join for one row for each part."
        )
    day_first = link.day_first
    if step in dates:
        day_first = is_day_first(cells[step], str(step), sample.name, day_first)
    link = replace(link, day_first=day_first, decimal=min(reader.marks_used, default=None))
    form = LongForm(**asdict(link), step=step, channels=channels)
    unused = [header for header in kinds if header not in form.headers + dates]
    return LongFormPlan(form, [each for each in others if each not in kinds], dates, unused)


def _check_is_long(sample: RawTable, parts: np.ndarray, keys: dict[str, str]) -> None:
    if not len(parts) or np.mean(parts == UNMATCHED) > 0.5:
        raise AssayError(
            f"Most rows of {sample.name} have no {quoted(keys.values())}. Fill it in for every "
            "reading."
        )
    if np.median(np.bincount(parts[parts != UNMATCHED])) < MIN_READINGS:
        raise AssayError(
            f"{sample.name} has one row for most values of {quoted(keys.values())}, so it holds no "
            "curves. Name the column that a part's readings share, or use --join."
        )


def _check_is_not_stacked(
    table: str,
    cells: pd.DataFrame,
    kinds: dict[str, Kind],
    numbers: dict[str, np.ndarray],
    parts: np.ndarray,
) -> None:
    """A historian may export a step, a channel's name and one value in each row."""
    names = [header for header, kind in kinds.items() if kind == "category"]
    for name, step in product(names, numbers if len(numbers) == 2 else []):
        curves = pd.DataFrame({"part": parts, "channel": cells[name].array}).groupby(
            ["part", "channel"], dropna=False
        )
        if curves.size().median() > MIN_READINGS and _is_an_axis(
            step, numbers[step], curves.ngroup().to_numpy()
        ):
            raise AssayError(
                f'In {table}, "{step}" starts again for each "{name}". If those are channels, give '
                "each a column of its own. If they are phases, set ingestion.step to false."
            )


def _is_an_axis(header: str, values: np.ndarray, parts: np.ndarray) -> bool:
    """Its values are the same for all parts, or rise by one step in all. A name only tips it."""
    order = np.lexsort([values, parts])
    within = np.diff(parts[order]) == 0
    steps = pd.Series(np.diff(values[order])[within], parts[order][1:][within])
    # By the usual part, since a few may have been recorded twice.
    distinct_shares = (steps > 0).groupby(level=0).mean()
    if not distinct_shares.median() >= MOSTLY:
        return False
    in_the_file = np.diff(values[np.argsort(parts, kind="stable")])[within]
    runs_on = max(np.mean(in_the_file > 0), np.mean(in_the_file < 0)) >= MOSTLY
    distinct, deviations = len(np.unique(values)), np.abs(steps / steps[steps > 0].median() - 1)

    is_even = (deviations[steps > 0] <= STEP_TOLERANCE).mean() >= MOSTLY
    is_shared = parts.max() > 0 and distinct <= np.bincount(parts).max()
    # The first rows of a shuffled file hold only some of each part's steps.
    never_twice = (distinct_shares == 1).mean() >= NEARLY_ALWAYS
    is_shared |= not runs_on and never_twice and distinct <= len(values) / MIN_RECURRENCE
    is_nearly_even = runs_on or deviations.median() <= JITTER
    return bool(is_even or is_shared or (is_nearly_even and hints.names_a_step(header)))


def in_long_form(curves: Curves, parts: pd.DataFrame, form: LongForm) -> pd.DataFrame:
    """The readings in their order, each with the key of its row of `parts`."""
    keys = parts[list(form.keys)].rename(columns=form.keys)
    table = keys.iloc[np.repeat(np.arange(len(parts)), curves.lengths)].reset_index(drop=True)
    steps = {form.step: table.index} if form.step else {}
    return table.assign(**steps, **dict(zip(curves.channels, curves.readings, strict=True)))


def named_by_file(chunks: Iterable[RawTable], key: str) -> Iterator[RawTable]:
    """With the name of its file as the key of each chunk that has none."""
    for chunk in chunks:
        if not match_headers([key], chunk.cells.columns):
            stem = PurePosixPath(chunk.name.removesuffix(".gz")).stem
            chunk = replace(chunk, cells=chunk.cells.assign(**{key: stem}))
        yield chunk
