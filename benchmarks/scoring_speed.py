"""Time any tool's scoring in the same way. Peers import this from their own environments."""

import time
from collections.abc import Callable

import numpy as np
import pandas as pd


def scoring_speed(
    score: Callable[[pd.DataFrame], object], rows: pd.DataFrame, calls: int = 200
) -> dict[str, float]:
    """Milliseconds for one row (median and 99th percentile), and rows a second for all rows."""

    def seconds(batch: pd.DataFrame) -> float:
        start = time.perf_counter()
        score(batch)
        return time.perf_counter() - start

    seconds(rows.head(1))
    single = [seconds(rows.iloc[[call % len(rows)]]) for call in range(calls)]
    return {
        "row_ms_median": 1000 * float(np.median(single)),
        "row_ms_p99": 1000 * float(np.quantile(single, 0.99)),
        "rows_per_second": len(rows) / min(seconds(rows) for _ in range(3)),
    }
