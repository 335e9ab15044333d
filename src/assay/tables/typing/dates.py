"""Turning cells into moments, day first, month first or ISO."""

import numpy as np
import pandas as pd

from assay.errors import AssayError
from assay.tables import patterns
from assay.tables.typing.numbers import spread_sample
from assay.text import hints
from assay.text.names import GAPS, POSSIBLE_GAPS

_CLOCK = r"(?:[ T,]+\d{1,2}:\d{2}.*)?"
_YEAR_LAST = r"^(\d{1,2})[./-](\d{1,2})[./-](\d{4}|\d{2})\b"
_ANY_DATE = "|".join(
    [
        r"\d{4}[./-]\d{1,2}[./-]\d{1,2}" + _CLOCK,
        _YEAR_LAST[1:] + _CLOCK,
        r"\d{1,2}[ -][A-Za-z]{3,9}[ ,-]+\d{2,4}" + _CLOCK,
        r"[A-Za-z]{3,9}\.? \d{1,2},? \d{4}" + _CLOCK,
    ]
)
_DAY_NUMBER = r"[345]\d{4}([.,]\d+)?"
_EXCEL_DAY_0 = "1899-12-30"
# Such as firmware 1.2.10, or the part 10-45-30.
_VERSION = r"(\d[.-]\d+|\d+[.-]\d|[4-9]\d[.-]\d+|\d+[.-][4-9]\d)[.-]\d\d"


# Other ways to write a date or a clock, and the usual way for each.
_RESPELLINGS = {
    r"^(\d{8,})\.0$": r"\1",
    r"^(\d{1,2}) (\d{1,2}) (\d{4})\b": r"\1/\2/\3",
    r"^(\d{4}) (\d{1,2}) (\d{1,2})\b": r"\1-\2-\3",
    r"(\d[ T]\d{1,2})\.(\d\d)\.(\d\d)$": r"\1:\2:\3",
    r"( \d{1,2})\.(\d\d)\.(\d\d)(\.\d+)? ([AP]M)$": r"\1:\2:\3 \5",
}
_DIGIT_DAY = r"((?:19|20)\d\d(?:0[1-9]|1[0-2])(?:0[1-9]|[12]\d|3[01]))"
_DIGIT_MOMENT = _DIGIT_DAY + r"((?:[01]\d|2[0-3])[0-5]\d(?:[0-5]\d)?)"
# Seconds since 1970, from 2001 to 2039, or milliseconds, microseconds or nanoseconds.
_EPOCH = r"(1\d|2[01])\d{8}([.,]\d+|(\d{3}){0,3})"
EPOCH_DIGITS = 10
# In seconds. Numbers that span less count something, and those that span more measure something.
MIN_EPOCH_SPAN, MAX_EPOCH_SPAN = 600, 3e8
MIN_UNNAMED_MOMENTS = 8
_TIME_OF_DAY = r"([01]?\d|2[0-3])(:[0-5]\d(:[0-5]\d([.,]\d+)?)?|\.[0-5]\d\.[0-5]\d)"
MIN_TIMES_OF_DAY = 7  # fewer are the starts of shifts


def _filled_text(column: pd.Series) -> pd.Series:
    text = column.astype("str").str.strip()
    head = spread_sample(text)
    for form, usual in _RESPELLINGS.items():
        if not head.equals(head.str.replace(form, usual, regex=True)):
            text = text.str.replace(form, usual, regex=True)
    return text.mask(text.str.lower().isin(GAPS + POSSIBLE_GAPS))


def looks_like_dates(column: pd.Series) -> bool:
    if column.dtype.kind in "Mbiuf":
        return column.dtype.kind == "M"
    text = _filled_text(column).dropna()
    dated = text.str.fullmatch(_ANY_DATE) & ~text.str.fullmatch(_VERSION)
    return not text.empty and dated.mean() >= 0.9


def looks_like_numbered_dates(name: str, column: pd.Series) -> bool:
    """20260115, 20260115060000 and epoch times. Excel's day numbers need a name that says so."""
    text = _filled_text(column).dropna()
    in_digits = text.str.fullmatch(f"{_DIGIT_DAY}|{_DIGIT_MOMENT}")
    if (
        hints.mentions(name, hints.DATE_WORDS)
        and (in_digits | text.str.fullmatch(_DAY_NUMBER)).all()
    ):
        return True
    if hints.names_a_group(name) or hints.is_numbered(name) or text.nunique() < MIN_UNNAMED_MOMENTS:
        return False
    if in_digits.all() or not text.str.fullmatch(_EPOCH).all():
        return bool(in_digits.all())
    seconds = _epoch_seconds(text).to_numpy()
    runs_on = patterns.file_follows(seconds) or patterns.evenly_spread(seconds)
    if hints.mentions(name, hints.CLOCK_WORDS):
        return True
    return runs_on and bool(MIN_EPOCH_SPAN <= np.ptp(seconds) <= MAX_EPOCH_SPAN)


