"""All that training found out. With it, a new threshold needs no fit and no table."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from assay.learning.curves import Curves
from assay.learning.predictor import Predictor
from assay.model.finishing import OutOfFold
from assay.model.insight import Insight
from assay.storage import stored
from assay.tables.findings import Finding
from assay.tables.splits import Part, Split


@stored
@dataclass(frozen=True)
class Selection:
    """How the candidates compared, and the two that the chosen one is shown beside."""

    name: str
    weights: dict[str, float]
    refitted: bool
    leaderboard: pd.DataFrame
    baseline: Predictor
    simplest: str
    simplest_scores: np.ndarray
    # The share of the baseline's loss that the chosen one removes, on learned and held-out rows.
    training_skill: float
    validation_skill: float


@stored
@dataclass(frozen=True)
class DataReview:
    profile: pd.DataFrame
    split: Split
    audit: pd.DataFrame
    findings: list[Finding]


@stored
@dataclass(frozen=True)
class Study:
    data: DataReview
    trials: pd.DataFrame
    selection: Selection
    curves: Curves
    insight: Insight
    held: OutOfFold
    test: Part
    receipt: dict[str, Any]
