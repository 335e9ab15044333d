"""Time every path other than the race, on generated tables."""

import argparse
import json
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from http.client import HTTPConnection
from pathlib import Path

import numpy as np
import pandas as pd

import assay
from assay.tables.formats.reading import read_table
from assay.tables.formats.writing import write_table
from assay.tables.splitting.splitter import split_table
from assay.tables.typing.ingest import ingest
from benchmarks.cases import Case
from benchmarks.generated import Process
from benchmarks.in_memory import settings
from benchmarks.processes import ASSAY, Finished, background, free_port, measured
from benchmarks.race import peer_python, run_peer, train_command
from benchmarks.scoring_speed import scoring_speed

Lines = Iterator[str]


def _cost(*command: object, status: int = 0) -> Finished:
    done = measured(*command)
    if done.status != status:
        raise RuntimeError(done.output)
    return done


def _show(done: Finished) -> str:
    return f"{done.seconds:.2f} s, {done.megabytes:,.0f} MB"


def _train(folder: Path, table: pd.DataFrame, *flags: object) -> Finished:
    write_table([table], folder / "table.csv")
    return _cost(
        *ASSAY,
        "train",
        folder / "table.csv",
        "--target=result",
        "--workspace",
        folder / "w",
        *flags,
    )


def start_up(folder: Path) -> Lines:
    for words, status in [
        ("--help", 0),
        ("train --tagret x", 2),
        ("train absent.csv --target x", 2),
    ]:
        best = min(_cost(*ASSAY, *words.split(), status=status).seconds for _ in range(5))
        yield f"assay {words}: {best:.2f} s"
    bare = "--params=modelling.candidates={linear: {}},tuning.trials=0"
    table = Process(1).draw(1000)
    yield f"train, all but fitting, new workspace: {_show(_train(folder, table, bare))}"
    yield f"train, all but fitting, again: {_show(_train(folder, table, bare, '--seed=1'))}"
    yield (
        f"assay threshold: {_show(_cost(*ASSAY, 'threshold', '0.3', '--workspace', folder / 'w'))}"
    )


def scoring(folder: Path) -> Lines:
    process, where = Process(2), ("--workspace", folder / "w")
    _train(folder, process.draw(7000))
    rows = process.draw(5000, 1).drop(columns="result")
    yield f"Python: {scoring_speed(assay.load(workspace=folder / 'w').predict, rows)}"
    with background(*ASSAY, "serve", "--port", port := free_port(), *where, port=port):
        link = HTTPConnection("127.0.0.1", port)

        def ask(batch: pd.DataFrame) -> object:
            body = f'{{"dataframe_split": {batch.to_json(orient="split")}}}'.encode()
            link.request("POST", "/invocations", body)
            return json.load(link.getresponse())["predictions"]

        yield f"server: {scoring_speed(ask, rows)}"


def streaming(folder: Path) -> Lines:
    process, where = Process(2), ("--workspace", folder / "w")
    _train(folder, process.draw(7000))
    chunks = (process.draw(100_000, sample).drop(columns="result") for sample in range(50))
    write_table(chunks, folder / "new.csv")
    done = _cost(*ASSAY, "predict", folder / "new.csv", "--out", folder / "out.csv", *where)
    yield f"predict, 5,000,000 rows: {_show(done)}"


def reading(folder: Path) -> Lines:
    path, defaults = folder / "clean.csv", settings(target="result")
    write_table((Process(3, columns=50).draw(100_000, sample) for sample in range(13)), path)
    start = time.perf_counter()
    pd.read_csv(path)
    middle = time.perf_counter()
    with path.open("rb") as file:
        ingest(
            read_table(file, path.name, defaults.reading),
            None,
            defaults.reading,
            defaults.ingestion,
        )
    ours, theirs = time.perf_counter() - middle, middle - start
    yield (
        f"{path.stat().st_size / 1e6:.0f} MB read and typed: {ours:.1f} s; pandas.read_csv "
        f"{theirs:.1f} s"
    )


