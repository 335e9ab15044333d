"""Telling one column's type, and reading it as categories or as text."""

import re
import sys

import numpy as np
import pandas as pd

from assay.tables.typing.dates import looks_like_dates, looks_like_numbered_dates
from assay.tables.typing.numbers import looks_numeric, spread_sample
from assay.tables.typing.schema import Kind
from assay.text.names import GAPS, label_key, spelling

SAMPLE_ROWS = 500
MOSTLY_EMPTY = 0.9


def infer_kind(name: str, cells: pd.Series, *, numbered: bool = True) -> Kind:
    """With `numbered`, a column of numbers may turn out to hold dates or long codes."""
    sample = spread_sample(cells, SAMPLE_ROWS)
    if len(sample) < len(cells) and (sample.isna() | (sample == "")).mean() > MOSTLY_EMPTY:
        sample = spread_sample(cells[cells.notna() & (cells != "")], SAMPLE_ROWS)
    if not looks_numeric(sample):
        return "date" if looks_like_dates(sample) else "category"
    if not numbered or not _could_be_long(sample):
        return "number"
    if looks_like_numbered_dates(name, sample):
        return "date"
    # A float would round these, and merge the lots that they number.
    are_long_codes = sample.astype("str").str.fullmatch(r"\d{16,}", na=False).mean() > 0.5
    return "category" if are_long_codes else "number"


def _could_be_long(sample: pd.Series) -> bool:
    """A quick way out for most measurements: a date or a code starts with five digits."""
    return any(re.match(r"\s*\d{5}", str(cell)) for cell in sample.dropna().tolist()[::10])


def as_category(
    cells: pd.Series, gaps: tuple[str, ...] = GAPS, deciding_rows: int | None = None
) -> pd.Series:
    """Merge spellings that differ in case or spaces, under the commonest in the deciding rows."""
    indices, values = pd.factorize(cells.array)
    deciding = indices[:deciding_rows]
    counts = np.bincount(deciding[deciding >= 0], minlength=len(values))
    spellings = [spelling(value) for value in values.tolist()]
    keys = list(map(label_key, spellings))
    level_of_key: dict[str, str] = {}
    for index in np.argsort(-counts, kind="stable"):
        if keys[index] not in gaps:
            level_of_key.setdefault(keys[index], spellings[index])
    ordered = sorted(level_of_key, key=_natural_order)
    code_of_key = {key: code for code, key in enumerate(ordered)}
    code_of_value = [code_of_key.get(key, -1) for key in keys]
    # pandas gives a gap the index -1, which takes the last entry.
    codes = np.array([*code_of_value, -1])[indices]
    levels = pd.Index([level_of_key[key] for key in ordered], dtype="str")
    return pd.Series(pd.Categorical.from_codes(codes, levels))


def _natural_order(key: str) -> tuple[int, str]:
    """Negative numbers, then whole numbers by size, then words."""
    if key.startswith("-"):
        return 0, key
    return (len(key) if key.isdecimal() else sys.maxsize), key


def as_text(cells: pd.Series) -> pd.Series:
    """An ID as it came. A workbook holds the ID 17 as the number 17.0."""
    if cells.dtype == "str":
        return cells.mask(cells == "")
    text = cells.map(lambda cell: cell if isinstance(cell, str) else spelling(cell), "ignore")
    return text.astype("str")


def group_keys(cells: pd.Series) -> pd.Series:
    """One spelling for each group, the same in every file, and a gap where there is none."""
    groups = as_category(cells)
    return groups.cat.rename_categories(label_key).astype("str")
