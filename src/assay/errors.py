"""The one exception that users see, and the wording that its messages share."""

import re
from collections.abc import Iterable
from difflib import get_close_matches
from importlib.util import find_spec

from click import ClickException


class AssayError(ClickException, ValueError):
    """Bad input. The message names the file, column or setting, and the next step.

    `assay` and `kedro` are both click programs, so both print it without a traceback.
    """

    exit_code = 2

    def __init__(self, message: str) -> None:
        super().__init__(without_credentials(message))


def without_credentials(text: str) -> str:
    """Remove the user, password and query, which may hold a token, from each URI in the text."""
    text = re.sub(r"(?<=://)([^\s/:]+:(?!\d+/)\S*|[^\s/]+)@", "", text)
    return re.sub(r"(\w://[^\s?\"]+)\?[^\s\"]+", r"\1", text)


def quoted(names: Iterable[object], most: int = 8) -> str:
    """Write `"a", "b" and "c"`, and count the names that would make the list too long."""
    words = [f'"{str(name)[:80]}"' for name in names]
    if len(words) > most:
        words = [*words[:most], f"{len(words) - most:,} more"]
    if len(words) < 2:
        return "".join(words)
    return f"{', '.join(words[:-1])} and {words[-1]}"


def closest(name: str, options: Iterable[str]) -> str | None:
    by_lower_case = {option.lower(): option for option in options}
    matches = get_close_matches(name.lower(), by_lower_case, n=1)
    return by_lower_case[matches[0]] if matches else None


def suggestion(name: str, options: Iterable[str]) -> str:
    options = list(options)
    match = closest(name, options)
    return f'Did you mean "{match}"?' if match else f"Choose from {quoted(options, most=20)}."


def require_extra(module: str, extra: str, purpose: str) -> None:
    if find_spec(module) is None:
        raise AssayError(
            f"{purpose} needs Assay's {extra} extra. In Assay's source folder, run "
            f'`pip install ".[{extra}]"`.'
        )
