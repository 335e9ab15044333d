"""Turning cells into numbers, with either decimal mark, and never by a silent guess."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.types import infer_dtype

from assay.errors import AssayError
from assay.tables.formats.layout import RawTable
from assay.text.names import GAPS, POSSIBLE_GAPS

# Beyond this a reading is an overflow, and would be infinite in the models' 32-bit arithmetic.
LARGEST = 1e30
MIN_NUMBER_SHARE = 0.9
MAX_GRADES = 5
MAX_MARKERS, MIN_NUMBERS_BESIDE_MARKERS = 3, 10
MIN_CELLS_BESIDE_A_SLIP = 5
SAMPLE_RUNS = 5

_SPACES = "\\s\u00a0\u202f'’"
_FORMS = {
    "point": rf"[+-]?((\d+|[1-9]\d{{0,2}}([,{_SPACES}]\d{{3}})+)(\.\d*)?|\.\d+)(e[+-]?\d+)?",
    "comma": rf"[+-]?((\d+|[1-9]\d{{0,2}}([.{_SPACES}]\d{{3}})+)(,\d*)?|,\d+)(e[+-]?\d+)?",
}
_EITHER_WAY = r"[+-]?[1-9]\d{0,2}[.,]\d{3}"
_WHOLE = r"-?\d+(\.0)?"
_WITHOUT_TEXT = ("empty", "integer", "floating", "mixed-integer-float")
_INFINITY = r"[+-]?inf(inity)?"


@dataclass(frozen=True)
class Numbers:
    values: np.ndarray
    unreadable: pd.Series  # the text that is neither a number nor a gap, by position
    limits: int = 0  # entries such as <0.002, read as their limit


def _bare(text: pd.Series) -> pd.Series:
    """Lower case, without a limit's sign or a percent sign. 12% is read as 12."""
    text = text.str.normalize("NFKC").str.lower().str.replace("−", "-")
    # Accounts write a negative as (5), and some ERP systems as 5-.
    text = text.str.replace(r"^\s*(?:\(([\d.,]+)\)|([\d.,]+)-)\s*$", r"-\1\2", regex=True)
    return text.str.replace(r"^\s*[<>≤≥]?=?\s*|\s*%?\s*$", "", regex=True)


def text_cells(column: pd.Series) -> pd.Series:
    """The cells that hold text, by position. Workbooks and JSON mix text with real numbers."""
    column = column.reset_index(drop=True)
    if column.dtype == "str":
        return column.dropna()
    column = column.astype(object)
    return column[[isinstance(cell, str) for cell in column]].astype("str")


