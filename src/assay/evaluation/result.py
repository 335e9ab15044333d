"""A model that has been tested and judged: what reporting and registration start from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from assay.evaluation.gate import Verdict
from assay.evaluation.holdout import HoldoutResult
from assay.evaluation.summary import TrainingSummary
from assay.evaluation.training_archive import TrainingArchive
from assay.model.model import Model
from assay.parameters.flags import repeat_command
from assay.statistics.predictions import Predictions


@dataclass(frozen=True)
class EvaluationResult:
    model: Model
    archive: TrainingArchive
    threshold_table: pd.DataFrame
    holdout: HoldoutResult
    verdict: Verdict

    @property
    def training(self) -> TrainingSummary:
        return self.archive.summary

    @cached_property
    def test_predictions(self) -> Predictions:
        return self.holdout.predictions(self.model, self.archive.test)

    @property
    def is_refitted(self) -> bool:
        """Whether the registered model is not this one, but one that knows the test rows too."""
        return self.archive.tested is not None

    @property
    def parameters(self) -> dict[str, Any]:
        """A new threshold brings its own evaluation settings to an earlier training."""
        return self.training.receipt["parameters"] | {"evaluation": self.verdict.settings}

    @property
    def command(self) -> str:
        return repeat_command(self.parameters, self.training.receipt["defaults"])
