"""What the registry is handed for a new version. Every decision in it has been taken."""

from dataclasses import dataclass
from pathlib import Path

from assay.evaluation.promotion import Promotion
from assay.evaluation.result import EvaluationResult
from assay.model.model import Model


@dataclass(frozen=True)
class Submission:
    name: str
    model: Model
    result: EvaluationResult
    promotion: Promotion
    files: list[Path]
