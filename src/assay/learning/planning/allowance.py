"""What one candidate may spend, and the settings that all candidates derive from the table."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from assay.learning.families.family import Hyperparameters
from assay.learning.planning.budget import EffortLevel
from assay.learning.shape import TableShape
from assay.learning.specs import CandidateSpec

# Families that hold their rows as a dense matrix of doubles learn from no more cells than this,
# which bounds their memory, unless that would leave them few rows.
DENSE_CELLS, MIN_DENSE_ROWS = 10_000_000, 10_000
PAIRS = 8  # each is one more column to search and to score
# A second opinion for the blend: other random draws, and no pairs.
SECOND_OPINION: Hyperparameters = {"pairs": 0, "seed": 1}


@dataclass(frozen=True)
class Allowance:
    name: str
    shape: TableShape
    level: EffortLevel
    seconds: float  # for one fold

    @property
    def pairs(self) -> int:
        return PAIRS if self.shape.numbers > 1 else 0

    def dense_rows(self, width: int) -> dict[str, int]:
        rows = max(DENSE_CELLS // width, MIN_DENSE_ROWS)
        return {"most_rows": rows} if rows < self.shape.rows else {}

    def spec(self, family: str, settings: Hyperparameters) -> CandidateSpec:
        return CandidateSpec(self.name, family, settings)

    def first_affordable(self, specs: Iterable[CandidateSpec]) -> CandidateSpec | None:
        return next((spec for spec in specs if spec.cost(self.shape) <= self.seconds), None)


# It gives a candidate in the largest form that an allowance affords, if any.
Sizer = Callable[[Allowance], CandidateSpec | None]
