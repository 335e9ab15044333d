"""study.assay: what a version keeps, so that a new threshold needs no fit and no table."""

from dataclasses import dataclass

from assay.evaluation.summary import TrainingSummary
from assay.model.assembly import OutOfFold
from assay.model.model import Model
from assay.storage import stored
from assay.tables.splitting.subsets import Subset


@stored("Study")
@dataclass(frozen=True)
class TrainingArchive:
    """Only for keeping and reporting. Each decision takes the one part that it may see."""

    summary: TrainingSummary
    held: OutOfFold
    test: Subset
    # Only where the registered model went on to learn from the test rows: the one that was tested.
    tested: Model | None = None
