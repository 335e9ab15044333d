"""What the registry is handed for a new version. Every decision in it has been taken."""

from dataclasses import dataclass
from pathlib import Path

from assay.evaluation.promotion import Promotion
from assay.evaluation.result import EvaluationResult


@dataclass(frozen=True)
class Submission:
    name: str
    result: EvaluationResult
    promotion: Promotion
    files: list[Path]
