"""The files that a folder or a glob stands for, and what their paths say about their rows."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import unquote

from assay.text.locations import is_a_glob
from assay.text.names import match_headers

# A folder's text files are tables if most of its files are such, and otherwise notes.
TEXT_SUFFIXES = (".txt", ".dat")
SUFFIXES = (".csv", ".tsv", ".gz", ".parquet", ".xlsx", ".xlsm", ".xls")
# Hidden files, the markers of Spark and Hive, and the locks of Excel.
SKIPPED_PREFIXES = (".", "_", "~$")
WORKSPACE_MARK = ".assay.lock"
HIVE_GAP = "__HIVE_DEFAULT_PARTITION__"


def root_of(storage: Any, path: str) -> PurePosixPath:
    """The folder itself, or the deepest one that holds all that a glob can match."""
    whole = PurePosixPath(path)
    if storage.isdir(path):
        return whole
    return next((each for each in whole.parents if not is_a_glob(str(each))), whole.parent)


def list_files(storage: Any, path: str) -> tuple[list[str], list[str]]:
    """The tables in the order that people number them, and the files that were passed over."""
    root = root_of(storage, path)
    matched = {path: {"type": "directory"}}
    if not storage.isdir(path):
        matched = storage.glob(path, detail=True)
    found: dict[str, Any] = {}
    for name, facts in matched.items():
        found |= storage.find(name, detail=True) if facts["type"] == "directory" else {name: facts}
    marks = [name for name in found if name.endswith(f"/{WORKSPACE_MARK}")]
    workspaces = tuple(mark.removesuffix(WORKSPACE_MARK) for mark in marks)

    def is_shown(name: str) -> bool:
        parts = PurePosixPath(name).parts[len(root.parts) :]
        return not name.startswith(workspaces) and not any(
            each.startswith(SKIPPED_PREFIXES) for each in parts
        )

    names = sorted(filter(is_shown, found), key=_natural_order)
    texts, others = (
        sum(name.lower().endswith(kind) for name in names) for kind in (TEXT_SUFFIXES, SUFFIXES)
    )
    suffixes = SUFFIXES + TEXT_SUFFIXES if texts > others else SUFFIXES
    # A glob names its kind of file itself.
    tables = {
        name: None
        for name in names
        if (name in matched or name.lower().endswith(suffixes)) and found[name]["size"]
    }
    return list(tables), [name for name in names if name not in tables]


def _natural_order(name: str) -> list[int | str]:
    pieces = re.split(r"(\d+)", name.casefold())
    return [int(piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def partitions(path: str, root: PurePosixPath, wanted: Sequence[str]) -> dict[str, str | None]:
    """The columns in folder names such as line=A: those below the root, and any that are wanted."""
    values = {}
    for depth, folder in enumerate(PurePosixPath(path).parts[:-1]):
        column, equals, value = map(unquote, folder.partition("="))
        if column and equals and (depth >= len(root.parts) or match_headers([column], wanted)):
            values[column] = None if value == HIVE_GAP else value
    return values
