"""The groupings and orders that a table's rows suggest, before any outcome is weighed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from assay.challenge.hidden_lots import constant_together
from assay.challenge.rivals import Rival, as_sortable, column_codes, combined_codes
from assay.challenge.twins import count_clusters, has_twins
from assay.tables import patterns
from assay.tables.splitting.units import repeats_are_natural
from assay.tables.typing.roles import are_codes, is_whole, moments_of
from assay.tables.typing.schema import AS_ASKED
from assay.tables.typing.typed_table import TypedTable
from assay.text import hints

# With fewer than `MANY_GROUPS` values, a column must look like lots in some other way.
MIN_GROUPS, MIN_NUMERIC_GROUPS, MANY_GROUPS = 5, 8, 20
MAX_GROUPS_PER_ROW, MAX_GROUP_SHARE = 0.95, 0.4
LOT_CODE_DIGITS = 3  # "M4" and "C12" name equipment, and "L0412" a lot
MIN_SERIAL = 10_000  # numbers from here on are labels or days more often than measurements
MAX_DESIGN_LEVELS = 5
NEARLY_DISTINCT = 0.7
MIN_CLOCK_STEPS = 10
MIN_MEASURED_VALUES, CONTINUOUS_VALUES = 10, 200
MAX_TWIN_COLUMNS, MAX_PIECES = 200, 4
MIN_RUN_ROWS = 4  # on average, where products are made in campaigns
DESIGN_SHARE = 0.6  # of the inputs that are factors
MIN_SECTION_ROWS, MIN_ROWS_OF_A_MACHINE = 10, 5


@dataclass(frozen=True, eq=False)
class Suggestion:
    rival: Rival
    keys: np.ndarray
    # New rows are expected to have the same values, as with machines.
    recurs: bool = False
    # An order that may as well be a measurement, until the target is seen to wander along it.
    is_doubtful: bool = False


class Suggestions:
    def __init__(self, table: TypedTable) -> None:
        self.table, schema = table, table.schema
        given = [column for column in schema.columns if not column.formula]
        self.cells = {c.name: table.rows[c.name] for c in given if c.role != "target"}
        self.kept = {c.name for c in schema.inputs if c.reason == AS_ASKED}
        self.codes = {name: column_codes(cells) for name, cells in self.cells.items()}
        self.distinct = {name: int(codes.max()) + 1 for name, codes in self.codes.items()}
        self.numbers = [c.name for c in given if c.role == "feature" and c.kind == "number"]
        # A curve's overview may show twins and clusters, but it labels and orders nothing.
        self.own = [c.name for c in given if c.name in self.cells and not c.is_from_curves]
        time = schema.time or next(filter(self._is_a_running_count, self.own), None)
        self.moments = moments_of(as_sortable(table.rows[time])) if time else None

    def groupings(self) -> list[Suggestion]:
        # Where several columns give the same groups, the one that names them should stand for all.
        names = sorted(self.own, key=lambda name: (name in self.numbers, not self._is_whole(name)))
        named = [
            Suggestion(Rival("values", [name]), self.codes[name], name in self._recurring)
            for name in names
            if name not in self.kept and self._could_be_lots(name)
        ]
        return named + self._that_form_groups(self._without_a_column())

    def _that_form_groups(self, rivals: Iterable[Rival]) -> list[Suggestion]:
        return [
            Suggestion(rival, groups, self._recur_in_time(groups))
            for rival in rivals
            if _are_groups(groups := rival.keys(self.table))
        ]

    def equipment(self) -> list[np.ndarray]:
        """The codes of the features whose values recur, and are labels or the user's choice."""
        return [
            self.codes[name]
            for name in self._recurring
            if name in self.table.schema.input_names
            and (name not in self.measured or name in self.kept or self._is_whole(name))
            and self.distinct[name] <= len(self.table.rows) / MIN_ROWS_OF_A_MACHINE
        ]

    def close_rows(self, names: list[str]) -> list[Suggestion]:
        """Twins and clusters in these measurements."""
        if len(names) < 2 or repeats_are_natural(self.table.x):
            return []
        names = names[:MAX_TWIN_COLUMNS]
        values = self.table.rows[names].to_numpy(float)
        rivals = [Rival("twins", names)] if has_twins(values) else []
        # A few clusters of curves are kinds of fault or of product, and only many are lots.
        least = 1 if set(names) <= set(self.own) else MANY_GROUPS
        if (count := count_clusters(values)) >= least:
            rivals.append(Rival("clusters", names, count))
        return self._that_form_groups(rivals)

    def orders(self, y: np.ndarray) -> list[Suggestion]:
        """`y` is the training rows' target, since a file that is sorted by it has no order left."""
        inputs = self.table.schema.input_names
        # An experiment's runs are listed by their settings, and its last ones test nothing.
        if len(inputs) > 1 and np.mean(list(map(self._is_a_factor, inputs))) >= DESIGN_SHARE:
            return []
        counters = [name for name in self.own if self._could_count(name)]
        found = [Suggestion(rival, rival.keys(self.table)) for rival in self._calendars()]
        for name in counters:
            rival = Rival("order", [name])
            is_doubtful = name in self.numbers and not self._is_a_clock(name, counters)
            found.append(Suggestion(rival, rival.keys(self.table), is_doubtful=is_doubtful))
        follows_one = any(patterns.file_follows(each.keys) for each in found)
        if not follows_one and not _is_sorted(y) and (by_place := self._file_order()):
            found.append(Suggestion(by_place, by_place.keys(self.table)))
        return found

    @cached_property
    def measured(self) -> list[str]:
        """The columns in which twins can show. Counters would part every retest, and so would
        the noise in a curve's extremes."""
        curves = self.table.schema.curves
        usable = {*self.own, *(curves.outline if curves else [])}
        return [
            name
            for name in self.numbers
            if name in usable
            and self.distinct[name] >= MIN_MEASURED_VALUES
            and not patterns.file_follows(self.cells[name].to_numpy())
        ]

    def is_continuous(self, name: str) -> bool:
        """Rows that are merely close in a few settings are no lot."""
        enough = min(len(self.table.rows) / 4, CONTINUOUS_VALUES)
        return name in self.measured and self.distinct[name] >= enough

    def _could_be_lots(self, name: str) -> bool:
        cells, codes = self.cells[name], self.codes[name]
        if not _are_groups(codes):
            return False
        if cells.dtype.kind == "M" or (hints.names_a_group(name) and name not in self.measured):
            return True
        if cells.dtype.kind == "f":
            return self._numbers_could_be_lots(name)
        is_many = self.distinct[name] >= MANY_GROUPS
        come_and_go = not self._lasts(codes) and not self._is_words(name)
        return is_many or come_and_go or are_codes(cells, LOT_CODE_DIGITS)

    def _numbers_could_be_lots(self, name: str) -> bool:
        cells, distinct = self.cells[name], self.distinct[name]
        values = cells.to_numpy()
        counts_up = self._is_whole(name) and np.ptp(cells.dropna()) == distinct - 1
        is_few = distinct < len(cells) / MIN_SECTION_ROWS
        if patterns.lie_together(self.codes[name]) or (
            is_few and not self._lasts(self.codes[name])
        ):
            return counts_up or distinct >= MIN_NUMERIC_GROUPS
        if distinct < MIN_NUMERIC_GROUPS or not patterns.have_like_sizes(self.codes[name]):
            return False
        if not patterns.fill_their_grid(values):
            return True
        # New rows will share a rounded measurement's values. But lots are numbered on a grid too.
        is_many = distinct >= MANY_GROUPS or cells.min() >= MIN_SERIAL or hints.names_a_group(name)
        return is_many and self._is_whole(name) and patterns.evenly_spread(values)

    @cached_property
    def _recurring(self) -> list[str]:
        """The columns whose values new rows will share. The rows speak first, and then the name."""
        found = []
        for name in self.own:
            codes = self.codes[name]
            if not 1 < self.distinct[name] <= len(codes) / 2:
                continue
            is_few = self.distinct[name] < MANY_GROUPS
            # So many values in turn in the file are lots, whatever a date beside them says.
            in_turn = not is_few and patterns.lie_together(codes)
            if self.moments is not None:
                recurs = self._recur_in_time(codes)
            else:
                # Turns and campaigns show that the file's order is the plant's.
                is_in_order = patterns.count_runs(codes) <= len(
                    codes
                ) / MIN_RUN_ROWS or patterns.take_turns(codes)
                recurs = self._lasts(codes) and (is_in_order or hints.names_equipment(name))
                recurs |= is_few and hints.names_equipment(name)
            is_equipment = hints.names_equipment(name) and self.moments is not None
            if name in self.kept or (recurs and (is_equipment or not in_turn)):
                found.append(name)
        return found

    def _without_a_column(self) -> Iterator[Rival]:
        count, schema = len(self.table.rows), self.table.schema
        repeated = {
            name: self.codes[name]
            for name in schema.input_names
            if 1 < self.distinct[name] <= count / 2 and name not in self.kept
        }
        for names in constant_together(repeated):
            groups = combined_codes([self.codes[name] for name in names])
            if patterns.have_like_sizes(groups) and not all(map(self._is_a_factor, names)):
                yield Rival("values", names)
        for column in schema.with_role("id"):
            pieces = re.findall(r"[^\W_]+", str(self.cells[column.name].dropna().head(1).sum()))
            for piece in (None, *range(1, min(len(pieces), MAX_PIECES))):
                yield Rival("serial", [column.name], piece=piece)

    def _calendars(self) -> Iterator[Rival]:
        """A year, a month and a day in three columns side by side."""
        names = self.own
        for three in zip(names, names[1:], names[2:], strict=False):
            if all(self.cells[name].dtype.kind == "f" and self._is_whole(name) for name in three):
                month, day, year = sorted(three, key=lambda name: self.cells[name].max())
                ranges = {year: (1990, 2100), month: (1, 12), day: (1, 31)}
                if all(
                    self.cells[name].dropna().between(*ends).all() for name, ends in ranges.items()
                ):
                    yield Rival("order", [year, month, day])

    def _is_a_running_count(self, name: str) -> bool:
        """Such as a shot counter. A mere row number may have been added after a shuffle."""
        cells = self.cells[name]
        is_numeric = name in self.numbers or self.table.schema.column(name).role == "id"
        if (
            not is_numeric
            or hints.names_a_row(name)
            or self.distinct[name] < NEARLY_DISTINCT * len(cells)
        ):
            return False
        values = pd.to_numeric(cells, errors="coerce").to_numpy(float)
        is_a_row_number = np.nan_to_num(
            values
        ).max() <= self.table.rows.index.max() + 1 and is_whole(pd.Series(values))
        return (
            patterns.file_follows(values) and patterns.evenly_spread(values) and not is_a_row_number
        )

    def _is_a_factor(self, name: str) -> bool:
        """As in a designed experiment, whose runs repeat a few levels of each."""
        return name in self.numbers and self.distinct[name] <= MAX_DESIGN_LEVELS

    def _could_count(self, name: str) -> bool:
        cells, distinct = self.cells[name], self.distinct[name]
        if cells.dtype.kind == "M":
            return distinct >= MIN_GROUPS
        if distinct < MIN_CLOCK_STEPS or name in self._recurring:
            return False
        is_distinct = distinct >= NEARLY_DISTINCT * cells.count()
        if cells.dtype.kind != "f":
            # Serial numbers and lots are given out in order.
            is_numbered = as_sortable(cells).nunique() >= NEARLY_DISTINCT * distinct
            return is_numbered and (is_distinct or self._could_be_lots(name))
        values = cells.to_numpy()
        if patterns.file_follows(values):
            return distinct >= 2 * MANY_GROUPS or patterns.evenly_spaced(values)
        return (is_distinct or cells.min() >= MIN_SERIAL) and patterns.are_uniform(values)

    def _is_a_clock(self, name: str, counters: list[str]) -> bool:
        values = self.cells[name].to_numpy()
        if hints.names_a_counter(name):
            return True
        if patterns.file_follows(values):
            # Otherwise the file may be sorted by a measurement.
            return patterns.evenly_spread(values)
        regular = [
            each
            for each in counters
            if each in self.numbers and patterns.evenly_spaced(self.cells[each].to_numpy())
        ]
        # In a Latin hypercube every factor rises in regular steps, each in an order of its own.
        together = self.table.rows[regular[:MAX_DESIGN_LEVELS]].corr().abs().to_numpy()
        return name in regular and bool(np.all(together > 0.9))

    def _file_order(self) -> Rival | None:
        """A file that is sorted by machine may still be in order of time within each machine."""
        count = len(self.table.rows)
        kinds = [
            name
            for name in sorted(self.table.schema.input_names, key=lambda name: self.distinct[name])
            if 1 < self.distinct[name] <= count / MIN_SECTION_ROWS
            and (name in self._recurring or not self._could_be_lots(name))
        ]
        names: list[str] = []
        sections = np.zeros(count, int)
        # Twice over, since a column may be sorted only within one that comes after it here.
        for name in kinds * 2:
            finer = combined_codes([sections, self.codes[name]])
            if finer.max() > sections.max() and patterns.count_runs(finer) == finer.max() + 1:
                names, sections = [*names, name], finer
        return (
            Rival("file_order", names)
            if count / patterns.count_runs(sections) >= MIN_SECTION_ROWS
            else None
        )

    def _lasts(self, codes: np.ndarray) -> bool:
        """Whether the same values go on to the end, of the time or else of the file."""
        places = np.arange(len(codes), dtype=float)
        return patterns.recur(codes, places if self.moments is None else self.moments)

    def _recur_in_time(self, codes: np.ndarray) -> bool:
        return self.moments is not None and patterns.recur(codes, self.moments)

    def _is_whole(self, name: str) -> bool:
        return self.distinct[name] < len(self.codes[name]) and is_whole(self.cells[name])

    def _is_words(self, name: str) -> bool:
        text = self.cells[name].dropna().drop_duplicates().astype("str")
        return not are_codes(text) and text.str.len().median() > 2


def _are_groups(codes: np.ndarray) -> bool:
    sizes = np.bincount(codes[codes >= 0], minlength=1)
    sizes = sizes[sizes > 0]
    if not MIN_GROUPS <= len(sizes) <= MAX_GROUPS_PER_ROW * sizes.sum():
        return False
    return bool(sizes.max() <= MAX_GROUP_SHARE * len(codes))


def _is_sorted(y: np.ndarray) -> bool:
    classes = len(pd.unique(y))
    is_by_class = patterns.count_runs(y) == classes and classes < len(y) / MIN_SECTION_ROWS
    return is_by_class or patterns.file_follows(y)
