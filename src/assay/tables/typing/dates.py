"""Turning cells into moments, day first, month first or ISO."""

import pandas as pd

from assay.errors import AssayError
from assay.text.names import GAPS, POSSIBLE_GAPS, words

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


def _filled_text(column: pd.Series) -> pd.Series:
    text = column.astype("str").str.strip().str.replace(r"^(\d{8})\.0$", r"\1", regex=True)
    return text.mask(text.str.lower().isin(GAPS + POSSIBLE_GAPS))


def looks_like_dates(column: pd.Series) -> bool:
    if column.dtype.kind in "Mbiuf":
        return column.dtype.kind == "M"
    text = _filled_text(column).dropna()
    dated = text.str.fullmatch(_ANY_DATE) & ~text.str.fullmatch(_VERSION)
    return not text.empty and dated.mean() >= 0.9


def looks_like_numbered_dates(name: str, column: pd.Series) -> bool:
    """20260115, and Excel's day number 46037, are dates only under a name that says so."""
    if not {"date", "datum", "timestamp", "datetime"} & set(words(name)):
        return False
    forms = rf"(19|20)\d\d[01]\d[0-3]\d|{_DAY_NUMBER}"
    return bool(_filled_text(column).dropna().str.fullmatch(forms).all())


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
        column = pd.to_datetime(text, format="ISO8601", errors="coerce", utc=True).dt.as_unit("us")
        if (numbered := text.str.fullmatch(_DAY_NUMBER, na=False)).any():
            days = text[numbered].str.replace(",", ".").astype(float)
            moments = pd.to_datetime(days, unit="D", origin=_EXCEL_DAY_0, utc=True)
            column[numbered] = moments.dt.round("s")
        rest = column.isna() & text.str.fullmatch(_ANY_DATE, na=False)
        if rest.any():
            column[rest] = pd.to_datetime(text[rest], format="mixed", errors="coerce", utc=True)
    return pd.to_datetime(column, utc=True).dt.tz_localize(None).dt.as_unit("us")
