"""Deciding, in training, how a table is joined: on which columns, and by key or by time."""

import math
import re
from contextlib import suppress
from dataclasses import asdict
from pathlib import PurePosixPath

import pandas as pd

from assay.errors import AssayError, quoted
from assay.parameters.sections import IngestionSettings, ReadingSettings
from assay.tables.formats.layout import RawTable
from assay.tables.linking.keys import Keys, no_key, plan_link, shared_keys
from assay.tables.typing.attachments import Join, JoinTimes, Link
from assay.tables.typing.cells import infer_kind
from assay.tables.typing.moments import date_columns, with_its_clock
from assay.text.names import match_headers

# With fewer rows for each key than this, a table describes parts and is no log.
MIN_ROWS_OF_A_LOG = 2


def plan_join(
    parts: RawTable, other: RawTable, reading: ReadingSettings, settings: IngestionSettings
) -> Join:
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
    times = _times(parts, other, time, str(settings.within)) if time else None
    linking = [*keys.values(), *(times.joined if times else [])]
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
    link = plan_link(parts, other, keys, reading.day_first, time)
    return Join(**asdict(link), table=other.name, columns=columns, times=times)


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
    distinct = Keys.of_other(other, Link(keys=keys)).distinct
    return time if not keys or len(other.cells) >= MIN_ROWS_OF_A_LOG * len(distinct) else {}


def _times(parts: RawTable, other: RawTable, time: dict[str, str], within: str) -> JoinTimes:
    ((ours, theirs),) = time.items()
    kinds = {infer_kind(ours, parts.cells[ours]), infer_kind(theirs, other.cells[theirs])}
    if kinds not in ({"date"}, {"number"}):
        raise AssayError(
            f'--within compares "{ours}" with "{theirs}", which must both hold dates or both '
            "numbers. Name the time with --on."
        )
    are_dates = kinds == {"date"}
    if not 0 < (age := _age(within, are_dates=are_dates)) < math.inf:
        example = "30s, 15min, 2h or 3d" if are_dates else "a plain number, such as 10"
        raise AssayError(f'For "{ours}", --within takes {example}, and not "{within}".')
    return JoinTimes(with_its_clock(parts, ours), with_its_clock(other, theirs), are_dates, age)


def _age(within: str, *, are_dates: bool) -> float:
    """NaN for what cannot be read. pandas would take a bare number for nanoseconds."""
    with suppress(ValueError):
        if not are_dates:
            return float(within)
        if re.search("[a-zA-Z:]", within):
            return pd.Timedelta(re.sub(r"(?<=[\d ])d\b", "D", within)).total_seconds()
    return math.nan
