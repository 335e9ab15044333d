"""Which parts were inspected, and so what their labels can say about the others.

A plant that trusts its model inspects what the model flags. Those labels hold no miss, so taken
as they are, they show a perfect recall.
"""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd
from scipy import stats

from assay.model.track_record import are_too_few
from assay.monitoring.rows import MIN_LABELS, MonitoredRows
from assay.statistics.bootstrap import proportion
from assay.tasks.labels import NO_LABELS, YES_LABELS
from assay.text.names import label_key, match_headers

# none: no labels. even: they do not depend on the model. audited: they do, but a random sample
# speaks for the rest. selective: they do, and nothing speaks for the rest.
Coverage = Literal["none", "even", "audited", "selective"]

RISK = 0.001
UNEVEN_RATIO = 2  # between the shares of two kinds of row that have a label
UNSEEN_RISK = 0.05  # finding none of three expected escapes has this chance
NEARLY_ALL = 0.95
LOTTERY_RISK = 1e-4

OTHERS_UNSEEN = (
    "Only parts that the model picked have been inspected, so nothing shows what it misses. To "
    "learn that, inspect the random share that `assay predict --audit 0.02` marks, and keep its "
    '"audit" column in this table.'
)
FLAGGED_UNSEEN = (
    "The parts that were sent to review mostly have no label, so nothing shows what the model "
    "catches. Add their results."
)
PASSED_UNSEEN = (
    "Far fewer defects are recorded among the parts that skipped review than this model misses. "
    "So they count as not inspected."
)
NO_ESCAPE = (
    "No defect is recorded among the parts that skipped review. If they were not inspected, the "
    "recall means nothing: leave their labels empty."
)
ONLY_INSPECTED_LISTED = (
    "The table seems to hold only the parts that were inspected, so it is not checked for drift. "
    "Add the other parts, with an empty label. If there are no others, the defects have soared."
)


@dataclass(frozen=True)
class Inspection:
    coverage: Coverage
    sent: np.ndarray  # to review
    skipped: int  # the parts that were not
    # The rows whose labels count, and for how many rows each of all rows stands.
    counted: np.ndarray
    stands_for: np.ndarray
    notes: list[str]
    is_excerpt: bool = False  # the table lacks the parts that were not inspected


def find_inspection(rows: MonitoredRows) -> Inspection:
    model, labelled = rows.model, ~np.isnan(rows.y)
    # An earlier version may have scored these parts, so the table's own marks come first.
    sent = model.needs_review(rows.predictions)
    if (marked := _marks(rows, "review", likely=sent)) is not None:
        sent = marked
    kinds = model.task.strata(rows.decided)

    def found(coverage: Coverage, counted: np.ndarray, notes: list[str]) -> Inspection:
        weights = _weights(2 * kinds + sent, counted)
        return Inspection(coverage, sent, int(np.sum(~sent)), counted, weights, notes)

    if labelled.sum() < MIN_LABELS:
        note = f"With under {MIN_LABELS} labels, no error is measured."
        return found("none", np.zeros_like(labelled), [note] if labelled.any() else [])
    audited = _audited(rows, labelled & ~sent, sent)
    inspected = labelled & (sent | audited)
    if _is_an_excerpt(rows, inspected):
        excerpt = found("selective", inspected, [ONLY_INSPECTED_LISTED])
        return _weighted_by_the_lottery(replace(excerpt, is_excerpt=True), rows.lottery, audited)
    notes = []
    if _passed_unseen(rows, sent, labelled & ~inspected, audited):
        labelled, notes = inspected, [PASSED_UNSEEN]
    elif _is_even(labelled, sent if model.operating_point else kinds):
        return found("even", labelled, [NO_ESCAPE] if _shows_no_escape(rows, sent) else [])
    if audited.any() and (labelled[sent].any() or not model.operating_point):
        return found("audited", inspected, notes)
    # Flagged parts may be scrapped unseen, while all others are tested further on.
    if model.operating_point and labelled[~sent].mean() > labelled[sent].mean():
        return found("selective", labelled & ~sent, [*notes, FLAGGED_UNSEEN])
    counted = inspected if model.operating_point else audited
    return found("selective", counted, [*notes, OTHERS_UNSEEN])


def _marks(rows: MonitoredRows, name: str, likely: np.ndarray) -> np.ndarray | None:
    """A column that `assay predict` wrote, if the table has kept it.

    Excel translates TRUE and FALSE. Of two unknown words, true is the one that is more `likely`.
    """
    cells, own = rows.table.cells, [column.name for column in rows.model.schema.columns]
    header = match_headers([name], cells.columns).get(name)
    if header is None or match_headers([name], own):
        return None
    indices, values = pd.factorize(cells[header])
    # pandas gives a gap the index -1, which takes the last entry.
    keys = np.array([*map(label_key, values), ""])[indices]
    words = set(np.unique(keys)) - {""}
    if words and words <= YES_LABELS | NO_LABELS:
        return np.isin(keys, list(YES_LABELS))
    if len(words) == 2:
        return np.asarray(keys == max(words, key=lambda word: likely[keys == word].mean()))
    return None


