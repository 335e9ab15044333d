"""Where the errors gather: by category, numeric band and period, and row by row."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import stats

from assay.tables.splitting.subsets import Subset
from assay.tables.splitting.units import intraclass_correlation, unit_mates
from assay.tasks.base import Task

MIN_ROWS = 10
MAX_SLICES = 200
MAX_WORST_ROWS = 20
FEW_VALUES = 6  # each is then a slice of its own
QUINTILES = [0.2, 0.4, 0.6, 0.8]
PERIODS = 8
SIGNIFICANCE = 0.05
COLUMNS = [
    "column",
    "slice",
    "rows",
    "error_share",
    "mean_error",
    "mean_error_elsewhere",
    "p_value",
]


def error_slices(subset: Subset, errors: np.ndarray) -> pd.DataFrame:
    """The worst slices first. `p_value` allows for units and for the number of slices tried."""
    correlation = intraclass_correlation(errors, subset.units)

    records = []
    for column, codes, names in _cuts(subset):
        rows, totals = np.bincount(codes), np.bincount(codes, errors)
        usable = np.flatnonzero((rows >= MIN_ROWS) & (rows <= len(errors) - MIN_ROWS))
        records += [(column, names[code], rows[code], totals[code]) for code in usable]
    table = pd.DataFrame(records, columns=["column", "slice", "rows", "total"])
    if table.empty or not errors.var():
        return pd.DataFrame(columns=[*COLUMNS, "beyond_chance"])
    rows, total = table["rows"].to_numpy(), table["total"].to_numpy()
    share = rows / len(errors)
    design_effect = 1 + correlation * np.minimum(unit_mates(subset.units), rows - 1)
    variance = errors.var() * rows * (1 - share) * design_effect
    # A sum of rare or skewed errors has a long upper tail, which a gamma has and a normal lacks.
    mean = errors.mean() * rows
    log_p_value = stats.gamma.logsf(total, mean**2 / variance, scale=variance / mean)
    table = table.assign(
        error_share=total / errors.sum(),
        mean_error=total / rows,
        mean_error_elsewhere=(errors.sum() - total) / (len(errors) - rows),
        p_value=np.minimum(1, np.exp(log_p_value) * len(table)),
    ).iloc[np.argsort(log_p_value, kind="stable")]
    worse = table[table["mean_error"] > table["mean_error_elsewhere"]].head(MAX_SLICES)
    return (
        worse[COLUMNS].assign(beyond_chance=worse["p_value"] < SIGNIFICANCE).reset_index(drop=True)
    )


def errors_by_slice(subset: Subset, errors: np.ndarray, column: str) -> pd.DataFrame:
    """All slices of one column, which do not overlap, with the largest share of the error first."""
    codes, names = next((codes, names) for name, codes, names in _cuts(subset) if name == column)
    shares = pd.DataFrame({"error_share": errors / errors.sum(), "row_share": 1 / len(errors)})
    table = shares.groupby(np.array(names)[codes]).sum().rename_axis("slice").reset_index()
    return table.sort_values("error_share", ascending=False)


def _cuts(subset: Subset) -> Iterator[tuple[str, np.ndarray, list[str]]]:
    """For each column: its name, each row's slice, and the slices' names."""
    schema = subset.table.schema
    for column, values in zip(schema.features, subset.table.x.T, strict=True):
        if column.kind == "category" or len(pd.unique(values)) <= FEW_VALUES:
            codes, levels = pd.factorize(values, use_na_sentinel=False)
            yield column.name, codes, [column.show(level) for level in levels]
        elif (finite := np.isfinite(values)).any():
            edges = np.unique(np.quantile(values[finite], QUINTILES))
            shown = [column.show(edge) for edge in edges]
            between = [f"{low} to {high}" for low, high in pairwise(shown)]
            names = [f"up to {shown[0]}", *between, f"over {shown[-1]}", "empty"]
            codes = np.where(finite, np.searchsorted(edges, values), len(names) - 1)
            yield column.name, codes, names
    if time := schema.time:
        moments = subset.table.rows[time]
        share_elapsed = moments.rank(pct=True, na_option="bottom").to_numpy()
        # A little under PERIODS, so that the last row falls into the last period.
        codes = (share_elapsed * (PERIODS - 0.001)).astype(int)
        spans = moments.groupby(codes).agg(["min", "max"]).reindex(range(PERIODS))
        yield time, codes, [f"{first!s:.10} to {last!s:.10}" for first, last in spans.to_numpy()]


def worst_errors(task: Task, subset: Subset, scores: np.ndarray, threshold: float) -> pd.DataFrame:
    """The rows on which the model was most wrong, by their number in the table."""
    y = subset.table.y
    worst = np.argsort(-task.losses(y, scores), kind="stable")[:MAX_WORST_ROWS]
    worst = worst[task.errors(y[worst], scores[worst], threshold) > 0]
    rows = subset.table.rows.iloc[worst]
    facts = {
        "row": rows.index.to_numpy(),
        "truth": task.spelled(y[worst]),
        "prediction": task.spelled(task.decide(scores[worst], threshold)),
        **task.leading_score_column(scores[worst]),
    }
    passed = [name for name in subset.table.schema.passed_through if name not in facts]
    return pd.DataFrame(facts | {name: rows[name].astype("str").to_numpy() for name in passed})
