"""Which labels are real outcomes, and which of them a binary model is to catch."""

import re
from difflib import SequenceMatcher
from typing import NamedTuple

import pandas as pd

from assay.errors import AssayError, quoted, suggestion
from assay.text.names import label_key, words

BAD_LABELS = {
    *("fail", "failed", "failure", "fault", "faulty", "defect", "defective", "scrap", "reject"),
    *("rejected", "bad", "ng", "nok", "nio", "n.i.o.", "not ok"),
}
GOOD_LABELS = {"pass", "passed", "ok", "good", "normal", "accept", "accepted", "io", "i.o."}
# These say nothing by themselves: they answer the column's name.
YES_LABELS, NO_LABELS = {"1", "true", "yes", "y"}, {"0", "false", "no", "n"}
GOOD_NAMES = GOOD_LABELS | {"spec", "tolerance", "conform", "conforming", "approved", "success"}
NEGATIONS = {"not", "no", "non", "out", "off", "outside", "free", "without"}

MAX_RARE_SHARE = 0.35
# Of the labels that are not to be caught, one with this share of their rows is the good one.
USUAL_SHARE = 2 / 3
# A label is a slip with one row, with two in a large table, or as a rare misspelling of another.
SHARE_OF_TWO_SLIPS, MISSPELLED_SHARE, MIN_LIKENESS = 0.005, 0.1, 0.7
MAX_SLIP_SHARE = 0.05  # of all rows; with more, rare labels are what the table is about
# YAML turns an unquoted yes into true.
_BEFORE_YAML = {"true": "yes", "false": "no"}


class Sides(NamedTuple):
    good: list[str]
    caught: list[str]


def slips(counts: pd.Series) -> list[str]:
    """The labels that are probably typing mistakes, or a second spelling of another."""
    most_rows = 2 if SHARE_OF_TWO_SLIPS * counts.sum() >= 2 else 1
    too_rare = counts.index[counts <= most_rows].tolist()
    if counts[too_rare].sum() > MAX_SLIP_SHARE * counts.sum():
        too_rare = []
    found = [label for label in counts.index if label in too_rare or _is_misspelled(label, counts)]
    return found if len(counts) - len(found) >= 2 else []


def _is_misspelled(label: str, counts: pd.Series) -> bool:
    key = label_key(label)
    for other in counts.index[counts > counts[label]]:
        keys = {key, label_key(other)}
        means_the_same = keys <= BAD_LABELS or keys <= GOOD_LABELS
        is_rare = counts[label] <= MISSPELLED_SHARE * counts[other]
        if (means_the_same or (is_rare and not _is_distinct(label, other))) and _alike(*keys):
            return True
    return False


def _is_distinct(label: str, other: str) -> bool:
    """Whether a small difference is meant, as in grade 1 and 2, type A and B, or ok and nok."""
    one, two = label_key(label), label_key(other)
    marks = [re.findall(r"\d+|(?<![^\W_])[^\W\d_](?![^\W_])", key) for key in (one, two)]
    is_negated = one.endswith(two) or two.endswith(one)
    return marks[0] != marks[1] or is_negated or one in BAD_LABELS | GOOD_LABELS


def _alike(one: str, other: str) -> bool:
    return SequenceMatcher(a=one, b=other).ratio() >= MIN_LIKENESS


def choose_sides(name: str, counts: pd.Series, positive: list[str], negative: list[str]) -> Sides:
    """From the count of each label. One that is on neither side is no outcome."""
    levels = counts.index.tolist()
    caught = _find_levels(name, positive, levels, "--positive")
    good = _find_levels(name, negative, levels, "--negative")
    if both := [label for label in caught if label in good]:
        raise AssayError(f"{quoted(both)} is given to --positive and --negative. Choose one.")
    if not caught:
        real = counts.drop(slips(counts))
        caught = real.index.difference(good, sort=False).tolist() if good else _to_catch(name, real)
    good = good or _good_beside(caught, counts)
    if not good or not caught:
        flag = "--negative" if good else "--positive"
        raise AssayError(f'{flag} names every label of "{name}". Leave one out.')
    return Sides(good, caught)


def _good_beside(caught: list[str], counts: pd.Series) -> list[str]:
    others = counts.drop(caught)
    if len(others) < 2:
        return others.index.tolist()
    others = others.drop(slips(counts), errors="ignore")
    known = [label for label in others.index if label_key(label) in GOOD_LABELS | NO_LABELS]
    is_a_verdict = any(label_key(label) in BAD_LABELS | YES_LABELS - {"1"} for label in caught)
    if known:
        # One fault among several is told from all other parts. Beside "fail", a third is neither.
        return known if is_a_verdict else others.index.tolist()
    usual = others[others >= USUAL_SHARE * others.sum()]
    return (usual if len(usual) else others).index.tolist()


def _find_levels(name: str, labels: list[str], levels: list[str], flag: str) -> list[str]:
    by_key = {label_key(level): level for level in levels}
    found = []
    for label in labels:
        key = label_key(label)
        if not (level := by_key.get(key) or by_key.get(_BEFORE_YAML.get(key, ""))):
            raise AssayError(
                f'"{name}" has no label "{label}" ({flag}). {suggestion(label, levels)}'
            )
        found.append(level)
    return list(dict.fromkeys(found))


def _to_catch(name: str, counts: pd.Series) -> list[str]:
    if len(counts) == 2:
        keys = {level: label_key(level) for level in counts.index}
        rare = [counts.idxmin()] if counts.min() <= MAX_RARE_SHARE * counts.sum() else []
        yes = [level for level in keys if keys[level] in YES_LABELS]
        no = [level for level in keys if level not in yes]
        by_name = {None: [], True: no, False: yes}[_means_good(name)] if len(yes) == 1 else []
        bad = [level for level in keys if keys[level] in BAD_LABELS]
        not_good = [level for level in keys if keys[level] not in GOOD_LABELS]
        for found in (bad, not_good, by_name, rare, yes):
            if len(found) == 1:
                return found
    raise AssayError(
        f'Which label of "{name}" should the model catch? It has {quoted(counts.index)}. '
        "Name it with --positive, and repeat that to pool several."
    )


def _means_good(name: str) -> bool | None:
    """True for "passed" or "defect_free", False for "failed" or "out_of_spec", else None."""
    parts = set(words(name))
    is_good, is_bad = bool(parts & GOOD_NAMES), bool(parts & BAD_LABELS)
    if is_good == is_bad:
        return None
    # A closing "no" is short for number.
    return is_good != bool(set(words(name)[:-1]) & NEGATIONS or "free" in parts)
