"""Tables that describe the data and the split, for people to check."""

import numpy as np
import pandas as pd

from assay.tables.cells import group_keys
from assay.tables.ingest import TypedTable
from assay.tables.splits import Part


def profile(typed: TypedTable) -> pd.DataFrame:
    """One row for each column: its type, its role and why, its gaps and its range."""
    records = []
    for column in typed.schema.columns:
        record = {"column": column.name, "type": column.kind, "role": column.role}
        if column.formula:
            records.append(record | {"why": column.reason, "values": column.formula, "empty": 0.0})
            continue
        values = typed.rows[column.name]
        if column.kind == "number":
            span = f"{column.show(values.min())} to {column.show(values.max())}"
        elif column.kind == "date" and values.notna().any():
            span = f"{values.min():%Y-%m-%d} to {values.max():%Y-%m-%d}"
        elif 0 < len(column.levels) <= 4:
            span = ", ".join(column.levels)
        else:
            span = f"{values.nunique():,} different values"
        records.append(
            record | {"why": column.reason, "values": span, "empty": values.isna().mean()}
        )
    return pd.DataFrame(records)


def audit(train: Part, test: Part) -> pd.DataFrame:
    """For each part and fold: rows, class rates, dates, and groups also learned from."""
    schema = train.table.schema
    group, time = schema.name_of("group"), schema.name_of("time")
    count = len(train.fold)
    y = np.concatenate([train.table.y, test.table.y])
    rows = pd.concat([part.table.rows[schema.passed_through] for part in (train, test)])
    groups = group_keys(rows[group]) if group else None
    everything = np.arange(count)
    pieces = {"train": (everything[:0], everything)}
    pieces |= {f"fold {number}": pair for number, pair in enumerate(train.folds)}
    pieces["test"] = (everything, np.arange(count, len(y)))
    records = []
    for name, (learned, held) in pieces.items():
        record: dict[str, object] = {"part": name, "rows": len(held), "learns_from": len(learned)}
        if schema.task == "regression":
            record["target_mean"] = y[held].mean()
        for number, label in enumerate(schema.labels):
            record[f"rate_{label}"] = np.mean(y[held] == number)
        if time:
            record["first"], record["last"] = (
                str(rows[time].iloc[held].agg(end)) for end in ("min", "max")
            )
        if groups is not None:
            own = groups.iloc[held].dropna().drop_duplicates()
            record["groups"] = len(own)
            record["groups_shared"] = int(own.isin(groups.iloc[learned].unique()).sum())
        records.append(record)
    return pd.DataFrame(records)