def _audited(rows: MonitoredRows, seen: np.ndarray, sent: np.ndarray) -> np.ndarray:
    """Of the parts that were seen without being sent, those that were drawn at random."""
    numbers = rows.lottery
    if (marked := _marks(rows, "audit", likely=-numbers)) is not None:
        return marked & seen
    if not seen.any():
        return seen
    # Without its column, an audit shows in that the lowest lottery numbers have the labels. Where
    # all parts have one, it shows in that they have the escapes.
    if _has_labels_to_fill_in(rows) and seen[~sent].all():
        return seen & (numbers <= (_share_drawn(numbers[seen & rows.is_bad]) or -1))
    lowest_first = np.flatnonzero(~sent)[np.argsort(numbers[~sent])]
    drawn = lowest_first[: np.argmax(np.cumsum(np.where(seen[lowest_first], 1, -1))) + 1]
    chance = stats.binom.sf(seen[drawn].sum() - 1, seen.sum(), numbers[drawn[-1]])
    return seen & (numbers <= numbers[drawn[-1]]) & (chance < LOTTERY_RISK)


def _share_drawn(numbers: np.ndarray) -> float | None:
    """The share of the audit that drew these lottery numbers, if they are too low for chance."""
    count = len(numbers)
    if not count or numbers.max() ** count > LOTTERY_RISK:
        return None
    return float(numbers.max() * (count + 1) / count)


def _is_an_excerpt(rows: MonitoredRows, inspected: np.ndarray) -> bool:
    model = rows.model
    flagged = model.charted_rows(rows.predictions) & inspected
    if not (model.operating_point and inspected.mean() >= NEARLY_ALL and flagged.any()):
        return False
    if model.record is None:
        return bool(flagged.mean() >= NEARLY_ALL)
    precision = proportion(rows.is_bad[flagged].sum(), flagged.sum())
    return model.record.could_be_a_selection(flagged.mean(), precision)


def _weighted_by_the_lottery(
    excerpt: Inspection, numbers: np.ndarray, audited: np.ndarray
) -> Inspection:
    """The audit's share tells how many parts the table leaves out."""
    if (share := _share_drawn(numbers[audited])) is None:
        return excerpt
    weights = np.where(audited, 1 / share, excerpt.stands_for)
    skipped = round(audited.sum() / share)
    return replace(excerpt, coverage="audited", skipped=skipped, stands_for=weights)


def _has_labels_to_fill_in(rows: MonitoredRows) -> bool:
    """A system may record "pass" for a part that nobody saw, but hardly a measurement."""
    return rows.model.operating_point is not None and not rows.model.schema.limits


def _passed_unseen(
    rows: MonitoredRows, sent: np.ndarray, others: np.ndarray, audited: np.ndarray
) -> bool:
    """Whether the labels of the `others`, which skipped review, look filled in."""
    record, is_bad = rows.model.record, rows.is_bad
    if not (_has_labels_to_fill_in(rows) and others.any()):
        return False
    expected = is_bad[audited].mean() * others.sum() if audited.any() else 0
    if record:
        usual = record.expected_escapes(is_bad, rows.predictions.flagged, sent)
        expected = max(expected, usual * others.sum() / (~sent).sum())
    return are_too_few(int(is_bad[others].sum()), expected, UNSEEN_RISK)


def _shows_no_escape(rows: MonitoredRows, sent: np.ndarray) -> bool:
    """Although most parts skipped review, and there were defects."""
    if not _has_labels_to_fill_in(rows) or sent.mean() > 1 / 2:
        return False
    return bool(rows.is_bad.any() and not rows.is_bad[~sent].any())


def _is_even(labelled: np.ndarray, kinds: np.ndarray) -> bool:
    """Whether no kind of row has far fewer labels than another, beyond chance."""
    counts = pd.Series(labelled).groupby(kinds).agg(["sum", "size"])
    shares = counts["sum"] / counts["size"]
    fullest = counts.loc[shares.idxmax()]
    for labels, size in counts[shares < shares.max() / UNEVEN_RATIO].to_numpy():
        table = [[labels, size - labels], [fullest["sum"], fullest["size"] - fullest["sum"]]]
        if stats.fisher_exact(table).pvalue < RISK:
            return False
    return True


def _weights(strata: np.ndarray, counted: np.ndarray) -> np.ndarray:
    """Each row that counts stands for an equal share of its stratum."""
    strata = pd.factorize(strata)[0]
    sizes, labels = np.bincount(strata), np.bincount(strata, counted)
    return np.where(counted, (sizes / np.maximum(labels, 1))[strata], 0)
