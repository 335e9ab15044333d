"""Findings about the rows and columns, made before any model is fitted."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import kstwo

from assay.errors import quoted
from assay.tables.findings import Finding
from assay.tables.roles import count_distinct, looks_like_id
from assay.tables.splits import Part, Split
from assay.tables.units import repeats_are_natural, row_hashes

FEW_DEFECTS = 30
FEW_GROUPS = 10
SHIFT_FROM = 0.3


def check_rows(split: Split, train: Part, test: Part) -> list[Finding]:
    return [
        *_excluded(split),
        *_identifiers(train),
        *_units_in_cells(train),
        *_duplicates(train),
        *_rare_classes(train),
        *_few_groups(train, test),
        *_shift(train, test),
    ]


def _excluded(split: Split) -> Iterator[Finding]:
    counts = split.table.loc[split.table["part"] == "excluded", "reason"].value_counts()
    if len(counts):
        listed = "; ".join(f"{count:,} ({reason})" for reason, count in counts.items())
        message = f"Rows left out: {listed}. split.csv names each one."
        yield Finding("rows_excluded", message, severity="note")


def _identifiers(train: Part) -> Iterator[Finding]:
    schema, rows = train.table.schema, train.table.rows
    found = [column.name for column in schema.with_role("id") if column.reason != "as asked"]
    if found:
        message = (
            f"Nearly every row has its own {quoted(found)}. IDs are passed through to predictions "
            "and not learned from. Use --keep for one that is a measurement."
        )
        yield Finding("id_columns", message, found, "note")
    kept = {column.name: rows[column.name] for column in schema.inputs if column.reason}
    used = [
        name for name, cells in kept.items() if looks_like_id(name, cells, count_distinct(cells))
    ]
    if used:
        message = (
            f"Nearly every row has its own {quoted(used)}, yet it is a feature, so the model may "
            "learn the order of the records. Use --id instead of --keep."
        )
        yield Finding("id_as_feature", message, used)
    unusable = [column for column in schema.with_role("unusable") if column.reason != "as asked"]
    if unusable:
        listed = "; ".join(f'"{column.name}" ({column.reason})' for column in unusable[:6])
        message = f"{len(unusable):,} column(s) are not used: {listed}{' …' * (len(unusable) > 6)}"
        yield Finding("columns_unused", message, [column.name for column in unusable], "note")


def _units_in_cells(train: Part) -> Iterator[Finding]:
    columns = [c.name for c in train.table.schema.with_role("feature", "id") if c.kind != "number"]
    samples = {name: train.table.rows[name].dropna().head(200).astype("str") for name in columns}
    found = [
        name
        for name, text in samples.items()
        if text.nunique() > 10 and text.str.fullmatch(r"\D?-?\d*[.,]\d+ ?\D{0,6}").mean() > 0.8
    ]
    if found:
        message = (
            f"{quoted(found)} holds values such as {quoted(samples[found[0]].head(1))}, which are "
            "not read as numbers. Move the unit into the header."
        )
        yield Finding("units_in_cells", message, found)


def _duplicates(train: Part) -> Iterator[Finding]:
    if repeats_are_natural(train.table.x):
        return
    rows = pd.DataFrame({"features": row_hashes(train.table.x), "target": train.table.y})
    if copies := int(rows.duplicated().sum()):
        message = (
            f"{copies:,} of {len(rows):,} training rows repeat another row's features and target, "
            "and weigh more for it. Remove them if the export repeated them."
        )
        yield Finding("duplicate_rows", message, severity="note")
    distinct = rows.drop_duplicates()["features"]
    if conflicts := int(rows["features"].isin(distinct[distinct.duplicated()]).sum()):
        message = (
            f"{conflicts:,} training rows have the same features as a row with another target. No "
            "model can get all of them right: check those labels, or add what tells them apart."
        )
        yield Finding("conflicting_labels", message)


def _rare_classes(train: Part) -> Iterator[Finding]:
    schema = train.table.schema
    if schema.task == "regression":
        return
    counts = np.bincount(train.table.y.astype(int), minlength=len(schema.labels))
    rare = {label: n for label, n in zip(schema.labels, counts, strict=True) if n < FEW_DEFECTS}
    if rare:
        listed = ", ".join(f'{count} "{label}"' for label, count in list(rare.items())[:8])
        message = (
            f"The training rows hold only {listed}. With fewer than {FEW_DEFECTS} of a class, its "
            "figures are uncertain. Collect more of them, or pool labels with --positive."
        )
        yield Finding("few_defects", message, [schema.target.name])


def _few_groups(train: Part, test: Part) -> Iterator[Finding]:
    group, count = train.table.schema.name_of("group"), len(np.unique(test.units))
    if group and count < FEW_GROUPS < len(test.units):
        message = (
            f'The test rows come from only {count} independent set(s) of "{group}", so the result '
            "may not carry over to others. Add rows from more groups."
        )
        yield Finding("few_groups", message, [group])


def _shift(train: Part, test: Part) -> Iterator[Finding]:
    """Columns whose distribution differs by much, and by more than chance among so many units."""
    features = train.table.schema.features
    before, after = (part.table.x[:: len(part.fold) // 5000 + 1] for part in (train, test))
    units = [len(np.unique(part.units)) for part in (train, test)]
    by_chance = kstwo.isf(0.01 / len(features), max(1, round(np.prod(units) / sum(units))))
    gaps = {
        column.name: _largest_gap(np.sort(old), np.sort(new))
        for column, old, new in zip(features, before.T, after.T, strict=True)
        if len(column.levels) <= 20
    }
    shifted = sorted(
        (n for n in gaps if gaps[n] > max(SHIFT_FROM, by_chance)), key=lambda n: -gaps[n]
    )
    if shifted:
        message = (
            f"The test rows differ from the training rows in {quoted(shifted, 5)} (Kolmogorov "
            f"distance up to {gaps[shifted[0]]:.2f}). The process may have moved: find out why, "
            "and retrain on recent rows."
        )
        yield Finding("train_test_shift", message, shifted)


def _largest_gap(old: np.ndarray, new: np.ndarray) -> float:
    both = np.concatenate([old, new])
    below = [np.searchsorted(side, both, side="right") / len(side) for side in (old, new)]
    return float(np.abs(below[0] - below[1]).max())
