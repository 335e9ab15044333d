"""What each column is for: a feature, an ID, the group, the time, or nothing."""

import numpy as np
import pandas as pd

from assay.errors import AssayError
from assay.parameters.sections import IngestionSettings
from assay.tables.typing.schema import Kind, Role
from assay.text.names import find_column, words

Decision = tuple[Role, str]

# In order of preference, where a table has several.
GROUP_WORDS = (
    *("batch", "lot", "job", "mix", "charge", "melt", "heat", "cast", "coil", "wafer"),
    *("run", "order", "group", "specimen", "subject"),
)
ID_WORDS = {"id", "uid", "uuid", "guid", "serial", "sn", "barcode", "index", "key"}
NUMBERING_WORDS = {"no", "nr", "num", "number", "code", "name", "#"}
# These name a measurement as often as a group, so a column of numbers needs "heat_no" or such.
MEASUREMENT_WORDS = {"heat", "charge", "mix", "melt", "run", "order", "group", "coil"}

MIN_GROUPS = 3
MIN_REPEATED_IDS = 20  # fewer values under a name such as "machine_id" are a feature
MAX_GROUPS_PER_ROW = 0.9
MIN_IDS_PER_ROW = 0.75
MIN_ROWS_FOR_AN_ID = 10
COUNTED_ROWS, MANY_VALUES = 5000, 1000


def named_roles(
    settings: IngestionSettings, target: str, headers: list[str], table: str
) -> dict[str, Role]:
    named: list[tuple[str, Role, list[str]]] = [
        ("--group", "group", [settings.group] if settings.group else []),
        ("--time", "time", [settings.time] if settings.time else []),
        ("--id", "id", settings.ids),
        ("--drop", "unusable", settings.drop),
        ("--keep", "feature", settings.keep),
    ]
    roles: dict[str, Role] = {target: "target"}
    flag_of = {target: "--target"}
    for flag, role, names in named:
        for name in (find_column(name, headers, table, flag) for name in names):
            if roles.setdefault(name, role) != role:
                raise AssayError(f'"{name}" is given to {flag_of[name]} and {flag}. Choose one.')
            flag_of[name] = flag
    return roles


def infer_roles(
    typed: dict[str, pd.Series],
    kinds: dict[str, Kind],
    named: dict[str, Role],
    settings: IngestionSettings,
) -> dict[str, Decision]:
    decisions: dict[str, Decision] = {name: (role, "as asked") for name, role in named.items()}
    distinct = {name: count_distinct(values) for name, values in typed.items() if name not in named}
    dates = [name for name in distinct if kinds[name] == "date" and distinct[name] > 1]
    if dates and settings.time is None:
        # Of the columns that are nearly full, the one with the most values.
        time = max(dates, key=lambda name: (typed[name].notna().mean() > 0.9, distinct[name]))
        decisions[time] = ("time", "it holds dates")
    ranks = {
        name: rank
        for name in distinct
        if kinds[name] != "date"
        and (rank := _group_rank(name, typed[name], distinct[name])) is not None
    }
    if ranks and settings.group is None:
        group = min(ranks, key=lambda name: ranks[name])
        decisions[group] = ("group", f"its name and its {distinct[group]:,} repeated values")
    return {
        name: decisions.get(name) or _plain_role(name, values, kinds[name], distinct[name])
        for name, values in typed.items()
    }


def count_distinct(values: pd.Series) -> int:
    """Exact, except that a long column of measurements is counted from its first rows."""
    first = values.iloc[:COUNTED_ROWS]
    is_measurement = values.dtype.kind == "f" and not is_whole(first)
    if is_measurement and (count := first.nunique()) > MANY_VALUES:
        return int(count)
    return int(values.nunique())


def is_whole(values: pd.Series) -> bool:
    if values.dtype.kind != "f":
        return False
    fractions = np.nan_to_num(values.to_numpy(), posinf=0) % 1
    return not fractions.any()


def _group_rank(name: str, values: pd.Series, distinct: int) -> int | None:
    """None for a column that is no group. Of several, the one with the lowest rank is taken."""
    parts = words(name)
    numbered = bool(parts) and parts[-1] in ID_WORDS | NUMBERING_WORDS
    stem = parts[:-1] if numbered else parts
    if not stem or not MIN_GROUPS <= distinct <= MAX_GROUPS_PER_ROW * values.count():
        return None
    is_number = values.dtype.kind == "f"
    unclear = not numbered and stem[-1] in MEASUREMENT_WORDS and (is_number or len(stem) > 1)
    if stem[-1] in GROUP_WORDS and not unclear:
        rank = GROUP_WORDS.index(stem[-1])
        if len(stem) > 1:
            # "supplier_lot" comes after every plain name such as "lot".
            rank += len(GROUP_WORDS)
    elif parts[-1] in {"id", "serial"} and distinct >= MIN_REPEATED_IDS:
        rank = 2 * len(GROUP_WORDS)
    else:
        return None
    return rank if not is_number or is_whole(values) else None


def looks_like_id(name: str, values: pd.Series, distinct: int) -> bool:
    filled = values.dropna()
    if len(filled) < MIN_ROWS_FOR_AN_ID or distinct <= MIN_IDS_PER_ROW * len(filled):
        return False
    if values.dtype.kind != "f":
        return True
    parts = words(name)
    named_so = bool(parts) and parts[-1] in (ID_WORDS | NUMBERING_WORDS | {"unnamed", "row"})
    counts_up = np.mean(np.diff(np.sort(filled.to_numpy())) == 1) > 0.95
    return is_whole(values) and bool(named_so or counts_up)


def _plain_role(name: str, values: pd.Series, kind: Kind, distinct: int) -> Decision:
    if distinct == 0:
        return "unusable", "it is empty"
    if distinct == 1 and not values.isna().any():
        return "unusable", "it is constant"
    if kind == "date":
        return "unusable", "dates are not learned from"
    if kind == "category" and _is_free_text(values, distinct):
        return "unusable", "it is free text"
    if looks_like_id(name, values, distinct):
        return "id", "nearly every row has its own value"
    return "feature", ""


def _is_free_text(values: pd.Series, distinct: int) -> bool:
    """Most cells differ, and hold three words or more."""
    if distinct <= values.count() / 2:
        return False
    sample = values.dropna().iloc[:500].astype("str")
    return bool(sample.str.count(" ").mean() >= 2)
