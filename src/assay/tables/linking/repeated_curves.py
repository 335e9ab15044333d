"""Parts that have two curves under one key, as after a retest or a second export."""

import numpy as np

from assay.errors import quoted
from assay.parameters.sections import Duplicates
from assay.signals.curves import Curves
from assay.text.wording import counted

# Of a part's readings, which repeat a step. A coarse clock does so in most parts.
REPEATED_SHARE = 0.2
COARSE_CLOCK_SHARE = 0.5  # of the parts


def without_repeats(
    curves: Curves, steps: np.ndarray, duplicates: Duplicates, keys: list[str]
) -> tuple[Curves, list[str]]:
    """`steps` are in order within each curve. Also returns what there is to say."""
    is_repeat = np.append(False, steps[1:] == steps[:-1])[: len(steps)]
    is_repeat[curves.starts] = False
    if not is_repeat.any():
        return curves, []
    part = np.repeat(np.arange(len(keys), dtype=np.int32), curves.lengths)
    is_doubled = np.bincount(part, is_repeat) >= REPEATED_SHARE * curves.lengths
    repeats = np.flatnonzero(is_repeat & is_doubled[part])
    earlier, later = curves.readings[:, repeats - 1], curves.readings[:, repeats]
    disagree = np.unique(part[repeats[~np.isclose(earlier, later, equal_nan=True).all(axis=0)]])
    if not len(repeats) or len(disagree) > COARSE_CLOCK_SHARE * len(keys):
        return curves, []

    is_kept = np.ones(len(steps), bool)
    is_kept[repeats - 1 if duplicates == "last" else repeats] = False
    remark = f"{counted(is_doubled.sum(), 'part')} had the same steps twice."
    if len(disagree):
        outcome = f"The {duplicates} readings were taken"
        if duplicates == "agree":
            is_kept[np.isin(part, disagree)] = False
            outcome = "Those parts count as having no curve"
        named = quoted([keys[number] for number in disagree], most=3)
        remark += f" The curves of {named} disagree. {outcome} (ingestion.duplicates)."
    lengths = np.bincount(part[is_kept], minlength=len(keys))
    return Curves(curves.channels, curves.readings[:, is_kept], lengths), [remark]
