"""The contract between a model and its input: what each column is, decided once in training."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from assay.errors import AssayError, closest, quoted
from assay.parameters.bounds import Bounds
from assay.signals.curve_features import CurveFeatures
from assay.signals.history import HistoryFeatures
from assay.storage import stored
from assay.tables.formats.layout import RawTable
from assay.tables.typing.attachments import Join, LongForm
from assay.tables.typing.derived import derive
from assay.tables.typing.gap_codes import without_codes
from assay.tables.typing.numbers import NumberReader, capped
from assay.tasks import TASKS, Specified
from assay.tasks.base import Task
from assay.tasks.labels import NO_LABELS, YES_LABELS
from assay.text.names import GAPS, POSSIBLE_GAPS, label_key, match_headers, tidy
from assay.text.wording import short_figure

Kind = Literal["number", "category", "date", "text"]
Role = Literal["feature", "id", "group", "time", "target", "unusable"]

LabelType = Literal["text", "boolean", "number"]

UNSEEN = -1.0
AS_ASKED = "as asked"  # the reason for a role that the user gave
AS_BEFORE = "as before"  # and for one that a retraining took over
FROM_CURVES = "from the curves"
CLOCK_OF = 'it is the clock of "{}"'


@stored("Column")
@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    role: Role
    reason: str = ""
    levels: list[str] = field(default_factory=list)
    # Text that was a gap in training, and is therefore no error: among numbers, or as a label.
    tolerated: list[str] = field(default_factory=list)
    formula: str | None = None
    gap_codes: list[float] = field(default_factory=list)

    @property
    def is_from_curves(self) -> bool:
        return self.reason == FROM_CURVES

    @property
    def is_decided(self) -> bool:
        """Whether its role was given, by the user or the champion, and not inferred."""
        return self.reason in (AS_ASKED, AS_BEFORE)

    @cached_property
    def _code_of_key(self) -> dict[str, float]:
        gaps = dict.fromkeys([*GAPS, *POSSIBLE_GAPS, *self.tolerated], np.nan)
        return gaps | {label_key(level): float(code) for code, level in enumerate(self.levels)}

    def codes(self, cells: pd.Series) -> np.ndarray:
        """Each cell's index among the levels: NaN for a gap, UNSEEN for anything new."""
        indices, values = pd.factorize(cells.array)
        known = [self._code_of_key.get(label_key(value), UNSEEN) for value in values]
        # pandas gives a gap the index -1, which takes the last entry.
        return np.array([*known, np.nan])[indices]

    def show(self, value: float) -> str:
        if np.isnan(value):
            return "empty"
        if self.kind == "number":
            return short_figure(value)
        return self.levels[int(value)] if value != UNSEEN else "a new category"


