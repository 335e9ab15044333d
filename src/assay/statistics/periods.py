"""The error from period to period, which shows how fast a model ages."""

import numpy as np
import pandas as pd

from assay.tables.splitting.subsets import Subset

PERIODS, MIN_ROWS = 16, 30
COLUMNS = ["period", "part", "rows"]


def error_by_period(parts: dict[str, tuple[Subset, np.ndarray]], threshold: float) -> pd.DataFrame:
    """For some sets of rows with their scores. Empty unless they were split by time."""
    if not all(rows.ordered for rows, _ in parts.values()):
        return pd.DataFrame(columns=COLUMNS)
    size = max(sum(len(scores) for _, scores in parts.values()) / PERIODS, MIN_ROWS)
    records = []
    for part, (rows, scores) in parts.items():
        errors = rows.table.schema.task.kinds_of_error(rows.table.y, scores, threshold)
        periods = np.array_split(rows.earliest_first, max(round(len(scores) / size), 1))
        records += [
            {"period": _start(rows, period), "part": part, "rows": len(period)}
            | {kind: values[period].mean() for kind, values in errors.items()}
            for period in periods
        ]
    return pd.DataFrame(records)


def _start(rows: Subset, period: np.ndarray) -> str:
    table, first, last = rows.table, period[0], period[-1]
    if (time := table.schema.time) is None:
        return f"row {table.rows.index[first]:,}"
    start, end = table.rows[time].iloc[[first, last]]
    if not isinstance(start, pd.Timestamp):
        return f"{start:.10g}" if pd.notna(start) else "no time"
    return f"{start:%Y-%m-%d %H:%M}" if end - start < pd.Timedelta(days=2) else f"{start:%Y-%m-%d}"
