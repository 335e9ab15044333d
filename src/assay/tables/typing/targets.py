"""What is to be predicted. This is the one place where a table gets its task."""

import re
from dataclasses import dataclass, field

import pandas as pd
from pandas.api.types import infer_dtype

from assay.errors import AssayError, quoted
from assay.parameters.bounds import Bounds
from assay.parameters.sections import IngestionSettings
from assay.tables.findings import Finding
from assay.tables.formats.layout import RawTable
from assay.tables.limits import MAX_CLASSES, MIN_ROWS
from assay.tables.typing.cells import as_category, infer_kind
from assay.tables.typing.class_codes import are_class_codes
from assay.tables.typing.schema import Kind, LabelType
from assay.tasks import Binary, Multiclass, Regression, Task
from assay.tasks.labels import choose_sides, slips
from assay.text.names import DASHES, label_key
from assay.text.wording import as_flags

# A target with this few different cells is typed from all of them.
FEW_VALUES = 20
# Rarer than this among real labels, a dash marks a row that was never judged.
MAX_DASH_SHARE = 0.2
MAX_NEW_LABEL_SHARE = 0.2  # of a test table's rows
MAX_UNKNOWN_SHARE = 0.05  # of the defects, in a retraining
MIN_SHARE_WITHIN = 0.1  # the limits. With fewer parts they are most likely in another unit.


@dataclass(frozen=True)
class Target:
    task: Task
    kind: Kind
    values: pd.Series
    class_of_level: list[int] = field(default_factory=list)
    label_type: LabelType = "text"
    left_out: list[str] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    limits: Bounds | None = None


def target_kind(name: str, cells: pd.Series, settings: IngestionSettings) -> Kind:
    distinct = cells.drop_duplicates()
    # A sample may miss a rare label such as X among 0, 1 and 2.
    kind = infer_kind(name, distinct if len(distinct) <= FEW_VALUES else cells, numbered=False)
    if not _asks_for_classes(settings):
        return kind
    # Plain whole numbers stay numbers for now, so that a code for "not judged" is found.
    are_plain = distinct.dropna().astype("str").str.fullmatch(r"(-?(0|[1-9]\d*)(\.0)?)?").all()
    return "number" if kind == "number" and are_plain else "category"


def _asks_for_classes(settings: IngestionSettings) -> bool:
    names_labels = bool(settings.positive or settings.negative)
    return names_labels or settings.task in (Binary.name, Multiclass.name)


def define_target(
    name: str, typed: dict[str, pd.Series], kind: Kind, table: RawTable, settings: IngestionSettings
) -> Target:
    """`typed` runs on through a user's test table, whose labels decide nothing."""
    own = {header: values.iloc[: len(table.cells)] for header, values in typed.items()}
    values = own.pop(name)
    _check_learnable(name, values, table.name)
    if (settings.positive or settings.negative) and settings.task not in (None, Binary.name):
        flag = "--positive" if settings.positive else "--negative"
        raise AssayError(f"{flag} is for binary tasks, not for {settings.task}. Leave one out.")
    if settings.spec:
        limits = _limits(name, values, kind, settings.spec, settings)
        return Target(Regression([]), kind, typed[name], limits=limits)
    if kind == "date" or (settings.task == Regression.name and kind != "number"):
        raise AssayError(
            f'The target "{name}" holds values such as {quoted(values.dropna().iloc[:1])}, which '
            f"do not suit a {settings.task or 'learning'} task. Check --target and --task."
        )
    if kind == "number" and not _asks_for_classes(settings):
        is_measured = values.nunique() > 2 and not are_class_codes(name, values, own.values())
        if settings.task or is_measured:
            return Target(Regression([]), kind, typed[name])
    return _classes(name, as_category(typed[name]), table, settings)


def _limits(
    name: str, values: pd.Series, kind: Kind, spec: str, settings: IngestionSettings
) -> Bounds:
    limits = Bounds.parse(spec, "--spec")
    if _asks_for_classes(settings):
        raise AssayError(
            "--spec is for a measured target, and --positive, --negative and --task ask for "
            "classes. Leave one out."
        )
    if kind != "number":
        raise AssayError(
            f'--spec needs a measurement, and the target "{name}" holds values such as '
            f"{quoted(values.dropna().iloc[:1])}. Check --target, or leave out --spec."
        )
    measured = values.dropna().to_numpy(float)
    if (within := (limits.margin(measured) >= 0).mean()) < MIN_SHARE_WITHIN:
        raise AssayError(
            f'{1 - within:.0%} of the rows are outside --spec {spec}: "{name}" runs from '
            f"{measured.min():.6g} to {measured.max():.6g}. Give the range of good parts, in the "
            "column's own unit."
        )
    return limits


