"""What is to be predicted: the task, its classes, and the label to catch."""

from typing import Literal

import pandas as pd

from assay.errors import AssayError, quoted, suggestion
from assay.tables.limits import MOST_CLASSES
from assay.tables.names import label_key, words
from assay.tables.roles import is_whole

TaskName = Literal["binary", "multiclass", "regression"]

BAD_LABELS = {
    *("fail", "failed", "failure", "fault", "faulty", "defect", "defective", "scrap", "reject"),
    *("rejected", "bad", "ng", "nok", "nio", "n.i.o.", "not ok", "yes", "y", "true", "1"),
}
GOOD_LABELS = {"pass", "passed", "ok", "good", "normal", "accept", "accepted", "io", "i.o."}
CLASS_WORDS = {"class", "label", "fault", "type", "category", "code", "mode", "state", "grade"}


def infer_task(name: str, values: pd.Series, positive: list[str]) -> TaskName:
    distinct = values.nunique()
    if distinct == 2 or positive:
        return "binary"
    if values.dtype.kind != "f":
        return "multiclass"
    most = MOST_CLASSES if CLASS_WORDS & set(words(name)) else 10
    codes = is_whole(values) and distinct <= min(most, values.count() / 5)
    return "multiclass" if codes else "regression"


def choose_classes(
    name: str, counts: pd.Series, task: TaskName, positive: list[str]
) -> tuple[list[str], list[int]]:
    """From the count of each level: the classes' labels, and each level's class."""
    levels = counts.index.tolist()
    if len(levels) > MOST_CLASSES:
        raise AssayError(
            f'The target "{name}" has {len(levels):,} different values, and Assay\'s limit is '
            f"{MOST_CLASSES} classes. Check --target. A column of numbers can take --task "
            "regression."
        )
    if task == "multiclass":
        return levels, list(range(len(levels)))
    caught = [_find_level(name, label, levels) for label in positive] or _positive(name, counts)
    others = [level for level in levels if level not in caught]
    if not others:
        raise AssayError(f'--positive names every label of "{name}". Leave out the good one.')
    labels = [" or ".join(side) for side in (others, list(dict.fromkeys(caught)))]
    return labels, [int(level in caught) for level in levels]


def _find_level(name: str, label: str, levels: list[str]) -> str:
    by_key = {label_key(level): level for level in levels}
    key = label_key(label)
    # YAML turns an unquoted yes into true.
    spellings = [key, *(["yes"] if key == "true" else ["no"] if key == "false" else [])]
    for spelled in spellings:
        if spelled in by_key:
            return by_key[spelled]
    raise AssayError(f'"{name}" has no label "{label}" (--positive). {suggestion(label, levels)}')


def _positive(name: str, counts: pd.Series) -> list[str]:
    if len(counts) == 2:
        bad = [level for level in counts.index if label_key(level) in BAD_LABELS]
        not_good = [level for level in counts.index if label_key(level) not in GOOD_LABELS]
        rare = [counts.idxmin()] if counts.min() <= 0.35 * counts.sum() else []
        for found in (bad, not_good, rare):
            if len(found) == 1:
                return found
    raise AssayError(
        f'Which label of "{name}" should the model catch? It has {quoted(counts.index)}. '
        "Name it with --positive, and repeat that to pool several."
    )
