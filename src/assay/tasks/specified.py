"""Predicting a measurement that has specification limits, outside which a part is a defect."""

from dataclasses import dataclass

import numpy as np

from assay.parameters.bounds import Bounds
from assay.tasks.base import Task
from assay.tasks.classification import Binary
from assay.tasks.regression import Regression

CONFORMANCE = Binary(["within limits", "outside limits"])
NEAREST_SHARE = 0.1


@dataclass(frozen=True)
class Specified(Regression):
    """Its scores are a regression's. The risk of a defect comes beside them."""

    limits: Bounds

    has_threshold = True
    figure_names = (*Binary.metric_names, *Binary.figure_names)
    charted, charted_figure = Binary.charted, Binary.charted_figure

    @property
    def description(self) -> str:
        return f"regression, with a specification of {self.limits}"

    @property
    def aspects(self) -> list[Task]:
        return [Regression([]), CONFORMANCE]

    def defects(self, y: np.ndarray) -> np.ndarray:
        return np.where(np.isnan(y), np.nan, self.limits.margin(y) < 0)


def nearest_margin(margins: np.ndarray) -> float:
    """That of the parts nearest to the limits, which stand in where defects are too rare."""
    return float(np.quantile(margins, NEAREST_SHARE))
