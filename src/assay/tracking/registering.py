"""Recording a run in MLflow. The alias moves last, so a broken run leaves the champion alone."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from mlflow.entities import Dataset, DatasetInput, InputTag, Metric, Param
from mlflow.exceptions import MlflowException

from assay.errors import quoted
from assay.model.run import Run
from assay.tracking import embedded
from assay.tracking.flavor import save_mlflow_model
from assay.tracking.registry import CHAMPION, MODEL_FOLDER, Registry
from assay.tracking.store import OWNER_TAG, TEST_ROWS_TAG, Store
from assay.wording import figure


def register(store: Store, name: str, run: Run, files: list[Path]) -> dict[str, Any]:
    client, study = store.client, run.study
    store.close_abandoned_runs()
    experiment = _experiment(store, name)
    tags = {OWNER_TAG: store.owner, TEST_ROWS_TAG: run.holdout.identity} | _version_tags(run)
    title = f"{study.selection.name} on {study.test.table.name}"
    with _mlflow_run(client, experiment, title, tags) as parent:
        metrics = run.holdout.metrics | {
            f"baseline_{k}": v for k, v in run.holdout.baseline.items()
        }
        _log(client, parent.run_id, run.parameters, metrics)
        try:
            client.log_inputs(parent.run_id, [_data(study.receipt["data"])])
        except MlflowException:
            # Another workspace recorded the same table at the same moment.
            client.log_inputs(parent.run_id, [_data(study.receipt["data"])])
        for trial in study.trials.itertuples():
            tags = {
                "mlflow.parentRunId": parent.run_id,
                "state": trial.state,
                OWNER_TAG: store.owner,
            }
            with _mlflow_run(client, experiment, trial.candidate, tags) as child:
                scores = {trial.metric: trial.value, "folds": trial.folds, "seconds": trial.seconds}
                _log(
                    client,
                    child.run_id,
                    json.loads(trial.settings) | {"family": trial.family},
                    scores,
                )
        with TemporaryDirectory() as folder:
            save_mlflow_model(run.model, Path(folder, MODEL_FOLDER))
            client.log_artifacts(parent.run_id, folder)
        for file in files:
            client.log_artifact(parent.run_id, str(file))
        with suppress(MlflowException):  # it exists
            client.create_registered_model(name, {"assay": "true"})
        source = f"{parent.artifact_uri}/{MODEL_FOLDER}"
        notes = "\n".join(f"- {check.name}: {check.message}" for check in run.verdict.checks)
        version = client.create_model_version(
            name, source, parent.run_id, _version_tags(run), description=notes
        ).version
        current = Registry(store, name).champion()
        champion, rivalry = current and str(current.version), run.holdout.rivalry
        # Somebody may have promoted another version since this one was compared.
        promoted = run.verdict.passed and not run.verdict.manual
        promoted &= (current and current.run_id) == (rivalry and rivalry.run_id)
        if promoted:
            client.set_registered_model_alias(name, CHAMPION, version)
    outcome = {"promoted": promoted, "champion": str(version) if promoted else champion}
    return {"name": name, "version": str(version), "run_id": parent.run_id} | outcome


def _experiment(store: Store, name: str) -> str:
    if not store.client.get_experiment_by_name(name):
        location = None if store.uri else f"{embedded.artifact_root(store.folder)}/runs"
        kind = {"mlflow.experimentKind": "custom_model_development"}
        with suppress(MlflowException):  # another workspace was quicker
            store.client.create_experiment(name, location, kind)
    return str(store.client.get_experiment_by_name(name).experiment_id)


@contextmanager
def _mlflow_run(client: Any, experiment: str, title: str, tags: dict[str, str]) -> Iterator[Any]:
    info, status = client.create_run(experiment, tags=tags, run_name=title).info, "KILLED"
    try:
        yield info
        status = "FINISHED"
    except Exception:
        status = "FAILED"
        raise
    finally:
        client.set_terminated(info.run_id, status)


def _log(client: Any, run_id: str, settings: dict[str, Any], metrics: dict[str, float]) -> None:
    flat = pd.json_normalize(settings, max_level=1).iloc[0].to_dict()
    params = [
        Param(re.sub(r"[^\w.\- ]", "_", key), str(value)[:6000]) for key, value in flat.items()
    ]
    now = int(1000 * time.time())
    measured = [
        Metric(key, float(value), now, 0) for key, value in metrics.items() if pd.notna(value)
    ]
    client.log_batch(run_id, measured, params)


def _data(facts: dict[str, Any]) -> DatasetInput:
    source = json.dumps({"uri": facts["path"]})
    profile = json.dumps({"num_rows": facts["rows"]})
    dataset = Dataset(
        Path(facts["path"]).name, facts["sha256"][:32], "local", source, None, profile
    )
    return DatasetInput(dataset, [InputTag("mlflow.data.context", "training")])


def _version_tags(run: Run) -> dict[str, str]:
    metric, point = run.verdict.metric, run.model.point
    failed = [check.name.lower() for check in run.verdict.checks if not check.passed]
    return {
        "table": run.study.test.table.name,
        "model": run.study.selection.name,
        "test": f"{metric} {figure(run.holdout.metrics[metric])}",
        "threshold": f"{figure(point.threshold)} ({point.policy})" if point else "–",
        "gate": f"failed on {quoted(failed)}" if failed else "passed",
    }