@stored("Schema")
@dataclass(frozen=True)
class Schema:
    columns: list[Column]
    task_name: str
    # The classes as predictions spell them (the positive one last), and each target level's class.
    labels: list[str]
    class_of_level: list[int]
    # How the training file was written. These settle only what a later file leaves open.
    delimiter: str | None = None
    decimal: str | None = None
    day_first: bool | None = None
    label_type: LabelType = "text"
    # A feature that also orders the rows, such as an engine's age.
    clock: str | None = None
    # What a row brings besides its own cells.
    joins: list[Join] = field(default_factory=list)
    long_form: LongForm | None = None
    curves: CurveFeatures | None = None
    history: HistoryFeatures | None = None
    limits: Bounds | None = None  # of a measured target

    @cached_property
    def task(self) -> Task:
        if self.limits:
            return Specified(self.labels, self.limits)
        return TASKS[self.task_name](self.labels)

    def with_role(self, *roles: Role) -> list[Column]:
        return [column for column in self.columns if column.role in roles]

    def name_of(self, role: Role) -> str | None:
        return next((column.name for column in self.with_role(role)), None)

    @property
    def time(self) -> str | None:
        """The column that orders the rows."""
        return self.name_of("time") or self.clock

    def with_column(self, column: Column) -> "Schema":
        return replace(self, columns=[column if c.name == column.name else c for c in self.columns])

    def column(self, name: str) -> Column:
        return next(column for column in self.columns if column.name == name)

    @cached_property
    def target(self) -> Column:
        return self.with_role("target")[0]

    @property
    def defect(self) -> str:
        """What to call a positive row. A label such as 1 or yes says nothing by itself."""
        if self.limits:
            return self.task.aspects[-1].labels[-1]
        label = self.labels[-1]
        if label_key(label) in NO_LABELS:
            return f"{self.target.name} = {label}"
        return self.target.name if label_key(label) in YES_LABELS else label

    def typed_labels(self, labels: pd.Series) -> pd.Series:
        """With the type of the training table's labels, so that they compare equal in Python."""
        if self.label_type == "boolean":
            return labels.str.casefold() == "true"
        return pd.to_numeric(labels) if self.label_type == "number" else labels

    @cached_property
    def features(self) -> list[Column]:
        return self.with_role("feature")

    @cached_property
    def index_of(self) -> dict[str, int]:
        """Each feature's column in the matrix."""
        return {column.name: index for index, column in enumerate(self.features)}

    @cached_property
    def inputs(self) -> list[Column]:
        """The features that a table must bring. The others come from these, or from curves."""
        return [column for column in self._read if not column.is_from_curves]

    @cached_property
    def _read(self) -> list[Column]:
        return [column for column in self.features if not column.formula]

    @cached_property
    def input_names(self) -> list[str]:
        return [column.name for column in self.inputs]

    @cached_property
    def passed_through(self) -> list[str]:
        names = [column.name for column in self.with_role("id", "group", "time")]
        placing = [self.history.clock, self.history.unit] if self.history else []
        return list(dict.fromkeys([*names, *filter(None, placing)]))

    @cached_property
    def detail_names(self) -> list[str]:
        kinds = [each for each in (self.curves, self.history) if each]
        return [detail.name for each in kinds for detail in each.details]

    @cached_property
    def needed(self) -> list[str]:
        """The columns that scoring cannot do without, from whichever table they come."""
        keys = list(self.long_form.keys) if self.long_form else []
        history = self.history
        order = [history.unit, history.time, history.clock] if history else []
        return list(dict.fromkeys([*self.input_names, *keys, *filter(None, order)]))

    def contract(self) -> dict[str, Any]:
        contract: dict[str, Any] = {
            "required_feature_columns": self.input_names,
            "feature_dtypes": {column.name: column.kind for column in self.inputs},
            "optional_id_columns": self.passed_through,
            "forbidden_columns": [self.target.name],
            "derived_columns": {c.name: c.formula for c in self.features if c.formula},
            "gap_codes": {c.name: c.gap_codes for c in self.inputs if c.gap_codes},
        }
        if self.joins:
            contract["joins"] = [join.contract(self.needed) for join in self.joins]
        if self.long_form:
            contract["curves"] = self.long_form.contract()
        if self.history:
            contract["history"] = {
                "unit": self.history.unit,
                "time": self.history.time,
                "clock": self.history.clock,
                "earlier_rows": self.history.rows_needed,
                "from_the_start_of_the_unit": self.history.uses_the_start,
            }
        return contract

    def matrix(self, table: RawTable, decimal: str | None = None) -> np.ndarray:
        """The features as numbers, one column each, with categories as their codes."""
        headers, cells = self._find_inputs(table), table.cells
        x = np.empty((len(cells), len(self.features)))
        index_of = self.index_of
        numeric = {headers[column.name]: column for column in self._read if column.kind == "number"}
        dtypes = dict(zip(cells.columns.tolist(), cells.dtypes.tolist(), strict=True))

        # Columns that already hold numbers go in one step, which keeps a wide row quick.
        ready = [header for header in numeric if dtypes[header].kind in "iuf"]
        block = cells[ready].to_numpy(float, na_value=np.nan)
        x[:, [index_of[numeric[header].name] for header in ready]] = capped(block)
        reader = self.number_reader(table, list(numeric), decimal)
        for header in numeric.keys() - set(ready):
            x[:, index_of[numeric[header].name]] = _numbers(reader, header, numeric[header])

        for index, column in enumerate(self.features):
            if column.kind == "category":
                x[:, index] = column.codes(cells[headers[column.name]])
            elif column.gap_codes:
                x[:, index] = without_codes(x[:, index], column.gap_codes)
        self._derive(x)
        return x

    def changed(self, x: np.ndarray, values: dict[int, Any]) -> np.ndarray:
        """A copy with new values in some columns, and with the derived ones worked out again."""
        x = x.copy()
        for index, new in values.items():
            x[:, index] = new
        self._derive(x)
        return x

    def _derive(self, x: np.ndarray) -> None:
        def feature(name: str) -> np.ndarray:
            return x[:, self.index_of[match_headers([name], self.index_of)[name]]]

        for index, column in enumerate(self.features):
            if column.formula:
                x[:, index] = derive(column.name, column.formula, feature, len(x))

    def targets(self, table: RawTable, decimal: str | None = None) -> np.ndarray:
        """The target as numbers or class numbers, NaN where it is absent or unknown."""
        header = match_headers([self.target.name], table.cells.columns).get(self.target.name)
        if header is None:
            return np.full(len(table.cells), np.nan)
        if self.target.kind == "number":
            values = self.number_reader(table, [header], decimal).read(header).values
            return without_codes(
                np.where(np.isfinite(values), values, np.nan), self.target.gap_codes
            )
        codes = np.nan_to_num(self.target.codes(table.cells[header]), nan=UNSEEN).astype(int)
        # UNSEEN is -1, and so takes the last entry.
        return np.array([*self.class_of_level, np.nan])[codes]

    def number_reader(self, table: RawTable, names: list[str], decimal: str | None) -> NumberReader:
        if table.delimiter == self.delimiter:
            return NumberReader(table, names, decimal, learned=self.decimal)
        plain = NumberReader(table, names)
        # The setting describes the plant's export, and not a plain file that a program wrote.
        if decimal is None or (table.delimiter == "," and not plain.has_commas):
            return plain
        return NumberReader(table, names, decimal)

    def _find_inputs(self, table: RawTable) -> dict[str, str]:
        present = table.cells.columns.tolist()
        headers = match_headers([column.name for column in self.columns], present)
        missing = [column.name for column in self._read if column.name not in headers]
        if not missing:
            return headers
        similar = closest(missing[0], set(present) - set(headers.values()))
        noun, pronoun = ("column", "it") if len(missing) == 1 else ("columns", "them")
        remedy = f"Check the file, and add {pronoun}."
        if similar:
            remedy = f'It has "{similar}": rename that if it is the same measurement.'
        raise AssayError(
            f"{table.name} lacks the {noun} {quoted(missing)}, which the model needs. {remedy}"
        )


def _numbers(reader: NumberReader, header: str, column: Column) -> np.ndarray:
    numbers = reader.read(header)
    for position, text in numbers.unreadable.drop_duplicates().items():
        if tidy(text).casefold() not in column.tolerated:
            raise AssayError(
                f'The column "{header}" of {reader.table.name} should hold numbers, but data row '
                f'{reader.table.first_row + position + 1:,} has "{text[:60]}". Correct that cell '
                "or leave it empty."
            )
    return numbers.values
