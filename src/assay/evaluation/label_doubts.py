"""What the champion's results on new rows give away about those rows' labels."""

from typing import Literal

import numpy as np

from assay.model.track_record import TrackRecord, are_too_few
from assay.model.usual_skill import KEPT_SHARE, UsualSkill
from assay.statistics.bootstrap import Estimate
from assay.statistics.predictions import Predictions
from assay.tables.splitting.subsets import Subset
from assay.tasks.metrics import correlation

REVERSED = -0.15  # the correlation of the champion's scores with labels that have been swapped
# Of what the champion has lost, a model that has learned a real change wins back at least this.
MIN_RECOVERY = 0.25
# A rise in defects looks like a selection too. So this share of the rows must be flagged, or else
# the table must have this many rows without a label for each test row.
MOSTLY_FLAGGED, MANY_UNLABELLED = 0.6, 0.5
RISK = 0.01

LabelDoubt = Literal["reversed", "unexplained", "selected", "filled in"]


def lost_skill(
    usual: UsualSkill, rows: Subset, ours: Predictions, theirs: Predictions
) -> LabelDoubt | None:
    """A change in the process can be learned. Labels that have gone wrong only get harder."""
    targets = rows.table.schema.task.ideal(rows.table.y)
    if not (
        usual.is_lost(targets, theirs.scores, rows.units)
        or usual.lacks_defects(rows.table.y, theirs.scores, rows.units)
    ):
        return None
    champions = correlation(targets, theirs.scores)
    if champions < REVERSED:
        return "reversed"
    lost = np.sqrt(usual.share_explained) - champions
    recovered = correlation(targets, ours.scores) - champions
    # A sensor that has changed its scale ruins the error and leaves the correlation.
    is_blurred = champions**2 < KEPT_SHARE * usual.share_explained
    return "unexplained" if is_blurred and recovered < MIN_RECOVERY * lost else None


def selection(
    record: TrackRecord | None,
    rows: Subset,
    theirs: Predictions,
    figures: dict[str, Estimate],
    *,
    unlabelled_per_row: float,
) -> LabelDoubt | None:
    """Labels of flagged parts alone hold no miss, so a promise that rests on them is empty."""
    if record is None or "precision" not in figures:
        return None
    share = figures["share_flagged"].value
    is_likely = share >= MOSTLY_FLAGGED or unlabelled_per_row >= MANY_UNLABELLED
    if is_likely and record.could_be_a_selection(share, figures["precision"]):
        return "selected"
    if rows.table.schema.limits:
        return None  # nobody fills in a measurement
    is_bad, sent = rows.table.y == 1, theirs.reviewed
    expected = record.expected_escapes(is_bad, theirs.flagged, sent)
    escapes = int(np.sum(is_bad & ~sent))
    is_filled_in = np.mean(sent) < MOSTLY_FLAGGED and are_too_few(escapes, expected, RISK)
    return "filled in" if is_filled_in else None
