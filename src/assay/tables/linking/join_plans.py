"""Deciding, in training, how a table is joined: on which columns, and by key or by time."""

import re
from pathlib import PurePosixPath

import pandas as pd

from assay.errors import AssayError, quoted
from assay.parameters.sections import IngestionSettings
from assay.tables.formats.layout import RawTable
from assay.tables.linking.keys import Keys, no_key, shared_keys
from assay.tables.typing.attachments import Join
from assay.tables.typing.cells import infer_kind
from assay.tables.typing.moments import clock_of, date_columns
from assay.text.names import match_headers

# With fewer rows for each key than this, a table describes parts and is no log.
MIN_ROWS_OF_A_LOG = 2


def plan_join(parts: RawTable, other: RawTable, settings: IngestionSettings) -> Join:
    keys = shared_keys(settings.join_on, parts, other)
    time = _time_columns(parts, other, keys, settings) if settings.within else {}
    keys = {ours: theirs for ours, theirs in keys.items() if ours not in time}
    if not keys and not time:
        if settings.within:
            raise AssayError(
                f"--within needs a time in both {parts.name} and {other.name}. Name it with --on, "
                "as in --on made_at=logged_at if it has two names."
            )
        raise no_key(parts, other)
    linking = [*keys.values(), *time.values(), *(clock_of(other, each) for each in time.values())]
    headers = [header for header in other.cells if header not in linking]
    if not headers:
        raise AssayError(f"{other.name} has no column besides its key. Leave it out of --join.")
    taken = match_headers(headers, parts.cells.columns)
    if both := match_headers([settings.target or ""], taken):
        raise AssayError(
            f"Both {parts.name} and {other.name} hold the target {quoted(both)}. Remove one."
        )
    stem = PurePosixPath(other.name.rpartition("#")[2]).stem
    columns = {f"{header} ({stem})" if header in taken else header: header for header in headers}
    within = None
    if time:
        ((ours, theirs),) = time.items()
        within = _greatest_age(str(settings.within), parts.cells[ours], other.cells[theirs])
    return Join(other.name, keys, columns, time, within)


def _time_columns(
    parts: RawTable, other: RawTable, keys: dict[str, str], settings: IngestionSettings
) -> dict[str, str]:
    """None for a table that has one row for each key, as a lab's has beside a log."""
    our_dates, their_dates = date_columns(parts), date_columns(other)
    named = list(match_headers([settings.time or ""], parts.cells.columns).values())
    if among_keys := [name for name in keys if name in our_dates + named]:
        return {among_keys[0]: keys[among_keys[0]]}
    ours = named or our_dates
    time = match_headers(ours, other.cells.columns)
    if not time and len(ours) == len(their_dates) == 1:
        time = {ours[0]: their_dates[0]}
    if len(time) != 1:
        return {}
    distinct = Keys.of(other, list(keys.values())).distinct
    return time if not keys or len(other.cells) >= MIN_ROWS_OF_A_LOG * len(distinct) else {}


def _greatest_age(within: str, ours: pd.Series, theirs: pd.Series) -> float:
    """In seconds for dates, and otherwise in the time column's own unit."""
    kinds = {infer_kind(str(cells.name), cells) for cells in (ours, theirs)}
    if kinds not in ({"date"}, {"number"}):
        raise AssayError(
            f'--within compares "{ours.name}" with "{theirs.name}", which must both hold dates or '
            "both numbers. Name the time with --on."
        )
    is_a_number = re.fullmatch(r"[\d.]+", within.strip())
    try:
        if kinds == {"number"}:
            age = float(within)
        else:
            age = 0 if is_a_number else pd.Timedelta(re.sub(r"d\b", "D", within)).total_seconds()
    except ValueError:
        age = 0
    if not 0 < age < float("inf"):
        example = "30s, 15min, 2h or 3d" if kinds == {"date"} else "a plain number, such as 10"
        raise AssayError(f'For "{ours.name}", --within takes {example}, and not "{within}".')
    return age
