"""From the arguments of the Python functions to the values of settings."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from assay.parameters import flags
from assay.parameters.trees import Tree
from assay.project.workspace import Workspace
from assay.storage.files import replacing
from assay.text.locations import absolute

if TYPE_CHECKING:
    import pandas as pd

Table: TypeAlias = "pd.DataFrame | str | Path"
Tables: TypeAlias = "Table | Sequence[Table]"
Folder = str | Path | None
Names = str | Sequence[str]


def model_name(model: str | int | Path) -> str:
    return str(Path(str(model)).resolve() if flags.is_exported(model) else model)


def as_typed(given: Names | Mapping[str, Any]) -> list[str]:
    """As they would be typed after a flag."""
    if isinstance(given, Mapping):
        return [_entry_as_typed(column, value) for column, value in given.items()]
    return [given] if isinstance(given, str) else list(given)


def _entry_as_typed(column: str, value: Any) -> str:
    """Two numbers are a range, of which None leaves an end open. Several texts are levels."""
    if isinstance(value, list | tuple):
        sign = "," if all(isinstance(each, str) for each in value) else ":"
        value = sign.join("" if each is None else str(each) for each in value)
    return column if value is None else f"{column}={value}"


def other_tables(join: Tables, curves: "Table | None", home: Workspace) -> Tree:
    joins = join if isinstance(join, list | tuple) else [join]
    return {
        "join": [location(each, home) for each in joins],
        "curves": None if curves is None else location(curves, home),
    }


def new_rows(
    table: Table, query: str | None, join: Tables, curves: "Table | None", home: Workspace
) -> Tree:
    """Only what was given, so that the rest may stand in conf/."""
    others = other_tables(join, curves, home)
    given = {"query": query, "joins": others["join"], "curves": others["curves"]}
    return {"table": location(table, home)} | {key: each for key, each in given.items() if each}


def location(table: Table, home: Workspace) -> str:
    """An absolute path or a URI. A data frame is saved, so that the run can be repeated."""
    if isinstance(table, str | Path):
        return absolute(str(table))
    from assay.tables.formats.writing import frame_as_parquet

    content = frame_as_parquet(table)
    digest = hashlib.sha256(content).hexdigest()
    path = home.path / "data" / "01_raw" / f"frame_{digest[:8]}.parquet"
    home.create()
    with replacing(path) as draft:
        draft.write_bytes(content)
    return str(path)
