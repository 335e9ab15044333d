import io
import json
import shutil
import sys
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pandas as pd

from assay.challenge.ruling import split_as_challenged
from assay.monitoring.comparison import compare_rows
from assay.pipelines.challenge import nodes as challenge
from assay.project.workspace import Workspace
from assay.tables.formats.layout import RawTable
from assay.tables.formats.reading import read_table
from assay.tables.linking.scoring import Linker, NewSources
from assay.tables.splitting.splitter import split_table
from assay.tables.typing.ingest import ingest
from benchmarks.generated import Process
from benchmarks.in_memory import in_use, settings, train
from benchmarks.processes import ASSAY, measured
from tests import forking

ROOT = Path(__file__).parents[1]
KEDRO = (sys.executable, "-m", "kedro")
FAST = {
    "splitting.folds": 3,
    "modelling.candidates": {"linear": {}, "lightgbm": {"learning_rate": 0.2, "num_leaves": 6}},
    "tuning.trials": 0,
}
FAST_FLAG = "--params=" + ",".join(f"{key}={value}" for key, value in FAST.items())


def inspections(rows=600, sample=0, kind="batches", classes=2):
    table = Process(1, kind).draw(rows, sample, classes)
    table.insert(0, "serial", [f"{sample:02}{row:05}x" for row in range(rows)])
    return table


def typed_from_bytes(content, target="result", params=None, **flags):
    given = settings(params, target=target, **flags)
    content = content.encode() if isinstance(content, str) else content
    return ingest(
        read_table(io.BytesIO(content), "parts.csv", given.reading),
        None,
        given.reading,
        given.ingestion,
    )


def typed_from_frame(frame, test=None, params=None, **flags):
    given = settings(params, **{"target": "result"} | flags)
    test = None if test is None else RawTable.of(test)
    return ingest(RawTable.of(frame), test, given.reading, given.ingestion)


def split_frame(frame, test=None, params=None, **flags):
    given = settings(params, **flags)
    return split_table(typed_from_frame(frame, test, params, **flags), given.splitting, given.seed)


def new_workspace(path, store):
    """With a ready store, which saves the seconds that MLflow takes to make one."""
    Workspace(path).create()
    shutil.copytree(store, path / "mlflow")
    return path


def command(*words, status=0, traceback=False, **options):
    if forking.IS_AVAILABLE and words[:3] in (ASSAY, KEDRO) and "env" not in options:
        ended, printed = forking.run_module(*words[2:], **options)
    else:
        done = measured(*words, **options)
        ended, printed = done.status, done.output
    assert ended == status, printed
    assert ("Traceback" in printed) == traceback, printed
    return printed


def run_assay(*words, **options):
    return command(*ASSAY, *words, **options)


def output(workspace, name):
    return next((workspace / "data").glob(f"*/{name}"))


def as_text(path):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def challenged(frame, test=None, params=None, **flags):
    """The challenge's result, then the split that follows from it."""
    given, typed = settings(params, **flags), typed_from_frame(frame, test, params, **flags)
    own = challenge.set_aside_own_test(typed)
    provisional = challenge.split_provisionally(own, given.splitting, given.seed)
    result = challenge.try_rival_splits(own, provisional, given.seed)
    return result, *split_as_challenged(typed, result, given.ingestion, given.splitting, given.seed)


def fitted(table, **options):
    """From ingestion to the gate, with no store."""
    params = FAST | options.pop("params", {})
    return train(table, params=params, **{"target": "result"} | options)


def refusals(result):
    return {check.name: check.message for check in result.verdict.checks if not check.passed}


def checked(result, rows, params=None):
    model, given = in_use(result), settings(params)
    parts = Linker(model.schema, given.reading).whole(NewSources(RawTable.of(rows)))
    return compare_rows(model, parts, given)


def alarm_codes(check):
    return [alarm.code for alarm in check.alarms]


def ask(port, path, body=None, kind="application/json"):
    request = Request(
        f"http://127.0.0.1:{port}{path}", body and body.encode(), {"Content-Type": kind}
    )
    try:
        with urlopen(request) as response:
            return response.status, json.load(response)
    except HTTPError as refusal:
        return refusal.code, json.load(refusal)
