import errno
import json
import os
import shutil
import signal
import sys
import time

import psutil
import pytest

import assay
from assay.project.store_access import open_registry
from assay.project.workspace import Workspace
from benchmarks.processes import ASSAY, background, family, free_port
from tests.helpers import FAST, FAST_FLAG, KEDRO, ROOT, command, inspections, output, run_assay


def states(workspace):
    assay.runs(workspace=workspace)
    return {run.info.status for run in open_registry(workspace, None, None).store.runs_tagged("")}


@pytest.mark.parametrize(
    ("sent", "once_there_is", "status"),
    [
        (signal.SIGINT, "data/06_models/cache/*.fit", 130),
        pytest.param(
            signal.SIGKILL, "mlflow/artifacts/runs/*", -signal.SIGKILL, marks=pytest.mark.slow
        ),
    ],
)
def test_a_broken_run_resumes_and_reaches_the_same_model(
    trained, workspace, sent, once_there_is, status
):
    table = trained.parent / "parts.csv"
    words = [
        *ASSAY,
        "train",
        table,
        "--target=result",
        f"{FAST_FLAG},tuning.trials=4",
        "--workspace",
        workspace,
    ]
    with background(*words) as process:
        while not any(workspace.glob(once_there_is)):
            assert process.poll() is None
            time.sleep(0.005)
        members = family(process)
        process.send_signal(sent)
        assert process.wait(20) == status
        assert not psutil.wait_procs(members[1:], 5)[1]
    assert "RUNNING" not in states(workspace)
    assay.train(table, "result", params=FAST | {"tuning.trials": 4}, workspace=workspace)
    assert json.loads(output(workspace, "run_meta.json").read_text())["fits_reused"] > 0
    assert (
        output(workspace, "holdout_predictions.csv").read_bytes()
        == output(trained, "holdout_predictions.csv").read_bytes()
    )


def test_a_crash_does_not_exit_like_an_alarm():
    broken = "import assay; assay.monitor = None; from assay.command_line.commands import *; main()"
    command(sys.executable, "-c", broken, "monitor", "parts.csv", status=3, traceback=True)


def test_changed_data_starts_afresh(copy):
    assay.train(inspections(sample=1), "result", params=FAST, workspace=copy)
    assert json.loads(output(copy, "run_meta.json").read_text())["fits_reused"] == 0


@pytest.mark.parametrize("writer", ["safetensors.numpy.save", "mlflow.pyfunc.save_model"])
def test_a_full_disk_leaves_the_champion_and_no_partial_file(copy, monkeypatch, writer):
    def fail(*args, **options):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(writer, fail)
    with pytest.raises(assay.AssayError, match="Free some space"):
        assay.train(inspections(sample=1), "result", params=FAST, workspace=copy)
    assert assay.runs(workspace=copy)["alias"].tolist() == ["champion"]
    assert "RUNNING" not in states(copy)
    assert not list(copy.rglob("*partial"))


def test_a_second_training_is_refused_while_predict_works(copy, trained, tmp_path):
    with Workspace(copy).locked():
        refusal = run_assay(
            "train",
            trained.parent / "parts.csv",
            "--target=result",
            "--workspace",
            copy,
            status=2,
        )
        assert "Another run is training" in refusal
        assert assay.predict(
            output(copy, "holdout_input.csv"), tmp_path / "out.csv", workspace=copy
        ).exists()


def test_nothing_that_assay_did_not_write_is_overwritten(copy, tmp_path):
    for name in ("pyproject.toml", "notes.csv", "monitor.html"):
        (tmp_path / name).write_text("mine")
    rows = output(copy, "holdout_input.csv")
    attempts = [
        lambda: assay.train(rows, "line", workspace=tmp_path),
        lambda: assay.train(rows, "line", workspace=copy),
        lambda: assay.predict(rows, tmp_path / "notes.csv", workspace=copy),
        lambda: assay.predict(rows, rows, workspace=copy),
        lambda: assay.monitor(rows, tmp_path, workspace=copy),
        lambda: assay.export(tmp_path, workspace=copy),
    ]
    before = rows.read_bytes()
    for attempt in attempts:
        with pytest.raises(
            assay.AssayError, match=r"already holds|did not write|write over its input"
        ):
            attempt()
    assert rows.read_bytes() == before
    assert {path.read_text() for path in tmp_path.glob("*.*")} == {"mine"}


def test_a_moved_workspace_uses_its_own_files(copy, tmp_path):
    assay.threshold(0.4, workspace=copy)
    moved = shutil.move(copy, tmp_path / "100% déplacé #2")
    assert assay.threshold(0.3, workspace=moved).version == "3"
    assert assay.load(2, workspace=moved).threshold == 0.4
    assert not copy.exists()


def test_an_unreachable_server_is_reported_before_training_without_its_password(workspace):
    uri = f"http://ann:hunter2@127.0.0.1:{free_port()}"
    with pytest.raises(assay.AssayError, match="does not answer") as refusal:
        assay.train(inspections(), "result", params={"tracking.uri": uri}, workspace=workspace)
    assert "hunter2" not in str(refusal.value)
    assert not (workspace / "data" / "06_models").exists()


WATCH_SOCKETS = """
import os, sys
def watch(event, args):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        with open(os.environ["SOCKET_LOG"], "a") as log:
            print(event, args, file=log)
        raise OSError("refused by the test")
sys.addaudithook(watch)
"""


@pytest.mark.slow
def test_whole_runs_open_no_connection(trained, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WATCH_SOCKETS)
    # Under these variables the libraries would keep quiet of their own accord.
    quiet = (
        "CI",
        "PYTEST_CURRENT_TEST",
        "DO_NOT_TRACK",
        "KEDRO_DISABLE_TELEMETRY",
        "MLFLOW_DISABLE_TELEMETRY",
    )
    env = {name: value for name, value in os.environ.items() if name not in quiet}
    env |= {"PYTHONPATH": str(tmp_path), "SOCKET_LOG": str(log := tmp_path / "log")}
    run_assay(
        "train", trained.parent / "parts.csv", "--target=result", FAST_FLAG, cwd=tmp_path, env=env
    )
    shutil.copytree(ROOT / "conf" / "test", tmp_path / "assay-workspace" / "conf" / "test")
    command(*KEDRO, "run", "--env=test", cwd=tmp_path / "assay-workspace", env=env)
    assert not log.exists(), log.read_text()
    command(
        sys.executable,
        "-c",
        "import socket; socket.socket().connect_ex(('127.0.0.1', 9))",
        env=env,
        status=1,
        traceback=True,
    )
    assert "127.0.0.1" in log.read_text()
