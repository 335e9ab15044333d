from dataclasses import asdict
from typing import Any

import pandas as pd

from assay.model.gate import Verdict
from assay.model.holdout import Holdout
from assay.model.model import Model
from assay.model.run import Run
from assay.model.study import Study
from assay.report.story import Story


def register_version(
    model: Model,
    study: Study,
    points: pd.DataFrame,
    result: Holdout,
    verdict: Verdict,
    name: str | None,
    *files: object,
) -> tuple[Run, tuple[str, Run]]:
    """`files` are inputs so that they are written first: the registry copies them from disk."""
    run = Run(model, study, points, result, verdict)
    return run, (name or study.receipt["name"], run)


def write_run_meta(run: Run, registered: dict[str, Any]) -> dict[str, Any]:
    receipt = {key: value for key, value in run.study.receipt.items() if key != "defaults"}
    return (
        receipt
        | registered
        | {
            "task": run.model.task.name,
            "model": run.study.selection.name,
            "parameters": run.parameters,
            "command": run.command,
            "metrics": run.holdout.metrics,
            "baseline_metrics": run.holdout.baseline,
            "test_rows": {"identity": run.holdout.identity, "uses": run.holdout.uses},
            "gate": [asdict(check) for check in run.verdict.checks],
            "findings": [asdict(finding) for finding in run.verdict.findings],
            "summary": Story(run).summary,
        }
    )
