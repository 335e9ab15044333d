"""Giving one column its type, and counting whatever that changes."""

import numpy as np
import pandas as pd

from assay.tables.dates import looks_like_dates, looks_like_numbered_dates
from assay.tables.names import GAPS, label_key, spelling
from assay.tables.numbers import looks_numeric, spread_sample
from assay.tables.schema import Kind


def infer_kind(name: str, cells: pd.Series) -> Kind:
    sample = spread_sample(cells, 500)
    if len(sample) < len(cells) and (sample.isna() | (sample == "")).mean() > 0.9:
        sample = spread_sample(cells[cells.notna() & (cells != "")], 500)
    if looks_numeric(sample):
        return "date" if looks_like_numbered_dates(name, sample) else "number"
    return "date" if looks_like_dates(sample) else "category"


def as_category(cells: pd.Series, gaps: tuple[str, ...] = GAPS) -> pd.Series:
    """Merge spellings that differ in case or spaces, under the most common one."""
    places, values = pd.factorize(cells.array)
    counts = np.bincount(places[places >= 0], minlength=len(values))
    spellings = [spelling(value) for value in values.tolist()]
    keys = list(map(label_key, spellings))
    level_of_key: dict[str, str] = {}
    for place in np.argsort(-counts, kind="stable"):
        if keys[place] not in gaps:
            level_of_key.setdefault(keys[place], spellings[place])
    ordered = sorted(level_of_key, key=_natural_order)
    code_of_key = {key: code for code, key in enumerate(ordered)}
    codes = np.array([*(code_of_key.get(key, -1) for key in keys), -1])[places]
    levels = pd.Index([level_of_key[key] for key in ordered], dtype="str")
    return pd.Series(pd.Categorical.from_codes(codes, levels))


def _natural_order(key: str) -> tuple[int, str]:
    return (len(key), key) if key.isdecimal() else (0 if key.startswith("-") else 1000, key)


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
