"""How a model did before its release, which is what its later results are held against."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from assay.statistics.bootstrap import Estimate
from assay.statistics.drift import Distribution
from assay.storage import stored

SELECTED_RATIO = 1.5
FOUND_ANYWAY = 0.2  # the share of the escapes that may come to light without an inspection


@stored("TrackRecord")
@dataclass(frozen=True)
class TrackRecord:
    # The plant's figures on the validation rows and on the test rows.
    validation: dict[str, Estimate]
    test: dict[str, Estimate]
    test_score: Distribution  # the finished model's scores on the test rows
    # Where production differs from the training rows: the latest ones, or at its defect rate.
    production_columns: list[Distribution]
    flag_correlation: float  # between the rows of a group
    errors_persist: bool  # from one period to the next, or nothing has shown otherwise

    def usual(self, name: str) -> Estimate:
        """Validation has more rows. Where the test rows disagree they win, since they were scored
        by the finished model and not by its folds, and may be of a later period.
        """
        validation, test = self.validation[name], self.test[name]
        return validation if test.low <= validation.value <= test.high else test

    def widest(self, name: str) -> tuple[float, float]:
        """The range of true values that neither set of rows would have made a surprise."""
        seen = (*self.usual(name).interval, self.validation[name].value, self.test[name].value)
        return min(seen), max(seen)

    def could_be_a_selection(self, share_flagged: float, precision: Estimate) -> bool:
        """Whether rows with these figures look picked for their flags. A sensor that fails
        raises the flags too, but most of those are false calls.
        """
        is_enriched = share_flagged > SELECTED_RATIO * self.widest("share_flagged")[1]
        return is_enriched and precision.high >= self.widest("precision")[0]

    def expected_escapes(self, is_bad: np.ndarray, flagged: np.ndarray, sent: np.ndarray) -> float:
        """The defects that should have skipped review, going by those that were caught."""
        if not (recall := self.usual("recall").value):
            return 0  # it has never been seen to catch one
        false_call_rate = recall - self.usual("informedness").value
        if np.sum(flagged & ~is_bad) > SELECTED_RATIO * false_call_rate * np.sum(~is_bad):
            return 0  # the scores have risen, so it may well miss nothing
        misses = np.sum(is_bad & flagged) * (1 - recall) / recall
        return max(float(misses - np.sum(is_bad & sent & ~flagged)), 0)


def are_too_few(escapes: int, expected: float, risk: float) -> bool:
    """Many systems record a part as good unless somebody finds a fault, as a customer may."""
    return bool(escapes <= FOUND_ANYWAY * expected and stats.poisson.cdf(escapes, expected) < risk)
