"""The error on later rows of a process that moves, with and without `--refit-all`."""

import argparse
import io
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import assay
from benchmarks.cases import Case, find_cases

ROWS, LATER_ROWS, SENSORS = 6000, 300, 5
NOISE, OFFSET = 3.0, 12.0

# What is added to the target, given each row's place in time: 0 to 1 for the training rows.
Offset = Callable[[np.ndarray, np.random.Generator], np.ndarray]
OFFSETS: dict[str, Offset] = {
    "stable": lambda time, random: np.zeros(len(time)),
    "a step at half time": lambda time, random: OFFSET * (time > 0.5),
    "a step among the test rows": lambda time, random: OFFSET * (time > 0.85),
    "a random walk": lambda time, random: (
        OFFSET * random.normal(size=len(time)).cumsum() / np.sqrt(ROWS)
    ),
}


def process(offset: Offset, seed: int) -> pd.DataFrame:
    random, count = np.random.default_rng(seed), ROWS + LATER_ROWS
    x = random.normal(size=(count, SENSORS))
    signal = 12 * x[:, 0] + 8 * np.tanh(2 * x[:, 1]) + 4 * x[:, 2] * x[:, 3]
    noise = NOISE * random.normal(size=count)
    return (
        pd.DataFrame(x.round(3))
        .add_prefix("sensor_")
        .assign(
            measured=pd.date_range("2022-01-01", periods=count, freq="6h"),
            emission=(60 + signal + noise + offset(np.arange(count) / ROWS, random)).round(2),
        )
    )


def _predictions(
    table: pd.DataFrame | Path, later: pd.DataFrame, target: str, time: str, refit_all: bool
) -> pd.DataFrame:
    """Those of the new version, whether or not the gate promotes it."""
    quiet = io.StringIO()
    with TemporaryDirectory() as folder, redirect_stdout(quiet), redirect_stderr(quiet):
        result = assay.train(table, target, time=time, refit_all=refit_all, workspace=folder)
        return result.model.predict(later)


def generated_error(offset: Offset, seed: int, refit_all: bool) -> float:
    rows = process(offset, seed)
    later = rows.tail(LATER_ROWS)
    inputs = later.drop(columns="emission")
    predictions = _predictions(rows.head(ROWS), inputs, "emission", "measured", refit_all)
    return float(np.sqrt(np.mean((predictions["prediction"] - later["emission"]) ** 2)))


def case_error(case: Case, time: str, refit_all: bool) -> float:
    later = pd.read_csv(case.folder / "test_input.csv")
    return case.error(_predictions(case.folder / "train.csv", later, case.target, time, refit_all))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, nargs="?", help="a folder of cases, as for the race")
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    print(f"{'':30}{'tested':>10}{'refit all':>10}")
    for name, offset in OFFSETS.items():
        tested, refitted = (
            np.mean([generated_error(offset, seed, refit_all) for seed in range(args.seeds)])
            for refit_all in (False, True)
        )
        print(f"{name:30}{tested:10.3g}{refitted:10.3g}", flush=True)
    for case in find_cases(args.cases) if args.cases else []:
        if case.time and not case.group:
            tested, refitted = (case_error(case, case.time, each) for each in (False, True))
            print(f"{case.name:30}{tested:10.3g}{refitted:10.3g}", flush=True)


if __name__ == "__main__":
    main()
