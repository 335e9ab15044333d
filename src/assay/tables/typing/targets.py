"""What is to be predicted. This is the one place where a table gets its task."""

from dataclasses import dataclass

import pandas as pd

from assay.errors import AssayError, quoted
from assay.parameters.sections import IngestionSettings
from assay.tables.formats.layout import RawTable
from assay.tables.limits import MAX_CLASSES, MIN_ROWS
from assay.tables.typing.cells import as_category, infer_kind
from assay.tables.typing.roles import is_whole
from assay.tables.typing.schema import Kind
from assay.tasks import Binary, Multiclass, Regression, Task
from assay.tasks.labels import pool_labels
from assay.text.names import DASHES, words

CLASS_WORDS = {"class", "label", "fault", "type", "category", "code", "mode", "state", "grade"}
# Whole numbers are taken for classes if there are this few, with this many rows for each.
MAX_NUMBERED_CLASSES, MIN_ROWS_PER_CLASS = 10, 5
# A target with this few different cells is typed from all of them.
FEW_VALUES = 20
# Rarer than this among real labels, a dash marks a row that was never judged.
MAX_DASH_SHARE = 0.2


@dataclass(frozen=True)
class Target:
    task: Task
    kind: Kind
    values: pd.Series
    class_of_level: list[int]


def target_kind(name: str, cells: pd.Series, settings: IngestionSettings) -> Kind:
    if settings.positive or settings.task in (Binary.name, Multiclass.name):
        return "category"
    distinct = cells.drop_duplicates()
    # A sample may miss a rare label such as X among 0, 1 and 2.
    return infer_kind(name, distinct if len(distinct) <= FEW_VALUES else cells)


def define_target(
    name: str, values: pd.Series, kind: Kind, table: RawTable, settings: IngestionSettings
) -> Target:
    """`values` runs on through a user's test table, whose labels decide nothing."""
    own = values.iloc[: len(table.cells)]
    _check_learnable(name, own, table.name)
    task = settings.task or _infer_task(name, own, settings.positive)
    if kind == "date" or (task == Regression.name and kind != "number"):
        raise AssayError(
            f'The target "{name}" holds values such as {quoted(own.dropna().iloc[:1])}, which '
            f"do not suit a {task} task. Check --target and --task."
        )
    if settings.positive and task != Binary.name:
        raise AssayError(f"--positive is for binary tasks, not for {task}. Leave one of them out.")
    if task == Regression.name:
        return Target(Regression([]), kind, values, class_of_level=[])

    labels = _as_labels(name, values)
    counts = labels.iloc[: len(table.cells)].value_counts(sort=False)
    if task == Multiclass.name:
        return Target(Multiclass(counts.index.tolist()), "category", labels, [*range(len(counts))])
    if len(new := counts.index[counts == 0]):
        raise AssayError(
            f'"{name}" has {quoted(new)} only in the test table. Spell its labels as in '
            f"{table.name}."
        )
    classes, class_of_level = pool_labels(name, counts, settings.positive)
    return Target(Binary(classes), "category", labels, class_of_level)


def _check_learnable(name: str, values: pd.Series, table: str) -> None:
    if values.count() < MIN_ROWS:
        raise AssayError(
            f'{table} has {values.count()} rows with a value for "{name}", and a model that can '
            f"be tested needs at least {MIN_ROWS}. Add rows, or check --target."
        )
    if values.nunique() < 2:
        raise AssayError(
            f'Every row of {table} has {quoted(values.dropna().iloc[:1])} for "{name}", so there '
            "is nothing to learn. Add rows with another outcome, or check --target."
        )


def _infer_task(name: str, values: pd.Series, positive: list[str]) -> str:
    distinct = values.nunique()
    if distinct == 2 or positive:
        return Binary.name
    if values.dtype.kind != "f":
        return Multiclass.name
    most = MAX_CLASSES if CLASS_WORDS & set(words(name)) else MAX_NUMBERED_CLASSES
    are_codes = is_whole(values) and distinct <= min(most, values.count() / MIN_ROWS_PER_CLASS)
    return Multiclass.name if are_codes else Regression.name


def _as_labels(name: str, values: pd.Series) -> pd.Series:
    labels = as_category(values)
    shares = labels.value_counts(normalize=True)
    if len(shares) > 2:
        unjudged = [dash for dash in DASHES if dash in shares and shares[dash] < MAX_DASH_SHARE]
        labels = labels.cat.remove_categories(unjudged)
    if (count := len(labels.cat.categories)) > MAX_CLASSES:
        raise AssayError(
            f'The target "{name}" has {count:,} different values, and Assay\'s limit is '
            f"{MAX_CLASSES} classes. Check --target. A column of numbers can take --task "
            "regression."
        )
    return labels
