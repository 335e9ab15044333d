from dataclasses import asdict
from pathlib import Path
from typing import Any

import pandas as pd

from assay.evaluation.gate import Verdict
from assay.evaluation.holdout import HoldoutResult
from assay.evaluation.promotion import Promotion, promotion_for
from assay.evaluation.result import EvaluationResult
from assay.evaluation.training_archive import TrainingArchive
from assay.model.model import Model
from assay.report.context import ReportContext
from assay.tracking.registry import registry_name
from assay.tracking.submission import Submission


def gather_result(
    model: Model,
    archive: TrainingArchive,
    thresholds: pd.DataFrame,
    holdout: HoldoutResult,
    verdict: Verdict,
) -> EvaluationResult:
    return EvaluationResult(model, archive, thresholds, holdout, verdict)


def gather_files(*paths: Path) -> list[Path]:
    return list(paths)


def decide_promotion(verdict: Verdict, holdout: HoldoutResult) -> Promotion:
    return promotion_for(verdict, holdout)


def register_version(
    result: EvaluationResult, promotion: Promotion, files: list[Path], name: str | None
) -> Submission:
    return Submission(
        registry_name(name or result.training.receipt["name"]), result, promotion, files
    )


def write_run_meta(result: EvaluationResult, registered: dict[str, Any]) -> dict[str, Any]:
    facts = {key: value for key, value in result.training.receipt.items() if key != "defaults"}
    return {
        **facts,
        **registered,
        "task": result.model.task.name,
        "model": result.training.selection.name,
        "parameters": result.parameters,
        "command": result.command,
        "metrics": result.holdout.metrics,
        "baseline_metrics": result.holdout.baseline,
        "test_rows": {"identity": result.holdout.identity, "uses": result.holdout.uses},
        "gate": [asdict(check) for check in result.verdict.checks],
        "findings": [asdict(finding) for finding in result.verdict.findings],
        "summary": ReportContext(result).summary,
    }
