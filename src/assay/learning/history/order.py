"""Refusing a log in which it is unknown which rows came first."""

import numpy as np
import pandas as pd

from assay.errors import AssayError
from assay.signals.history import HistoryFeatures, Log, Runs
from assay.tables.typing.typed_table import TypedTable

MANY_TIES = 0.2  # of the rows
COUNTS_DOWN = 0.95  # of the steps


def check_has_an_order(typed: TypedTable, history: HistoryFeatures, log: Log, runs: Runs) -> None:
    if np.mean(runs.age > 0) < 0.5:
        raise AssayError(
            f"Most rows of {typed.name} have no earlier row in their unit, so there is no history. "
            "Check --unit and --time."
        )
    if history.time:
        _check_ties(typed.name, log, runs)
        return
    for column in typed.schema.with_role("id"):
        digits = typed.rows[column.name].str.extract(r"(\d+)\D*$")[0]
        if (pd.to_numeric(digits).diff() < 0).mean() > COUNTS_DOWN:
            raise AssayError(
                f'"{column.name}" counts down, so {typed.name} seems to have its newest row first. '
                "Name the order with --time, or put the oldest row first."
            )


def _check_ties(table: str, log: Log, runs: Runs) -> None:
    """The file orders the rows of one moment only if they stand together in it."""
    places = pd.Series(log.moments).groupby(log.units).cumcount().to_numpy()[runs.order]
    ties = (np.diff(log.moments[runs.order]) == 0) & (runs.age[1:] > 0)
    if ties.mean() > MANY_TIES and np.mean(np.abs(np.diff(places))[ties] == 1) < 0.5:
        raise AssayError(
            f"Many rows of {table} share their time with rows elsewhere in it. If they come from "
            "several machines, name their column with --unit. Otherwise sort the file by time."
        )
