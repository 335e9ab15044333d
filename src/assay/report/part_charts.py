"""Parts as dots over two of their columns."""

from typing import Any

import numpy as np

from assay.report.drawing import INK, RED, Trace, dots, named_axis, short_label
from assay.tables.typing.schema import Column

JITTER = 0.28  # of the distance between two levels
DEFECT_SHARE = 0.2  # of the dots, so that rare defects are not lost


def part_dots(x: np.ndarray, y: np.ndarray, is_bad: np.ndarray) -> list[Trace]:
    good = dots(x[~is_bad], y[~is_bad], colour=INK, size=3, opacity=0.3)
    bad = dots(x[is_bad], y[is_bad], colour=RED, size=4, opacity=0.85)
    return [trace | {"hoverinfo": "skip"} for trace in (good, bad) if trace["x"]]


def along(
    column: Column, values: np.ndarray, levels: np.ndarray
) -> tuple[np.ndarray, dict[str, Any]]:
    """The rows' positions on a column's axis, and that axis. A category shows only `levels`."""
    title = short_label(column.name, most=34)
    if not column.levels:
        return values, {"title": title}
    places = np.where(np.isin(values, levels), np.searchsorted(levels, values), np.nan)
    jitter = np.random.default_rng(len(title)).uniform(-JITTER, JITTER, len(values))
    return places + jitter, named_axis(
        map(column.show, levels), title=title, range=[-0.6, len(levels) - 0.4]
    )
