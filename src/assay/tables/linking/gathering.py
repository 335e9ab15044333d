"""From chunks of a table in long form to its curves. Only the readings are held, as numbers."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from assay.errors import AssayError, quoted
from assay.parameters.sections import Duplicates, ReadingSettings
from assay.signals.curves import Curves
from assay.tables.formats.layout import RawTable
from assay.tables.limits import MAX_READINGS, check_limit
from assay.tables.linking.keys import UNMATCHED, KeyIndex, Keys, Spellings, find_headers
from assay.tables.linking.repeated_curves import without_repeats
from assay.tables.typing.attachments import LongForm
from assay.tables.typing.cells import infer_kind
from assay.tables.typing.dates import read_times_of_day
from assay.tables.typing.moments import read_moments
from assay.tables.typing.numbers import NumberReader
from assay.tables.typing.schema import Kind
from assay.text.names import label_key, match_headers

DAY = 24 * 3600


@dataclass(frozen=True)
class Gathered:
    """One curve and one row of `parts` for each key, in the order of their first readings."""

    curves: Curves
    index: KeyIndex
    parts: RawTable
    form: LongForm

    def curves_of(self, table: RawTable) -> tuple[Curves, Spellings]:
        indices, spellings = self.index.find(Keys.of_parts(table, self.form))
        return self.curves.take(indices), spellings


def gather(
    chunks: Iterable[RawTable],
    form: LongForm,
    reading: ReadingSettings,
    duplicates: Duplicates,
    of_the_part: Iterable[str] = (),
    target: str | None = None,
) -> Gathered:
    """Each part gets its first value of the columns `of_the_part`, where the table has them."""
    gatherer = _Gatherer(form, reading, list(of_the_part))
    for chunk in chunks:
        gatherer.add(chunk)
    return gatherer.finish(duplicates, target)


class _Gatherer:
    def __init__(self, form: LongForm, reading: ReadingSettings, of_the_part: list[str]) -> None:
        self.form, self.reading = form, reading
        changing = [form.step, *form.channels]
        self.of_the_part = [*form.keys.values(), *(c for c in of_the_part if c not in changing)]
        self.number_of_key: dict[str, int] = {}
        self.parts: list[np.ndarray] = []
        self.steps: list[np.ndarray] = []
        self.readings: list[np.ndarray] = []
        self.described: list[pd.DataFrame] = []
        self.step_kind: Kind | None = None  # a clock without a date is a category
        self.unreadable = self.without_key = 0

    def add(self, chunk: RawTable) -> None:
        self.last_chunk, form = chunk, self.form
        keys = Keys.of_other(chunk, form)
        numbers = [
            self.number_of_key.setdefault(key, len(self.number_of_key)) for key in keys.distinct
        ]
        parts = np.array([*numbers, UNMATCHED], np.int32)[keys.codes]
        has_key = parts != UNMATCHED
        self.without_key += int(np.count_nonzero(~has_key))
        self.parts.append(parts[has_key])
        self.readings.append(self._channels(chunk)[:, has_key])
        total = sum(each.size for each in self.readings)
        check_limit(chunk.name, total, MAX_READINGS, "readings", "Use fewer parts, or thin them.")

        steps = self._steps(chunk, form.step) if form.step else np.zeros(len(parts))
        self.steps.append(steps[has_key])

        present = match_headers(dict.fromkeys(self.of_the_part), chunk.cells.columns)
        names = {header: name for name, header in present.items()}
        described = chunk.cells[[each for each in chunk.cells if each in names]].set_axis(parts)
        is_new = ~described.duplicated().to_numpy() & has_key
        self.described.append(described[is_new].rename(columns=names))

    def _steps(self, chunk: RawTable, step: str) -> np.ndarray:
        (header,) = find_headers([step], chunk, "which orders the readings")
        cells = chunk.cells[header]
        self.step_kind = self.step_kind or infer_kind(step, cells)
        if self.step_kind == "category" and cells.astype("str").str.contains(":").any():
            return read_times_of_day(cells).dt.total_seconds().to_numpy()
        are_dates = self.step_kind == "date"
        return read_moments(chunk, [header], are_dates=are_dates, day_first=self.form.day_first)

    def _channels(self, chunk: RawTable) -> np.ndarray:
        headers = find_headers(self.form.channels, chunk, "of which the model needs a curve")
        reader = NumberReader(chunk, headers, self.reading.decimal, self.form.decimal)
        channels = [reader.read(header) for header in headers]
        self.unreadable += sum(len(channel.unreadable) for channel in channels)
        return np.array([channel.values for channel in channels], np.float32)

    def finish(self, duplicates: Duplicates, target: str | None) -> Gathered:
        parts, steps = np.concatenate(self.parts), np.concatenate(self.steps)
        readings = np.concatenate(self.readings, axis=1)
        self.parts, self.steps, self.readings = [], [], []
        if self.step_kind == "category":
            # A curve that seems to last most of a day has run past midnight.
            steps = (
                steps
                + DAY
                * (pd.Series(steps).groupby(parts).transform("max") - steps > DAY / 2).to_numpy()
            )
        to_the_next = np.diff(parts)
        if not np.all((to_the_next > 0) | ((to_the_next == 0) & (steps[1:] >= steps[:-1]))):
            order = np.lexsort([steps, parts])
            readings, steps = readings[:, order], steps[order]
        curves = Curves(self.form.channels, readings, np.bincount(parts))

        cells = self._one_row_for_each_part(target)
        if self.step_kind == "date":
            cells[self.form.step] = pd.to_datetime(steps[curves.starts], unit="s").round("ms")
        notes = self._notes()
        if self.form.step:
            curves, remarks = without_repeats(curves, steps, duplicates, list(self.number_of_key))
            notes += remarks
        table = replace(self.last_chunk, cells=cells, first_row=0, notes=notes)
        index = KeyIndex(pd.Index(self.number_of_key, dtype="str"), is_strict=self.form.is_strict)
        return Gathered(curves, index, table, self.form)

    def _one_row_for_each_part(self, target: str | None) -> pd.DataFrame:
        described = pd.concat(self.described)
        described = described.mask(described == "")
        for header in match_headers([target or ""], described.columns).values():
            counts = described[header].map(label_key, "ignore").groupby(level=0).nunique()
            if len(mixed := counts.index[counts > 1]):
                keys = list(self.number_of_key)
                raise AssayError(
                    f'"{header}" changes within {len(mixed):,} part(s) of {self.last_chunk.name}, '
                    f"such as {quoted([keys[mixed[0]]])}. Give each part one value, or use "
                    "--history --unit to predict it for every row."
                )
        return described.groupby(level=0).first().reset_index(drop=True)

    def _notes(self) -> list[str]:
        notes = list(self.last_chunk.notes)
        if self.without_key:
            notes.append(f"Skipped {self.without_key:,} reading(s) without a key.")
        if self.unreadable:
            notes.append(f"{self.unreadable:,} reading(s) are no numbers, and count as gaps.")
        return notes
