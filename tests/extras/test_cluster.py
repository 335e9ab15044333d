import sys
import threading
import time

import pandas as pd
import pytest

import assay
from assay.compute.threads import allowed_cores
from benchmarks.processes import background, free_port
from tests.helpers import FAST, inspections, output

pytest.importorskip("dask_jobqueue")
pytestmark = pytest.mark.slow
DASK = (sys.executable, "-m", "dask")


@pytest.fixture
def cluster():
    address = f"tcp://127.0.0.1:{(port := free_port())}"
    quiet = ("--no-dashboard", "--dashboard-address=127.0.0.1:0")
    worker = (*DASK, "worker", address, "--host=127.0.0.1", "--nthreads=1", "--no-nanny", *quiet)
    with (
        background(*DASK, "scheduler", "--host", address, *quiet, port=port),
        background(*worker) as first,
        background(*worker),
    ):
        from distributed import Client

        with Client(address) as client:
            client.wait_for_workers(2)
        yield address, first


def test_a_cluster_that_loses_a_worker_gives_the_local_predictions(
    cluster, trained, workspace, tmp_path
):
    address, victim = cluster

    def kill_midway():
        while len(list(workspace.glob("data/06_models/cache/*.fit"))) < 4:
            time.sleep(0.005)
        victim.kill()

    threading.Thread(target=kill_midway, daemon=True).start()
    assay.train(
        trained.parent / "parts.csv",
        "result",
        cluster=address,
        params=FAST | {"tuning.trials": 4},
        workspace=workspace,
    )
    assert victim.poll() is not None
    assert (
        output(workspace, "holdout_predictions.csv").read_bytes()
        == output(trained, "holdout_predictions.csv").read_bytes()
    )

    (tmp_path / "new").mkdir()
    parts = [inspections(100, sample).drop(columns="result") for sample in range(3)]
    for index, part in enumerate(parts):
        part.to_parquet(tmp_path / "new" / f"{index}.parquet")
    scored = assay.predict(
        tmp_path / "new", tmp_path / "out.parquet", cluster=address, workspace=workspace
    )
    pd.testing.assert_frame_equal(
        pd.read_parquet(scored),
        assay.load(workspace=trained).predict(pd.concat(parts, ignore_index=True)),
    )


def test_an_unreachable_scheduler_is_a_clear_error(workspace):
    with pytest.raises(assay.AssayError, match="No Dask scheduler"):
        assay.train(
            inspections(), "result", cluster=f"tcp://127.0.0.1:{free_port()}", workspace=workspace
        )


def test_the_slurm_job_script_asks_for_what_the_settings_say():
    from assay.compute.cluster import slurm_cluster

    given = {
        "queue": "short",
        "cores": 4,
        "memory": "8GB",
        "jobs": 3,
        "scheduler_options": {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"},
    }
    with slurm_cluster(given) as slurm:
        script = slurm.job_script()
    for expected in (
        "#SBATCH -p short",
        "#SBATCH --cpus-per-task=4",
        f"{sys.executable} -m distributed.cli.dask_worker",
    ):
        assert expected in script


def test_a_slurm_jobs_allowance_counts_and_not_the_nodes_cores(monkeypatch):
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "1")
    assert allowed_cores() == 1
