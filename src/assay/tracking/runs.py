"""Making an MLflow run and logging to it."""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import pandas as pd
from mlflow.entities import Metric, Param
from mlflow.exceptions import MlflowException

from assay.tracking import embedded
from assay.tracking.store import Store

MAX_PARAM_CHARACTERS = 6000  # MLflow's limit


def experiment_id(store: Store, name: str) -> str:
    if not store.client.get_experiment_by_name(name):
        location = None if store.uri else f"{embedded.artifact_root(store.folder)}/runs"
        kind = {"mlflow.experimentKind": "custom_model_development"}
        with suppress(MlflowException):  # another workspace was quicker
            store.client.create_experiment(name, location, kind)
    return str(store.client.get_experiment_by_name(name).experiment_id)


@contextmanager
def mlflow_run(client: Any, experiment: str, title: str, tags: dict[str, str]) -> Iterator[Any]:
    info, status = client.create_run(experiment, tags=tags, run_name=title).info, "KILLED"
    try:
        yield info
        status = "FINISHED"
    except Exception:
        status = "FAILED"
        raise
    finally:
        client.set_terminated(info.run_id, status)


def log(client: Any, run_id: str, settings: dict[str, Any], metrics: dict[str, float]) -> None:
    flat = pd.json_normalize(settings, max_level=1).iloc[0].to_dict()
    params = [
        Param(re.sub(r"[^\w.\- ]", "_", key), str(value)[:MAX_PARAM_CHARACTERS])
        for key, value in flat.items()
    ]
    now = int(1000 * time.time())
    measured = [
        Metric(key, float(value), timestamp=now, step=0)
        for key, value in metrics.items()
        if pd.notna(value)
    ]
    client.log_batch(run_id, measured, params)
