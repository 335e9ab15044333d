"""Recording a run in MLflow. The alias moves last, so a broken run leaves the champion alone."""

import json
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from mlflow.entities import Dataset, DatasetInput, InputTag
from mlflow.exceptions import MlflowException

from assay.errors import quoted
from assay.evaluation.promotion import Promotion
from assay.evaluation.result import EvaluationResult
from assay.model.model_file import DATA_FOLDER
from assay.model.registration import Registration
from assay.report.context import ReportContext
from assay.report.succession import Succession
from assay.text.wording import figure
from assay.tracking.flavor import save_mlflow_model
from assay.tracking.registry import CHAMPION, MODEL_FOLDER, Registry
from assay.tracking.runs import experiment_id, log, mlflow_run
from assay.tracking.store import OWNER_TAG, TEST_ROWS_TAG, Store
from assay.tracking.submission import Submission

MAX_DIGEST_CHARACTERS = 32  # within MLflow's limit


def register(store: Store, submission: Submission) -> dict[str, Any]:
    client, name, result = store.client, submission.name, submission.result
    store.close_abandoned_runs()
    experiment = experiment_id(store, name)
    version_tags = _version_tags(result)
    tags = {OWNER_TAG: store.owner, TEST_ROWS_TAG: result.holdout.identity} | version_tags
    title = f"{result.training.selection.name} on {result.archive.test.table.name}"
    with mlflow_run(client, experiment, title, tags) as run:
        _log_result(client, run.run_id, result)
        _log_trials(store, experiment, run.run_id, result.training.trials)
        with TemporaryDirectory() as folder:
            save_mlflow_model(submission.model, Path(folder, MODEL_FOLDER))
            client.log_artifacts(run.run_id, folder)
        for file in submission.files:
            client.log_artifact(run.run_id, str(file))
        with suppress(MlflowException):  # it exists
            client.create_registered_model(name, {"assay": "true"})
        source = f"{run.artifact_uri}/{MODEL_FOLDER}"
        created = client.create_model_version(
            name, source, run.run_id, version_tags, description=_description(result)
        )
        version = str(created.version)
        with TemporaryDirectory() as folder:
            Registration(name, int(version)).write(Path(folder))
            client.log_artifacts(run.run_id, folder, f"{MODEL_FOLDER}/{DATA_FOLDER}")
        champion = _move_alias(store, name, version, submission.promotion)
    return {
        "name": name,
        "version": version,
        "run_id": run.run_id,
        "promoted": champion == version,
        "champion": champion,
    }


def _move_alias(store: Store, name: str, version: str, promotion: Promotion) -> str | None:
    """Carry out the promotion unless it has lapsed. Returns the version that is champion now."""
    current = Registry(store, name).champion()
    if promotion.promote and promotion.replaces == (current.run_id if current else None):
        store.client.set_registered_model_alias(name, CHAMPION, version)
        return version
    return str(current.version) if current else None


def _log_result(client: Any, run_id: str, result: EvaluationResult) -> None:
    baseline = {f"baseline_{name}": value for name, value in result.holdout.baseline.items()}
    log(client, run_id, result.parameters, result.holdout.metrics | baseline)
    inputs = [_data(result.training.receipt["data"])]
    try:
        client.log_inputs(run_id, inputs)
    except MlflowException:
        # Another workspace recorded the same table at the same moment.
        client.log_inputs(run_id, inputs)


def _log_trials(store: Store, experiment: str, parent: str, trials: pd.DataFrame) -> None:
    for trial in trials.itertuples():
        tags = {"mlflow.parentRunId": parent, "state": trial.state, OWNER_TAG: store.owner}
        settings = json.loads(trial.settings) | {"family": trial.family}
        scores = {trial.metric: trial.value, "folds": trial.folds, "seconds": trial.seconds}
        with mlflow_run(store.client, experiment, trial.candidate, tags) as child:
            log(store.client, child.run_id, settings, scores)


def _data(facts: dict[str, Any]) -> DatasetInput:
    dataset = Dataset(
        name=Path(facts["path"]).name,
        digest=facts["sha256"][:MAX_DIGEST_CHARACTERS],
        source_type="local",
        source=json.dumps({"uri": facts["path"]}),
        profile=json.dumps({"num_rows": facts["rows"]}),
    )
    return DatasetInput(dataset, [InputTag("mlflow.data.context", "training")])


def _description(result: EvaluationResult) -> str:
    checks = [(check.name, check.message) for check in result.verdict.checks]
    lines = [*ReportContext(result).summary.items(), *checks]
    return "\n".join(f"- {label}: {text}" for label, text in lines)


def _version_tags(result: EvaluationResult) -> dict[str, str]:
    metric, point = result.verdict.metric, result.model.operating_point
    failed = [check.name.lower() for check in result.verdict.checks if not check.passed]
    test = f"{metric} {figure(result.holdout.metrics[metric])}"
    tags = {
        "table": result.archive.test.table.name,
        "model": result.training.selection.name,
        "test": f"{test} (before the refit on all rows)" if result.is_refitted else test,
        "threshold": f"{figure(point.threshold)} ({point.policy})" if point else "–",
        "gate": f"failed on {quoted(failed)}" if failed else "passed",
    }
    if change := Succession.of(result).change:
        tags["change"] = change
    return tags
