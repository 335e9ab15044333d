"""Which labels of a binary task the model is to catch."""

import pandas as pd

from assay.errors import AssayError, quoted, suggestion
from assay.text.names import label_key

BAD_LABELS = {
    *("fail", "failed", "failure", "fault", "faulty", "defect", "defective", "scrap", "reject"),
    *("rejected", "bad", "ng", "nok", "nio", "n.i.o.", "not ok", "yes", "y", "true", "1"),
}
GOOD_LABELS = {"pass", "passed", "ok", "good", "normal", "accept", "accepted", "io", "i.o."}

MAX_RARE_SHARE = 0.35
# YAML turns an unquoted yes into true.
_BEFORE_YAML = {"true": "yes", "false": "no"}


def pool_labels(name: str, counts: pd.Series, positive: list[str]) -> tuple[list[str], list[int]]:
    """From the count of each level: the two classes' labels, and each level's class."""
    levels = counts.index.tolist()
    caught = [_find_level(name, label, levels) for label in positive]
    caught = list(dict.fromkeys(caught)) or _infer_positive(name, counts)
    others = [level for level in levels if level not in caught]
    if not others:
        raise AssayError(f'--positive names every label of "{name}". Leave out the good one.')
    return [" or ".join(others), " or ".join(caught)], [int(level in caught) for level in levels]


def _find_level(name: str, label: str, levels: list[str]) -> str:
    by_key = {label_key(level): level for level in levels}
    key = label_key(label)
    for spelled in (key, _BEFORE_YAML.get(key)):
        if spelled in by_key:
            return by_key[spelled]
    raise AssayError(f'"{name}" has no label "{label}" (--positive). {suggestion(label, levels)}')


def _infer_positive(name: str, counts: pd.Series) -> list[str]:
    if len(counts) == 2:
        bad = [level for level in counts.index if label_key(level) in BAD_LABELS]
        not_good = [level for level in counts.index if label_key(level) not in GOOD_LABELS]
        rare = [counts.idxmin()] if counts.min() <= MAX_RARE_SHARE * counts.sum() else []
        for found in (bad, not_good, rare):
            if len(found) == 1:
                return found
    raise AssayError(
        f'Which label of "{name}" should the model catch? It has {quoted(counts.index)}. '
        "Name it with --positive, and repeat that to pool several."
    )