def _epoch_seconds(text: pd.Series) -> pd.Series:
    numbers = text.str.replace(",", ".").astype(float)
    return numbers / 10 ** (np.floor(np.log10(numbers)) + 1 - EPOCH_DIGITS)


def looks_like_times_of_day(column: pd.Series) -> bool:
    text = _filled_text(spread_sample(column)).dropna()
    if text.nunique() < MIN_TIMES_OF_DAY or text.str.fullmatch(_TIME_OF_DAY).mean() < 0.9:
        return False
    # 12.10.05 could be a date. A column of dates has no month 00 or 45.
    return not text.str.fullmatch(r"\d+\.(0[1-9]|1[0-2])\.\d+").all()


def has_times_of_day(dates: pd.Series) -> bool:
    text = _filled_text(spread_sample(dates)).dropna()
    return bool(text.str.replace("00:00(:00)?", "", regex=True).str.contains(r":|\d{10}").any())


def read_times_of_day(column: pd.Series) -> pd.Series:
    """As the time since midnight, which is none where the cell is unreadable."""
    text = _filled_text(column).str.replace(",", ".")
    parts = text.str.extract(r"^(\d+)[:.](\d+)(?:[:.](\d+(?:\.\d+)?))?").astype(float)
    return pd.to_timedelta(parts.fillna(0) @ [3600, 60, 1], unit="s")


def is_day_first(column: pd.Series, name: str, table: str, known: bool | None) -> bool | None:
    """What the values prove, else what is `known`. None where no date puts its year last."""
    if column.dtype.kind == "M":
        return None
    text = _filled_text(column).dropna().drop_duplicates()
    text = text[text.str.match(_YEAR_LAST)]
    if text.empty:
        return None
    parts = text.str.extract(_YEAR_LAST).astype(int)
    first, second, year = parts[0], parts[1], parts[2]
    # In 24-01-15, the "year" is small and changes far more often than the first number.
    could_be_a_day = year.max() <= 31 and second.max() <= 12
    if could_be_a_day and year.nunique() > 2 * first.nunique() and known is None:
        raise AssayError(
            f'In the column "{name}" of {table}, {text.iloc[0]} seems to have the year first. '
            "Write the years with four digits, or set reading.day_first if the year is last."
        )
    day_first, month_first = (first > 12).any(), (second > 12).any()
    if day_first != month_first:
        return bool(day_first)
    if day_first:
        raise AssayError(
            f'The column "{name}" of {table} has both day-first and month-first dates, such as '
            f"{text[first > 12].iloc[0]} and {text[second > 12].iloc[0]}. Use one order."
        )
    if known is not None:
        return known
    # Dates with dots put the day first wherever they are used.
    if text.str.match(r"\d+\.").all() or (first == second).all():
        return True
    raise AssayError(
        f'In the column "{name}" of {table}, {text[first != second].iloc[0]} could have the '
        "day or the month first. Set reading.day_first to true or false."
    )


def read_dates(column: pd.Series, day_first: bool | None) -> pd.Series:
    """Moments without a zone: zoned ones become UTC. Anything unreadable becomes a gap."""
    if column.dtype.kind != "M":
        text = _filled_text(column)
        month_day = r"\2-\1" if day_first else r"\1-\2"
        for century, year in [("", r"\d{4}"), ("20", r"[0-6]\d"), ("19", r"[7-9]\d")]:
            year_last = rf"^(\d{{1,2}})[./-](\d{{1,2}})[./-]({year})\b"
            text = text.str.replace(year_last, rf"{century}\3-{month_day}", regex=True)
        text = text.str.replace(f"^{_DIGIT_MOMENT}$", r"\1T\2", regex=True)
        column = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
        if (counted := text.str.fullmatch(_EPOCH, na=False)).any():
            moments = pd.to_datetime(_epoch_seconds(text[counted]), unit="s", utc=True)
            column[counted] = moments.dt.round("ms")
        if (numbered := text.str.fullmatch(_DAY_NUMBER, na=False)).any():
            days = text[numbered].str.replace(",", ".").astype(float)
            moments = pd.to_datetime(days, unit="D", origin=_EXCEL_DAY_0, utc=True)
            column[numbered] = moments.dt.round("s")
        rest = column.isna() & text.str.fullmatch(_ANY_DATE, na=False)
        if rest.any():
            column[rest] = pd.to_datetime(text[rest], format="mixed", errors="coerce", utc=True)
    return pd.to_datetime(column, utc=True).dt.tz_localize(None).dt.as_unit("us")
