"""Where the errors gather: by category, numeric band and period, and row by row."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import stats

from assay.assessment.tasks import Task
from assay.tables.splits import Part
from assay.tables.units import intraclass_correlation

FEWEST_ROWS = 10
MOST_SLICES = 200
COLUMNS = [
    "column",
    "slice",
    "rows",
    "error_share",
    "mean_error",
    "mean_error_elsewhere",
    "p_value",
]


def error_slices(part: Part, errors: np.ndarray) -> pd.DataFrame:
    """The worst slices first. `p_value` allows for units and for the number of slices tried."""
    alike = intraclass_correlation(errors, part.units)
    unit_sizes = np.bincount(pd.factorize(part.units)[0])
    companions = np.sum(unit_sizes**2) / len(errors) - 1
    records = []
    for column, codes, names in _cuts(part):
        rows, totals = np.bincount(codes), np.bincount(codes, errors)
        usable = np.flatnonzero((rows >= FEWEST_ROWS) & (rows <= len(errors) - FEWEST_ROWS))
        records += [(column, names[code], rows[code], totals[code]) for code in usable]
    table = pd.DataFrame(records, columns=["column", "slice", "rows", "total"])
    if table.empty or not errors.var():
        return pd.DataFrame(columns=[*COLUMNS, "beyond_chance"])
    rows, total = table["rows"].to_numpy(), table["total"].to_numpy()
    share = rows / len(errors)
    variance = errors.var() * rows * (1 - share) * (1 + alike * np.minimum(companions, rows - 1))
    # A sum of rare or skewed errors has a long upper tail, which a gamma has and a normal lacks.
    mean = errors.mean() * rows
    chance = stats.gamma.logsf(total, mean**2 / variance, scale=variance / mean)
    table = table.assign(
        error_share=total / errors.sum(),
        mean_error=total / rows,
        mean_error_elsewhere=(errors.sum() - total) / (len(errors) - rows),
        p_value=np.minimum(1, np.exp(chance) * len(table)),
    ).iloc[np.argsort(chance, kind="stable")]
    worse = table[table["mean_error"] > table["mean_error_elsewhere"]].head(MOST_SLICES)
    return worse[COLUMNS].assign(beyond_chance=worse["p_value"] < 0.05).reset_index(drop=True)


def errors_by_slice(part: Part, errors: np.ndarray, column: str) -> pd.DataFrame:
    """All slices of one column, which do not overlap, with the largest share of the error first."""
    codes, names = next((codes, names) for name, codes, names in _cuts(part) if name == column)
    shares = pd.DataFrame({"error_share": errors / errors.sum(), "row_share": 1 / len(errors)})
    table = shares.groupby(np.array(names)[codes]).sum().rename_axis("slice").reset_index()
    return table.sort_values("error_share", ascending=False)


def _cuts(part: Part) -> Iterator[tuple[str, np.ndarray, list[str]]]:
    schema = part.table.schema
    for column, values in zip(schema.features, part.table.x.T, strict=True):
        distinct = pd.unique(values)
        if column.kind == "category" or len(distinct) <= 6:
            codes, levels = pd.factorize(values, use_na_sentinel=False)
            yield column.name, codes, [column.show(level) for level in levels]
        elif (finite := np.isfinite(values)).any():
            edges = np.unique(np.quantile(values[finite], [0.2, 0.4, 0.6, 0.8]))
            shown = [column.show(edge) for edge in edges]
            between = [f"{low} to {high}" for low, high in pairwise(shown)]
            names = [f"up to {shown[0]}", *between, f"over {shown[-1]}", "empty"]
            yield (
                column.name,
                np.where(finite, np.searchsorted(edges, values), len(names) - 1),
                names,
            )
    if time := schema.name_of("time"):
        moments = part.table.rows[time]
        codes = (moments.rank(pct=True, na_option="bottom") * 7.999).to_numpy().astype(int)
        spans = moments.groupby(codes).agg(["min", "max"]).reindex(range(8))
        yield time, codes, [f"{first!s:.10} to {last!s:.10}" for first, last in spans.to_numpy()]


def worst_errors(task: Task, part: Part, scores: np.ndarray, threshold: float) -> pd.DataFrame:
    """The rows on which the model was most wrong, by their place in the table."""
    y = part.table.y
    worst = np.argsort(-task.losses(y, scores), kind="stable")[:20]
    worst = worst[task.errors(y[worst], scores[worst], threshold) > 0]
    rows = part.table.rows.iloc[worst]
    facts = {
        "row": rows.index.to_numpy(),
        "truth": task.spelled(y[worst]),
        "prediction": task.spelled(task.decide(scores[worst], threshold)),
    }
    if task.classifies:
        facts["score"] = task.summary(scores[worst])
    passed = [name for name in part.table.schema.passed_through if name not in facts]
    return pd.DataFrame(facts | {name: rows[name].astype("str").to_numpy() for name in passed})