def _classes(name: str, labels: pd.Series, table: RawTable, settings: IngestionSettings) -> Target:
    own = labels.iloc[: len(table.cells)].cat.remove_unused_categories()
    counts = _label_counts(name, own)
    levels = counts.index.drop([] if settings.task == Multiclass.name else slips(counts)).tolist()
    findings = []
    task: Task
    if settings.task == Multiclass.name or (len(levels) > 2 and not _asks_for_classes(settings)):
        task, classes = Multiclass(levels), list(range(len(levels)))
    else:
        good, caught = choose_sides(name, counts, settings.positive, settings.negative)
        if settings.earlier_labels:
            _refuse_new_labels(name, counts, caught, settings.earlier_labels, table.name)
        levels = [label for label in counts.index if label in good + caught]
        task = Binary([" or ".join(good), " or ".join(caught)])
        classes = [int(label in caught) for label in levels]
        if len(good) > 1 and not settings.negative:
            findings.append(_pooled_as_good(name, good))
    left_out = counts.drop(levels)
    if len(left_out):
        findings.append(_left_out(name, left_out, task))
    findings += _new_in_the_test_table(name, labels.iloc[len(own) :], own, table.name)
    return Target(
        task=task,
        kind="category",
        values=labels.cat.set_categories(levels),
        class_of_level=classes,
        label_type=_label_type(table, name, task.labels),
        left_out=[label_key(label) for label in left_out.index],
        findings=findings,
    )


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


def _refuse_new_labels(
    name: str, counts: pd.Series, caught: list[str], known: list[str], table: str
) -> None:
    """They may be defects under a new name, which the model would no longer learn to catch."""
    new = counts[~counts.index.map(label_key).isin([*map(label_key, known)])]
    if new.sum() > max(1, MAX_UNKNOWN_SHARE * counts[caught].sum()):
        raise AssayError(
            f'"{name}" in {table} has {_listed(new)}, which the champion does not know. Spell '
            "them as before, or name each label with --positive or --negative."
        )


def _label_counts(name: str, labels: pd.Series) -> pd.Series:
    counts = labels.value_counts(sort=False)
    counts.index = counts.index.astype("str")
    if len(counts) > 2:
        is_rare = counts < MAX_DASH_SHARE * counts.sum()
        counts = counts[~(counts.index.isin(DASHES) & is_rare)]
    if len(counts) > MAX_CLASSES:
        raise AssayError(
            f'The target "{name}" has {len(counts):,} different values, and Assay\'s limit is '
            f"{MAX_CLASSES} classes. Check --target. A column of numbers can take --task "
            "regression."
        )
    return counts


def _label_type(table: RawTable, name: str, labels: list[str]) -> LabelType:
    """A text file has no types, so there it is what pandas would make of the labels."""
    if table.delimiter is None and infer_dtype(table.cells[name].astype(object)) == "string":
        return "text"
    if {label.casefold() for label in labels} == {"true", "false"}:
        return "boolean"
    are_numbers = all(re.fullmatch(r"-?(0|[1-9]\d*)(\.\d+)?", label) for label in labels)
    return "number" if are_numbers else "text"


def _listed(counts: pd.Series) -> str:
    return ", ".join(f'{count:,} "{label}"' for label, count in counts.head(8).items())


def _left_out(name: str, counts: pd.Series, task: Task) -> Finding:
    remedy = "keep them with --task multiclass"
    if task.has_threshold:
        remedy = "name every label with --positive or --negative"
    message = (
        f'"{name}" has {_listed(counts)}, which seem to be slips or no outcome, so those rows are '
        f"left out. Correct them, or {remedy}."
    )
    return Finding("labels_left_out", message, [name])


def _pooled_as_good(name: str, good: list[str]) -> Finding:
    message = (
        f"{quoted(good)} all count as not to be caught. To leave some of them out, name the good "
        f"ones, as in `{as_flags('--negative', good[:1])}`."
    )
    return Finding("labels_pooled", message, [name])


def _new_in_the_test_table(name: str, test: pd.Series, own: pd.Series, table: str) -> list[Finding]:
    counts = test.value_counts().drop([*own.cat.categories, *DASHES], errors="ignore")
    if not counts.sum():
        return []
    found = f'"{name}" has {_listed(counts[counts > 0])} only in the test table.'
    if counts.sum() > MAX_NEW_LABEL_SHARE * test.count():
        raise AssayError(f"{found} Spell its labels as in {table}.")
    message = (
        f"{found} No model of {table} can give such a label, so those rows are left out of the "
        "test. Correct them, or add such rows to the training table."
    )
    return [Finding("labels_left_out", message, [name])]
