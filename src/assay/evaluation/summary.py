"""What training found out, apart from the model itself. It holds no row."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from assay.evaluation.causes import Cause
from assay.evaluation.curve_profiles import CurveProfiles
from assay.evaluation.explanation import Explanation
from assay.learning.learning_curves import LearningCurves
from assay.learning.selection import Selection
from assay.storage import stored
from assay.tables.checks.review import DataReview


@stored("TrainingSummary")
@dataclass(frozen=True)
class TrainingSummary:
    data: DataReview
    trials: pd.DataFrame
    selection: Selection
    curves: LearningCurves
    explanation: Explanation
    receipt: dict[str, Any]
    profiles: CurveProfiles = field(default_factory=CurveProfiles)
    causes: list[Cause] = field(default_factory=list)
