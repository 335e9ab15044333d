"""A run that has been tested and judged: what reporting and registration start from."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from assay.flags import repeat_command
from assay.model.gate import Verdict
from assay.model.holdout import Holdout
from assay.model.model import Model
from assay.model.study import Study


@dataclass(frozen=True)
class Run:
    model: Model
    study: Study
    operating_points: pd.DataFrame
    holdout: Holdout
    verdict: Verdict

    @property
    def parameters(self) -> dict[str, Any]:
        """A new threshold brings its own evaluation settings to an earlier training."""
        return self.study.receipt["parameters"] | {"evaluation": self.verdict.settings}

    @property
    def command(self) -> str:
        return repeat_command(self.parameters, self.study.receipt["defaults"])
