"""Finding the column and the level that a user wants to change."""

import re

import pandas as pd

from assay.errors import AssayError, suggestion
from assay.tables.typing.schema import Column, Schema
from assay.text.names import match_headers


def split_at_the_column(text: str, schema: Schema, flag: str) -> tuple[Column, str]:
    """The input that `COLUMN=...` starts with, and the rest. A name may itself hold a "="."""
    ends = [len(text), *(sign.start() for sign in re.finditer(r"(?=[-+*]?=)", text))]
    names = [column.name for column in schema.columns]
    for end in sorted(ends, reverse=True):
        if found := match_headers([text[:end]], names):
            return _changeable(schema.column(found[text[:end]]), flag), text[end:]
    name = text[: min(ends)].strip()
    hint = suggestion(name, schema.input_names)
    raise AssayError(f'The model has no column "{name}" ({flag}). {hint}')


def _changeable(column: Column, flag: str) -> Column:
    if column.formula:
        raise AssayError(
            f'"{column.name}" ({flag}) is derived as {column.formula}. Change those columns, and '
            "it follows."
        )
    if column.role != "feature" or column.is_from_curves:
        why = "it is the target" if column.role == "target" else column.reason
        raise AssayError(
            f'"{column.name}" ({flag}) is no input of the model ({why}). Name a column that it '
            "learns from."
        )
    return column


def level_code(column: Column, level: str, flag: str) -> float:
    (code,) = column.codes(pd.Series([level]))
    if not code >= 0:
        hint = suggestion(level, column.levels)
        raise AssayError(f'The model knows no "{level}" in "{column.name}" ({flag}). {hint}')
    return float(code)


def refuse_repeats(columns: list[Column], flag: str) -> None:
    names = [column.name for column in columns]
    for name in names:
        if names.count(name) > 1:
            raise AssayError(f'{flag} names "{name}" twice. Keep one.')
