"""Tables that describe the data and the split, for people to check."""

import numpy as np
import pandas as pd

from assay.tables.splitting.subsets import Subset
from assay.tables.typing.cells import group_keys
from assay.tables.typing.typed_table import TypedTable


def profile(typed: TypedTable) -> pd.DataFrame:
    """One row for each column: its type, its role and why, its gaps and its range."""
    records = []
    for column in typed.schema.columns:
        if column.is_from_curves:
            continue
        record = {"column": column.name, "type": column.kind, "role": column.role}
        if column.formula:
            records.append(record | {"why": column.reason, "values": column.formula, "empty": 0.0})
            continue
        values = typed.rows[column.name]
        if column.kind == "number":
            values = pd.to_numeric(values, errors="coerce")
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


def audit(train: Subset, test: Subset) -> pd.DataFrame:
    """For each part and fold: rows, class rates, dates, and groups also learned from."""
    schema = train.table.schema
    group, time = schema.name_of("group"), schema.time
    y = np.concatenate([train.table.y, test.table.y])
    shown = [name for name in (group, time) if name]
    rows = pd.concat([part.table.rows[shown] for part in (train, test)])
    groups = group_keys(rows[group]) if group else None
    train_rows, test_rows = np.split(np.arange(len(y)), [len(train.fold)])
    parts = {"train": (train_rows[:0], train_rows)}
    parts |= {f"fold {number}": fold for number, fold in enumerate(train.folds)}
    parts["test"] = (train_rows, test_rows)
    records = []
    for name, (learned_from, own) in parts.items():
        record: dict[str, object] = {
            "part": name,
            "rows": len(own),
            "learns_from": len(learned_from),
        }
        record |= schema.task.summarise(y[own])
        if time:
            moments = rows[time].iloc[own]
            record |= {"first": str(moments.min()), "last": str(moments.max())}
        if groups is not None:
            own_groups = groups.iloc[own].dropna().drop_duplicates()
            record["groups"] = len(own_groups)
            record["groups_shared"] = int(own_groups.isin(groups.iloc[learned_from].unique()).sum())
        records.append(record)
    return pd.DataFrame(records)
