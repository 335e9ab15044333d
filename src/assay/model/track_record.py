"""How a model did before its release, which is what its later results are held against."""

from dataclasses import dataclass

from assay.statistics.bootstrap import Estimate
from assay.statistics.drift import Distribution
from assay.storage import stored

SELECTED_RATIO = 1.5


@stored("TrackRecord")
@dataclass(frozen=True)
class TrackRecord:
    # The plant's figures on the validation rows and on the test rows.
    validation: dict[str, Estimate]
    test: dict[str, Estimate]
    # The finished model's scores on the test rows, and under a time split their columns too.
    test_score: Distribution
    latest_columns: list[Distribution]

    def usual(self, name: str) -> Estimate:
        """Validation has more rows. Where the test rows disagree they win, since they were scored
        by the finished model and not by its folds, and may be of a later period.
        """
        validation, test = self.validation[name], self.test[name]
        return validation if test.low <= validation.value <= test.high else test

    def widest(self, name: str) -> tuple[float, float]:
        """The range of true values that neither set of rows would have made a surprise."""
        usual, tested = self.usual(name), self.test[name].value
        return min(usual.low, tested), max(usual.high, tested)

    def could_be_a_selection(self, review_share: float, precision: Estimate) -> bool:
        """Whether rows with these figures look picked for their flags. A sensor that fails
        raises the flags too, but most of those are false calls.
        """
        is_enriched = review_share > SELECTED_RATIO * self.widest("review_share")[1]
        return is_enriched and precision.high >= self.widest("precision")[0]
