"""When two spellings of a header or a label mean the same."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

from assay.errors import AssayError, suggestion

GAPS = ("", "na", "n/a", "#n/a", "?", "nan", "null", "<na>", "nat", "#div/0!", "#value!", "#num!")
DASHES = ("-", "--", "–", "—")
# In a column of categories these may be real levels, so they are gaps only elsewhere.
POSSIBLE_GAPS = (*DASHES, "none")

FORMULA = r"\s*[=+\-@]\s*\S"

_WHOLE_WITH_DECIMALS = re.compile(r"([+-]?\d+)[.,]0{1,2}")


@lru_cache(maxsize=50_000, typed=True)
def tidy(text: object) -> str:
    return " ".join(unicodedata.normalize("NFC", str(text)).replace("\0", "").split())


def _unguarded(text: str) -> str:
    """Without the quote that keeps a spreadsheet from running it."""
    return text[1:] if text.startswith("'") and re.match(FORMULA, text[1:]) else text


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


@lru_cache(maxsize=50_000)
def header_key(name: object) -> str:
    return _folded(_unguarded(tidy(name))).replace("_", " ")


def spelling(value: object) -> str:
    """A label as text, with 1.0 written as 1."""
    text = _unguarded(tidy(value))
    whole = _WHOLE_WITH_DECIMALS.fullmatch(text)
    return whole[1] if whole else text


def label_key(value: object) -> str:
    """The same for labels that differ in case, spaces or a full stop after a word."""
    return re.sub(r"(?<=[^\W\d]{2})\.$", "", _folded(spelling(value)))


def words(name: str) -> list[str]:
    """The lower-case words of `batchID`, `batch_id` or `Batch No.`."""
    return re.findall(r"[^\W\d_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def distinct_headers(headers: Iterable[object]) -> list[str]:
    """Tidy the headers, name the blank ones by position, and number the repeats."""
    seen: Counter[str] = Counter()
    names = []
    for index, header in enumerate(headers, start=1):
        name = base = tidy("" if header is None else header) or f"column {index}"
        while seen[name]:
            seen[base] += 1
            name = f"{base} ({seen[base]})"
        seen[name] += 1
        names.append(name)
    return names


def match_headers(wanted: Iterable[str], present: Iterable[str]) -> dict[str, str]:
    """For each wanted name, the header that is the same or differs only in case and spaces."""
    wanted, headers = list(wanted), set(present)
    matches = {name: name for name in wanted if name in headers}
    spare = {header_key(header): header for header in sorted(headers - matches.keys(), key=str)}
    for name in wanted:
        if spare and name not in matches and header_key(name) in spare:
            matches[name] = spare.pop(header_key(name))
    return matches


def are_mostly_the_same(headers: Sequence[str], others: Sequence[str]) -> bool:
    return 2 * len(match_headers(headers, others)) > max(len(headers), len(others))


def find_column(name: str, headers: Iterable[str], table: str, setting: str) -> str:
    headers = list(headers)
    if match := match_headers([name], headers):
        return match[name]
    several = match_headers(name.split(","), headers)
    hint = f"Repeat {setting} for each column." if several else suggestion(name, headers)
    raise AssayError(f'{table} has no column "{name}" ({setting}). {hint}')
