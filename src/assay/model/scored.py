"""The table that scoring gives, and the user's own columns in it."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import pandas as pd

from assay.tables.formats.layout import RawTable
from assay.tables.typing.cells import as_text
from assay.tables.typing.roles import is_whole
from assay.tables.typing.schema import Schema
from assay.text.names import match_headers
from assay.text.wording import counted


class Extras(NamedTuple):
    """The columns that come on request."""

    explain: bool = False
    audit: float | None = None


NO_EXTRAS = Extras()


class Scored(NamedTuple):
    table: pd.DataFrame
    notes: list[str]  # such as what makes many of its rows unfamiliar
    lacking: Counter[str]  # the rows with no curve, and the like

    @property
    def all_notes(self) -> list[str]:
        return self.notes + notes_on_lacking(self.lacking)


def notes_on_lacking(lacking: Counter[str]) -> list[str]:
    return [
        f"{counted(rows, 'row')} with {what}: unfamiliar." for what, rows in lacking.items() if rows
    ]


def passed_through(schema: Schema, table: RawTable) -> dict[str, Any]:
    headers = match_headers(schema.passed_through, table.cells.columns)
    return {
        name: _as_it_came(table.cells[headers[name]])
        for name in schema.passed_through
        if name in headers
    }


def _as_it_came(cells: pd.Series) -> Any:
    """Workbooks hold the serial 17 as 17.0, and may mix numbers with text in one column."""
    cells = cells.infer_objects() if cells.dtype == "object" else cells
    return (as_text(cells) if cells.dtype == "object" or is_whole(cells) else cells).array


def free_name(name: str, taken: Mapping[str, Any] | pd.DataFrame, note: str) -> str:
    """A user's column may be called `score` too."""
    return f"{name} ({note})" if name in taken else name