def _as_written_by_a_program(column: pd.Series) -> np.ndarray | None:
    """The quick way, for text that holds only plain numbers and empty cells."""
    cells = pa.array(column)
    empty = pc.equal(cells, "")
    if pc.any(empty).as_py():
        cells = pc.if_else(empty, None, cells)
    try:
        return pc.cast(cells, pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def looks_numeric(column: pd.Series) -> bool:
    """Mostly numbers, where the other entries are rare or only a few markers such as ERR."""
    if column.dtype.kind in "iufbM":
        return column.dtype.kind in "iuf"
    if column.dtype == "str" and (plain := _as_written_by_a_program(column)) is not None:
        return not np.isnan(plain).all()
    text = column.dropna().astype("str").str.strip().str.lower()
    text = text[~text.isin(GAPS + POSSIBLE_GAPS)]
    is_number = _bare(text).str.fullmatch("|".join([*_FORMS.values(), _INFINITY]))
    numbers, odd = text[is_number].drop_duplicates(), text[~is_number]
    # Grades such as 304, 316 and 316L, and bands such as <5 and >5, are categories.
    are_grades = len(odd) and len(numbers) <= MAX_GRADES and numbers.str.fullmatch(_WHOLE).all()
    are_bands = numbers.str.match("[<>≤≥]").all()
    if are_grades or are_bands:
        return False
    # A historian has many words for a missing reading, and none holds a digit.
    are_words = is_number.mean() >= 0.5 and not odd.str.contains(r"\d").any()
    has_markers = len(numbers) >= MIN_NUMBERS_BESIDE_MARKERS and (
        odd.nunique() <= MAX_MARKERS or are_words
    )
    has_one_slip = len(odd) == 1 and len(text) >= MIN_CELLS_BESIDE_A_SLIP
    return bool(is_number.mean() >= MIN_NUMBER_SHARE or has_markers or has_one_slip)


def spread_sample(column: pd.Series, size: int = 2000) -> pd.Series:
    """Runs of rows from all over the column. Single rows are slow to pick from long text."""
    if len(column) <= 20 * size:
        return column.iloc[:: max(1, len(column) // size)]
    length = size // SAMPLE_RUNS
    starts = np.linspace(0, len(column) - length, SAMPLE_RUNS).astype(int)
    return pd.concat(column.iloc[start : start + length] for start in starts)


class NumberReader:
    """Reads the numeric columns of one file.

    A column's decimal mark is the one that its own values prove (1,5 or 0.125), else the
    setting, else what the other columns prove, else what training found in a file of this kind.
    """

    def __init__(
        self,
        table: RawTable,
        columns: Iterable[str],
        setting: str | None = None,
        learned: str | None = None,
    ) -> None:
        self.table, self.columns = table, columns
        self.setting, self.learned = setting, learned
        self.marks_used: set[str] = set()

    def read(self, name: str) -> Numbers:
        column = self.table.cells[name]
        if column.dtype.kind in "iuf" or infer_dtype(column) in _WITHOUT_TEXT:
            return _without_overflow(column.to_numpy(float, na_value=np.nan))
        if column.dtype == "str" and (plain := self._plain(name, column)) is not None:
            return _without_overflow(plain)
        text = text_cells(column)
        values, odd = np.full(len(column), np.nan), text.iloc[:0]
        if column.dtype != "str":
            other = column.reset_index(drop=True).drop(text.index).dropna().astype(object)
            values[other.index] = pd.to_numeric(other, errors="coerce")
            odd = other[np.isnan(values[other.index])].astype("str")
        text = text[~text.str.strip().str.lower().isin(GAPS + POSSIBLE_GAPS)]
        bare = _bare(text)
        mark = self._mark(name, bare)
        readable = bare.str.fullmatch(f"{_FORMS[mark]}|{_INFINITY}")
        grouping = f"[{_SPACES}{'.' if mark == 'comma' else ','}]"
        digits = bare[readable].str.replace(grouping, "", regex=True).str.replace(",", ".")
        values[digits.index] = pc.cast(pa.array(digits), pa.float64()).to_numpy()
        limits = int(text[readable].str.match(r"\s*[<>≤≥]").sum())
        return _without_overflow(values, pd.concat([text[~readable], odd]), limits)

    def _plain(self, name: str, column: pd.Series) -> np.ndarray | None:
        if (values := _as_written_by_a_program(column)) is None:
            return None
        expects_commas = "comma" in (self.setting, self.learned)
        certain = self.table.delimiter in (",", None) and not expects_commas
        if certain and self._file_marks_if_quoted != {"comma"}:
            return values
        return values if self._mark(name, column.dropna()) == "point" else None

    def _mark(self, name: str, text: pd.Series) -> str:
        proved = _proofs(spread_sample(text)) or _proofs(text)
        if len(proved) > 1:
            raise AssayError(
                f'The column "{name}" of {self.table.name} has both decimal points and decimal '
                f"commas ({' and '.join(proved.values())}). Use one of them throughout."
            )
        doubtful = text[text.str.fullmatch(_EITHER_WAY)] if not proved else text.iloc[:0]
        if not proved and doubtful.empty:
            return "point"
        marks = set(proved) or self._asked_for() or self._file_marks
        marks = marks or self._assumed(doubtful.iloc[0])
        if len(marks) != 1:
            example = doubtful.iloc[0]
            raise AssayError(
                f'In the column "{name}" of {self.table.name}, {example} could mean '
                f"{example.replace(',', '.')} or {example.replace(',', '').replace('.', '')}. "
                "Set reading.decimal to point or comma."
            )
        self.marks_used |= marks
        return next(iter(marks))

    def _asked_for(self) -> set[str]:
        written_by_a_program = self.table.delimiter == "," and self._file_marks == {"point"}
        return {self.setting} if self.setting and not written_by_a_program else set()

    def _assumed(self, example: str) -> set[str]:
        if self.learned:
            return {self.learned}
        # Where the comma is the decimal mark, programs separate cells with something else.
        return {"point"} if "." in example and self.table.delimiter in (",", None) else set()

    @cached_property
    def _samples(self) -> pd.Series:
        samples = [
            text_cells(spread_sample(self.table.cells[name], size=300)) for name in self.columns
        ]
        return pd.concat(samples)

    @cached_property
    def _file_marks(self) -> set[str]:
        return set(_proofs(_bare(self._samples)))

    @cached_property
    def has_commas(self) -> bool:
        return bool(self.columns and self._samples.str.contains(",", regex=False).any())

    @cached_property
    def _file_marks_if_quoted(self) -> set[str]:
        """Decimal commas can stand in a comma-separated file too, inside quotes."""
        return self._file_marks if self.has_commas else set()


def _proofs(text: pd.Series) -> dict[str, str]:
    """For each decimal mark, a value that can be read only with that mark."""
    fits = {mark: text.str.fullmatch(form) for mark, form in _FORMS.items()}
    only = {"point": fits["point"] & ~fits["comma"], "comma": fits["comma"] & ~fits["point"]}
    return {mark: text[rows].iloc[0] for mark, rows in only.items() if rows.any()}


_NOTHING = pd.Series([], dtype="str")


def _without_overflow(values: np.ndarray, odd: pd.Series = _NOTHING, limits: int = 0) -> Numbers:
    return Numbers(capped(values), odd, limits)


def capped(values: np.ndarray) -> np.ndarray:
    beyond = (values > LARGEST) | (values < -LARGEST)
    return np.where(beyond, np.copysign(np.inf, values), values) if beyond.any() else values
