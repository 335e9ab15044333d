"""How users write where a table lies: a path, a glob or a URL, perhaps with a closing #NAME."""

import re
from pathlib import Path

from assay.errors import AssayError, without_credentials

_WILDCARD = re.compile(r"[*?\[]")
_SQLITE = "sqlite:///"


def is_a_glob(path: str) -> bool:
    return bool(_WILDCARD.search(path))


def place_and_part(location: str) -> tuple[str, str | None]:
    """The part is a workbook's sheet or a database's table."""
    place, mark, part = location.rpartition("#")
    is_its_name = "://" not in location and Path(location).exists()
    if not mark or is_its_name or set(part) & set("/\\@"):
        return location, None
    return place, part


def absolute(location: str) -> str:
    """The same place from any folder. A file that does not exist is refused."""
    scheme = _SQLITE if location.startswith(_SQLITE) else ""
    if "://" in location and not scheme:
        return location
    place, part = place_and_part(location.removeprefix(scheme))
    path = Path(place).expanduser()
    if path.exists():
        path = path.resolve()
    elif scheme or not is_a_glob(place):
        raise AssayError(f"There is no file {place}. Check the path.")
    return f"{scheme}{path.absolute()}" + (f"#{part}" if part else "")


def without_login(text: str) -> str:
    """A location as it may be written down. Any other text loses the logins of the URLs in it."""
    scheme, _, rest = text.partition("://")
    if scheme == "s3" and not set(rest) & set("@="):
        return text  # a question mark in it is a glob's
    if not re.fullmatch(r"postgres(ql)?(\+\w+)?", scheme):
        return without_credentials(text)
    # A password may hold any character. The other options, such as sslmode, must stay.
    rest = re.sub(r"(?<=[?&])\w*(password|user)=[^&#]*&?", "", rest).rpartition("@")[2]
    return f"{scheme}://" + re.sub("[?&](?=#|$)", "", rest)
