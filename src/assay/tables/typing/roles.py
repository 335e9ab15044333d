"""What each column is for: a feature, an ID, the group, the time, or nothing."""

import numpy as np
import pandas as pd

from assay.errors import AssayError
from assay.parameters.sections import IngestionSettings
from assay.tables import patterns
from assay.tables.typing.schema import Kind, Role
from assay.text import hints
from assay.text.names import find_column, match_headers, words

Decision = tuple[Role, str]


MIN_GROUPS = 3
MIN_REPEATED_IDS = 20  # fewer values under a name such as "machine_id" are a feature
MAX_GROUPS_PER_ROW = 0.9
MIN_LOT_NUMBER = 1000  # smaller numbers under a name such as "parts_per_batch" may be quantities
NEARLY_FULL = 0.9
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
            # The column that orders the rows may be a feature too, like an engine's age.
            if (roles.get(name), role) == ("time", "feature"):
                roles[name] = role
            elif roles.setdefault(name, role) != role:
                raise AssayError(f'"{name}" is given to {flag_of[name]} and {flag}. Choose one.')
            flag_of[name] = flag
    return roles


def earlier_roles(
    settings: IngestionSettings, named: dict[str, Role], headers: list[str], table: str
) -> dict[str, Role]:
    """Those of the columns that the table still has, and that no flag speaks about."""
    found = match_headers(settings.earlier_roles, headers)
    overruled = {"group": settings.group, "time": settings.time}
    for name, role in settings.earlier_roles.items():
        if role in overruled and overruled[role] is None and name not in found:
            raise AssayError(
                f'{table} lacks "{name}", the champion\'s {role} column, which keeps its test '
                f"honest. Add it, name another with --{role}, or use `assay train`."
            )
    return {
        found[name]: role
        for name, role in settings.earlier_roles.items()
        if name in found and found[name] not in named and overruled.get(role) is None
    }


def infer_roles(
    typed: dict[str, pd.Series],
    kinds: dict[str, Kind],
    decided: dict[str, Decision],
    settings: IngestionSettings,
) -> dict[str, Decision]:
    """A first reading, without the labels. The challenge may find a group or an order besides."""
    decisions = dict(decided)
    distinct = {name: count_distinct(typed[name]) for name in typed if name not in decided}
    dates = [name for name in distinct if kinds[name] == "date" and distinct[name] > 1]
    taken = {role for role, _ in decided.values()}
    if dates and settings.time is None and "time" not in taken:
        chosen = max(dates, key=lambda name: _claim_to_be_the_time(typed[name], distinct[name]))
        decisions[chosen] = ("time", "it holds dates")
    time = next((name for name, (role, _) in decisions.items() if role == "time"), None)
    ranks = {
        name: rank
        for name in distinct
        if kinds[name] != "date"
        and (rank := _group_rank(name)) is not None
        and _holds_groups(name, typed[name], distinct[name], typed[time] if time else None)
    }
    if ranks and settings.group is None and "group" not in taken:
        group = min(ranks, key=lambda name: ranks[name])
        decisions[group] = ("group", f"its name and its {distinct[group]:,} repeated values")
    for name in distinct.keys() - decisions.keys():
        decisions[name] = _plain_role(name, typed[name], kinds[name], distinct[name])
        # Whatever feeds the champion must be able to feed its successor.
        if settings.earlier_roles and decisions[name][0] == "feature":
            decisions[name] = ("unusable", "the champion does not use it; --keep adds it")
    return {name: decisions[name] for name in typed}


def moments_of(values: pd.Series) -> np.ndarray:
    """Dates or numbers as their ranks."""
    return values.rank(method="dense").to_numpy(float)


def _claim_to_be_the_time(dates: pd.Series, distinct: int) -> tuple[bool, bool, int]:
    is_full = dates.notna().mean() > NEARLY_FULL
    return is_full, patterns.file_follows(moments_of(dates.iloc[:COUNTED_ROWS])), distinct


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


def _group_rank(name: str) -> int | None:
    """None for a name that suggests no group. Of several, the one with the lowest rank is taken."""
    stem, preferred = hints.stem(name), hints.GROUP_WORDS
    if hints.names_a_group(name):
        # "supplier_lot" comes after every plain name such as "lot".
        return preferred.index(stem[-1]) + (len(preferred) if len(stem) > 1 else 0)
    return 2 * len(preferred) if words(name)[-1:] in (["id"], ["serial"]) else None


def _holds_groups(name: str, values: pd.Series, distinct: int, time: pd.Series | None) -> bool:
    """Whether the rows bear the name out. In doubt the column stays a feature, to be challenged."""
    if not MIN_GROUPS <= distinct <= MAX_GROUPS_PER_ROW * values.count():
        return False
    if not _could_be_labels(name, values):
        return False
    codes, is_few = patterns.value_codes(values), distinct < MIN_REPEATED_IDS
    recurs = time is not None and patterns.recur(codes, moments_of(time))
    if not hints.names_a_group(name):
        is_equipment = hints.names_equipment(name) or recurs or patterns.take_turns(codes)
        return not is_few and (hints.mentions(name, hints.PART_WORDS) or not is_equipment)
    *qualifiers, head = hints.stem(name)
    if is_few and (recurs or qualifiers or head in hints.LOOSE_GROUP_WORDS):
        return not recurs and patterns.lie_together(codes)
    return not (qualifiers and patterns.take_turns(codes))


def _could_be_labels(name: str, values: pd.Series) -> bool:
    """Whether the values could number lots, as opposed to measuring or describing something."""
    stem, numbered = hints.stem(name), hints.is_numbered(name)
    is_number, head = values.dtype.kind == "f", "".join(stem[-1:])
    if not numbered and head in hints.MEASUREMENT_WORDS and (is_number or len(stem) > 1):
        return False
    if not is_number:
        return head not in hints.LOOSE_GROUP_WORDS or are_codes(values)
    is_plain = hints.names_a_group(name) and (numbered or len(stem) == 1)
    is_part = hints.mentions(name, hints.PART_WORDS) and numbered
    return is_whole(values) and (is_plain or is_part or values.min() >= MIN_LOT_NUMBER)


def are_codes(text: pd.Series, digits: int = 1) -> bool:
    """Whether most values hold so many digits, unlike words."""
    distinct = text.dropna().iloc[:COUNTED_ROWS].drop_duplicates().astype("str")
    return bool(distinct.str.count(r"\d").median() >= digits)


def looks_like_id(name: str, values: pd.Series, distinct: int) -> bool:
    filled = values.dropna()
    if len(filled) < MIN_ROWS_FOR_AN_ID or distinct <= MIN_IDS_PER_ROW * len(filled):
        return False
    if values.dtype.kind != "f":
        return True
    named_so = hints.is_numbered(name) or words(name)[-1:] in (["unnamed"], ["row"])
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
