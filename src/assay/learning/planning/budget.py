"""How many estimated CPU seconds an effort may spend."""

from dataclasses import dataclass

from assay.learning.candidates import Candidate
from assay.learning.shape import TableShape
from assay.parameters.sections import Effort


@dataclass(frozen=True)
class EffortLevel:
    seconds: float  # for a table of up to USUAL_CELLS cells
    rounds: int
    learning_rate: float
    trees: int  # over all folds
    trials: int


LEVELS: dict[Effort, EffortLevel] = {
    "quick": EffortLevel(seconds=5, rounds=300, learning_rate=0.07, trees=120, trials=0),
    "standard": EffortLevel(seconds=12, rounds=600, learning_rate=0.045, trees=240, trials=8),
    "thorough": EffortLevel(seconds=70, rounds=2000, learning_rate=0.025, trees=600, trials=32),
}
USUAL_CELLS = 250_000
GROWTH = 0.45  # ten times the cells get under three times the seconds
VERY_WIDE = 600  # beyond this many numeric columns, each fold keeps only its most telling ones
SECONDS_OF_A_LIMIT = 1.2  # CPU seconds of fitting that one second of a time limit pays for
CURVE_SHARE = 0.07  # the curves only explain the model, so they get little
TUNING_SHARE = 0.35  # of what is left: another family usually gains more than a search does
TRIAL_OVERHEAD_SECONDS = 0.05
MIN_TRIALS = 3  # fewer are a guess, not a search


def budget(shape: TableShape, effort: Effort, time_limit: float | None = None) -> float:
    # History gives each column many features, but no more to learn from.
    cells = shape.rows * min(shape.of("row").columns, VERY_WIDE)
    usual = LEVELS[effort].seconds * max(1, cells / USUAL_CELLS) ** GROWTH
    return min(usual, SECONDS_OF_A_LIMIT * time_limit) if time_limit else usual


def trial_count(
    shape: TableShape, effort: Effort, fitted: list[Candidate], start: Candidate
) -> int:
    """Early stopping leaves much of the budget unspent on noisy tables. Tuning gets a part."""
    if shape.has_details and effort != "thorough":
        return 0  # a trial that tries more of so many columns costs several times its estimate
    left = budget(shape, effort) - sum(candidate.work(shape) for candidate in fitted)
    affordable = int(TUNING_SHARE * left / (start.work(shape) + TRIAL_OVERHEAD_SECONDS))
    count = min(LEVELS[effort].trials, affordable)
    return count if count >= MIN_TRIALS else 0
