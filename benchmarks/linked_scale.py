"""Time and memory of curves, joins and history, at the usual size and at ten times that."""

import argparse
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from assay.signals.curve_features import CurveFeatures
from assay.signals.curves import Curves
from assay.tables.formats.layout import RawTable
from assay.tables.linking.training import PartTables, attach_joins
from benchmarks.in_memory import settings
from benchmarks.processes import ASSAY, measured

READINGS, CHANNELS = 1000, ["torque", "angle", "force"]
RANDOM = np.random.default_rng(0)


def show(what: str, *command: object, folder: Path) -> None:
    done = measured(*ASSAY, *command, cwd=folder)
    if done.status:
        raise RuntimeError(done.output)
    print(f"{what:50}{done.seconds:8.1f} s{done.megabytes:8,.0f} MB", flush=True)


def curves(parts: int, folder: Path) -> None:
    lengths = RANDOM.integers(0.95 * READINGS, 1.05 * READINGS, parts)
    part = np.repeat(np.arange(parts), lengths)
    step = np.arange(len(part)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
    bump = RANDOM.normal(size=parts)
    readings = RANDOM.normal(size=(len(CHANNELS), len(part))).astype(np.float32)
    readings[0] += bump[part] * np.exp(-(((step - 700) / 20) ** 2))
    table = pd.DataFrame({"part": part, "step": step} | dict(zip(CHANNELS, readings, strict=True)))
    table.to_parquet(folder / "curves.parquet")
    rows = pd.DataFrame({"part": np.arange(parts), "fails": bump + RANDOM.normal(size=parts) > 1.5})
    rows.to_csv(folder / "parts.csv", index=False)
    rows[["part"]].to_csv(folder / "new.csv", index=False)

    for count in (1, len(CHANNELS)):
        features, start = CurveFeatures.plan(CHANNELS[:count], lengths), time.process_time()
        features(Curves(CHANNELS, readings, lengths))
        milliseconds = 1000 * (time.process_time() - start) / parts
        print(f"{f'features of a part of {count} channel(s)':50}{milliseconds:8.2f} CPU ms")
    given = ["--curves", "curves.parquet"]
    show(f"train, {parts:,} parts", "train", "parts.csv", *given, "--target=fails", folder=folder)
    scoring = ["predict", "new.csv", *given, "--out=out.csv", "--model=latest"]
    show(f"predict, {parts:,} parts", *scoring, folder=folder)


def joins(rows: int, folder: Path) -> None:
    keys = pd.Series(np.arange(rows)).map("S{:08}".format)
    at = pd.Series(pd.date_range("2026-01-01", periods=rows, freq="s")).astype("str")
    values = pd.Series(RANDOM.normal(size=rows).round(4)).astype("str")
    parts = PartTables(RawTable(pd.DataFrame({"serial": keys, "at": at})), None)
    for how, other, flags in [
        ("key", {"serial": keys.sample(frac=1).array, "mass": values}, {"on": "serial"}),
        ("time", {"at": at, "flow": values}, {"within": "1min"}),
    ]:
        given, start = settings(**flags), time.perf_counter()
        attach_joins(parts, [RawTable(pd.DataFrame(other))], given.reading, given.ingestion)
        print(f"{f'join by {how}, {rows:,} rows':50}{time.perf_counter() - start:8.1f} s")


def history(rows: int, folder: Path) -> None:
    inputs = lfilter([1], [1, -0.9], RANDOM.normal(size=(8, rows)))
    log = pd.DataFrame(inputs.T).add_prefix("u")
    log.insert(0, "at", pd.date_range("2026-01-01", periods=rows, freq="min"))
    log.to_parquet(folder / "new.parquet")
    result = np.roll(inputs[0], 12) + inputs[1] + RANDOM.normal(size=rows)
    log.assign(result=result).to_parquet(folder / "log.parquet")
    training = ["train", "log.parquet", "--target=result", "--history"]
    show(f"train with history, {rows:,} rows", *training, folder=folder)
    scoring = ["predict", "new.parquet", "--out=out.csv", "--model=latest"]
    show(f"predict with history, {rows:,} rows", *scoring, folder=folder)


SIZES = {curves: 2000, joins: 100_000, history: 100_000}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[each.__name__ for each in SIZES])
    only = parser.parse_args().only
    for measure, usual in SIZES.items():
        for size in (usual, 10 * usual) if not only or measure.__name__ in only else ():
            with tempfile.TemporaryDirectory() as folder:
                measure(size, Path(folder))


if __name__ == "__main__":
    main()
