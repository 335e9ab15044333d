"""A model's monitoring checks in MLflow, in an experiment beside that of its trainings."""

from datetime import datetime
from pathlib import Path
from typing import Any

from assay.monitoring.history import PastCheck
from assay.tracking.runs import experiment_id, log, mlflow_run
from assay.tracking.store import Store

MOST_READ = 200


def _experiment_name(model: str) -> str:
    # No model's own experiment can have this name, since a model's name has no colon.
    return f"{model}: monitoring"


def record_check(store: Store, model: str, check: PastCheck, files: list[Path]) -> None:
    experiment = experiment_id(store, _experiment_name(model))
    title = f"{check.table} on version {check.version}"
    with mlflow_run(store.client, experiment, title, {"status": check.status}) as run:
        facts = {"table": check.table, "digest": check.digest, "version": check.version}
        counts = {"rows": check.rows, "alarms": check.alarms}
        log(store.client, run.run_id, facts, check.figures | counts)
        for file in files:
            store.client.log_artifact(run.run_id, str(file))


def past_checks(store: Store, model: str) -> list[PastCheck]:
    experiment = store.client.get_experiment_by_name(_experiment_name(model))
    if experiment is None:
        return []
    runs = store.client.search_runs(
        [experiment.experiment_id],
        "status = 'FINISHED' AND params.digest LIKE '%'",
        max_results=MOST_READ,
    )
    return [_as_check(run) for run in runs]


def _as_check(run: Any) -> PastCheck:
    figures, facts = dict(run.data.metrics), run.data.params
    return PastCheck(
        checked=datetime.fromtimestamp(run.info.start_time / 1000).astimezone(),
        table=facts["table"],
        digest=facts["digest"],
        version=facts["version"],
        status=run.data.tags.get("status", ""),
        rows=int(figures.pop("rows")),
        alarms=int(figures.pop("alarms")),
        figures=figures,
    )
