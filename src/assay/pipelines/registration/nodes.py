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
from assay.model.release import Refit, released
from assay.model.track_record import TrackRecord
from assay.report.context import ReportContext
from assay.report.succession import Succession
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


def release_model(tested: Model, refit: Refit, record: TrackRecord) -> Model:
    return released(tested, refit, record)


def register_version(
    model: Model,
    result: EvaluationResult,
    promotion: Promotion,
    files: list[Path],
    name: str | None,
) -> Submission:
    name = registry_name(name or result.training.receipt["name"])
    return Submission(name, model, result, promotion, files)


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
        "refitted_on_test_rows": result.is_refitted,
        "comparison": Succession.of(result).as_json(),
        "gate": [asdict(check) for check in result.verdict.checks],
        "findings": [asdict(finding) for finding in result.verdict.findings],
        "summary": ReportContext(result).summary,
    }
