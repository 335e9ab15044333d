"""What the test rows stand for, in one sentence for the report's first screen."""

import numpy as np

from assay.tables.splitting.structure import Structure

MAX_KNOWN_SHARE = 0.2
# Test rows lie among the training rows if most are inside these quantiles of their times.
TRAINING_PERIOD, MAX_SHARE_INSIDE = (0.05, 0.95), 0.5


def are_new(groups: np.ndarray, train: np.ndarray, test: np.ndarray) -> bool:
    known = np.isin(groups[test], groups[train]) & (groups[test] >= 0)
    return bool(known.mean() <= MAX_KNOWN_SHARE)


def are_of_another_period(moments: np.ndarray, train: np.ndarray, test: np.ndarray) -> bool:
    if np.isnan(moments[train]).all():
        return False
    first, last = np.nanquantile(moments[train], TRAINING_PERIOD)
    return bool(np.mean((moments[test] >= first) & (moments[test] <= last)) <= MAX_SHARE_INSIDE)


def describe(structure: Structure, train: np.ndarray, test: np.ndarray, *, is_given: bool) -> str:
    """From where the rows really went, so it holds for a user's own split too."""
    when, moments = "from the same period as the training rows", structure.moments
    if moments is not None and are_of_another_period(moments, train, test):
        is_later = np.nanmedian(moments[test]) > np.nanmedian(moments[train])
        when = f"from {'a later' if is_later else 'an earlier'} period (by {structure.order_words})"
    elif moments is None and is_given:
        when = "like those in your test table"
    sets = [(structure.groups, structure.group_words), (structure.crossed, structure.crossed_words)]
    whose = [
        f"{'new' if are_new(groups, train, test) else 'known'} {words}"
        for groups, words in sets
        if groups is not None
    ]
    if not whose and moments is None and not is_given:
        return "The test rows stand for new parts of the lots and the period that the table covers."
    with_whose = f", with {' and '.join(whose)}" if whose else ""
    return f"The test rows stand for new parts {when}{with_whose}."
