"""Findings about the rows and columns, made before any model is fitted."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.stats import kstwo

from assay.errors import quoted
from assay.tables.findings import Finding
from assay.tables.sampling import thinned
from assay.tables.splitting.subsets import Split, Subset
from assay.tables.splitting.units import repeats_are_natural, row_hashes
from assay.tables.typing.roles import count_distinct, looks_like_id
from assay.tables.typing.schema import AS_ASKED

FEW_DEFECTS = 30
FEW_GROUPS = 10
MIN_SHIFT = 0.3  # Kolmogorov distance
SHIFT_RISK = 0.01  # of naming a column by chance
SHIFT_SAMPLE_ROWS = 5000
MAX_SHIFT_LEVELS = 20  # with more, as with lot numbers, new levels are routine
MAX_NAMED = 6
_NUMBER_WITH_UNIT = r"\D?-?\d*[.,]\d+ ?\D{0,6}"


def row_findings(split: Split, train: Subset, test: Subset) -> list[Finding]:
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


def _identifiers(train: Subset) -> Iterator[Finding]:
    schema, rows = train.table.schema, train.table.rows
    found = [column.name for column in schema.with_role("id") if not column.is_decided]
    if found:
        message = (
            f"Nearly every row has its own {quoted(found)}. IDs are passed through to predictions "
            "and not learned from. Use --keep for one that is a measurement."
        )
        yield Finding("id_columns", message, found, "note")
    asked = [column.name for column in schema.inputs if column.reason == AS_ASKED]
    kept = {name: rows[name] for name in asked if name != schema.clock}
    used = [
        name for name, cells in kept.items() if looks_like_id(name, cells, count_distinct(cells))
    ]
    if used:
        message = (
            f"Nearly every row has its own {quoted(used)}, yet it is a feature, so the model may "
            "learn the order of the records. Use --id instead of --keep."
        )
        yield Finding("id_as_feature", message, used)
    unusable = [column for column in schema.with_role("unusable") if not column.is_decided]
    if unusable:
        listed = "; ".join(f'"{column.name}" ({column.reason})' for column in unusable[:MAX_NAMED])
        if len(unusable) > MAX_NAMED:
            listed += " …"
        message = f"{len(unusable):,} column(s) are not used: {listed}"
        yield Finding("columns_unused", message, [column.name for column in unusable], "note")


def _units_in_cells(train: Subset) -> Iterator[Finding]:
    columns = [c.name for c in train.table.schema.with_role("feature", "id") if c.kind != "number"]
    samples = {name: train.table.rows[name].dropna().head(200).astype("str") for name in columns}
    found = [
        name
        for name, text in samples.items()
        if text.nunique() > 10 and text.str.fullmatch(_NUMBER_WITH_UNIT).mean() > 0.8
    ]
    if found:
        message = (
            f"{quoted(found)} holds values such as {quoted(samples[found[0]].head(1))}, which are "
            "not read as numbers. Move the unit into the header."
        )
        yield Finding("units_in_cells", message, found)


def _duplicates(train: Subset) -> Iterator[Finding]:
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


def _rare_classes(train: Subset) -> Iterator[Finding]:
    schema = train.table.schema
    counts = schema.task.class_counts(train.table.y)
    rare = {label: count for label, count in counts.items() if count < FEW_DEFECTS}
    if rare:
        listed = ", ".join(f'{count} "{label}"' for label, count in list(rare.items())[:8])
        message = (
            f"The training rows hold only {listed}. With fewer than {FEW_DEFECTS} of a class, its "
            "figures are uncertain. Collect more of them, or pool labels with --positive."
        )
        yield Finding("few_defects", message, [schema.target.name])


def _few_groups(train: Subset, test: Subset) -> Iterator[Finding]:
    group, count = train.table.schema.name_of("group"), len(np.unique(test.units))
    if group and count < FEW_GROUPS and len(test.units) > FEW_GROUPS:
        message = (
            f'The test rows come from only {count} independent set(s) of "{group}", so the result '
            "may not carry over to others. Add rows from more groups."
        )
        yield Finding("few_groups", message, [group])


def _shift(train: Subset, test: Subset) -> Iterator[Finding]:
    """Columns whose distribution differs by much, and by more than chance among so many units."""
    features = train.table.schema.features
    before, after = (
        thinned(train.table.x, SHIFT_SAMPLE_ROWS),
        thinned(test.table.x, SHIFT_SAMPLE_ROWS),
    )
    train_units, test_units = len(np.unique(train.units)), len(np.unique(test.units))
    effective_size = max(1, round(train_units * test_units / (train_units + test_units)))
    limit = max(MIN_SHIFT, kstwo.isf(SHIFT_RISK / len(features), effective_size))
    distances = {
        column.name: _kolmogorov_distance(np.sort(old), np.sort(new))
        for column, old, new in zip(features, before.T, after.T, strict=True)
        if len(column.levels) <= MAX_SHIFT_LEVELS and column.name != train.table.schema.clock
    }
    shifted = [name for name, distance in distances.items() if distance > limit]
    shifted.sort(key=lambda name: -distances[name])
    if shifted:
        message = (
            f"The test rows differ from the training rows in {quoted(shifted, most=5)} (Kolmogorov "
            f"distance up to {distances[shifted[0]]:.2f}). The process may have moved: find out "
            "why, and retrain on recent rows."
        )
        yield Finding("train_test_shift", message, shifted)


def _kolmogorov_distance(old: np.ndarray, new: np.ndarray) -> float:
    both = np.concatenate([old, new])
    below = [np.searchsorted(side, both, side="right") / len(side) for side in (old, new)]
    return float(np.abs(below[0] - below[1]).max())