def large(folder: Path, peers: Path) -> Lines:
    process = Process(4, columns=49)
    test = process.draw(50_000, 99)
    for rows in (100_000, 1_000_000):
        out = folder / str(rows)
        write_table(
            (process.draw(100_000, sample) for sample in range(rows // 100_000)), out / "train.csv"
        )
        write_table([test.drop(columns="result")], out / "test_input.csv")
        write_table([test[["result"]]], out / "test_truth.csv")
        (out / "case.json").write_text('{"task": "binary", "target": "result", "positive": "fail"}')
        case = Case.read(out)
        done = _cost(*train_command(case, out))
        error = case.error(
            pd.read_csv(out / "workspace/data/07_model_output/holdout_predictions.csv")
        )
        run_peer(peer_python(peers, "flaml"), "flaml", case, out, done.seconds)
        rival = case.error(pd.read_csv(out / "predictions.csv"))
        yield f"{rows:,} rows: {_show(done)}, 1 - AUC {error:.5f}; FLAML in that time {rival:.5f}"


def wide(folder: Path) -> Lines:
    yield (
        "2,000 rows of 5,000 columns: "
        f"{_show(_train(folder / 'a', Process(5, columns=5000).draw(2000)))}"
    )
    yield (
        "10,000 rows of 50 classes: "
        f"{_show(_train(folder / 'b', Process(6, columns=30).draw(10_000, 0, 50)))}"
    )


def kills(folder: Path) -> Lines:
    """Kill a run at 20 random moments. Each time, the same command must reach the same model."""
    whole = _train(folder, Process(7, "batches").draw(1500), "--effort=quick")
    scores = "data/07_model_output/holdout_predictions.csv"
    command = [
        *ASSAY,
        "train",
        folder / "table.csv",
        "--target=result",
        "--effort=quick",
        "--workspace",
    ]
    recovered = 0
    for index, moment in enumerate(np.random.default_rng(0).uniform(0.2, whole.seconds, 20)):
        with background(*command, folder / str(index)) as process:
            time.sleep(moment)
            process.kill()
        finished = measured(*command, folder / str(index)).status == 0
        recovered += (
            finished
            and (folder / str(index) / scores).read_bytes() == (folder / "w" / scores).read_bytes()
        )
    yield f"recovered {recovered} of 20"


def driver(folder: Path) -> Lines:
    """The driver's own CPU time for each fit that runs on a Dask cluster."""
    from assay.compute.opening import open_workers
    from assay.learning.cache import FitCache
    from assay.learning.fitter import Fitter
    from assay.learning.planning.portfolio import plan
    from assay.learning.training_data import TrainingData
    from assay.tables.formats.layout import RawTable

    address = f"tcp://127.0.0.1:{(port := free_port())}"
    dask, given = [sys.executable, "-m", "dask"], settings(target="result", cluster=address)
    with (
        background(
            *dask,
            "scheduler",
            "--host",
            address,
            "--no-dashboard",
            "--dashboard-address=127.0.0.1:0",
            port=port,
        ),
        background(*dask, "worker", address, "--host=127.0.0.1", "--nthreads=2", "--no-dashboard"),
    ):
        for rows in (2000, 20_000):
            typed = ingest(RawTable.of(Process(8).draw(rows)), None, given.reading, given.ingestion)
            data = TrainingData.of(split_table(typed, given.splitting, 0)[1])
            fitter = Fitter(open_workers(given.compute), FitCache(folder, 1000))
            start = time.process_time()
            fitted, _ = fitter.candidates(data, plan(data.shape, "standard", None), 0)
            own, fits = time.process_time() - start, [fit for each in fitted for fit in each.fits]
            fitter.close()
            work = sum(fit.seconds for fit in fits)
            yield (
                f"{rows:,} rows: driver {1000 * own / len(fits):.1f} ms and worker "
                f"{1000 * work / len(fits):.0f} ms for each fit, so {work / own:.0f} worker cores "
                "fill the driver"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--environments", type=Path, default=Path(".peers"))
    args = parser.parse_args()
    paths: dict[str, Callable[[Path], Lines]] = {
        p.__name__: p for p in (start_up, scoring, streaming, reading, wide, kills, driver)
    }
    paths["large"] = lambda folder: large(folder, args.environments)
    for name in args.only or paths:
        with tempfile.TemporaryDirectory() as folder:
            for line in paths[name](Path(folder)):
                print(f"{name:10}{line}", flush=True)


if __name__ == "__main__":
    main()
