"""Judge `assay window` on generated plants with known truth."""

import argparse
import time
import warnings
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy import optimize

from assay.evaluation.result import EvaluationResult
from assay.improvement.window import Window
from assay.pipelines.window import nodes
from benchmarks.in_memory import settings, train
from benchmarks.tunable import SETTINGS, WITH_A_GAIN, WITHOUT_A_GAIN, Plant, Ranges

SIZES = (2000, 5000, 10_000)
REACH = 2.6  # standard deviations of a setting, within which parts have run


def window_of(result: EvaluationResult, adjust: list[str], aim: str | None = None) -> Window:
    given = settings({"window.adjust": adjust, "window.aim": aim}).window
    with warnings.catch_warnings(action="ignore"):
        process, test = nodes.recall_process((result.model, result.archive), given)
        surface = nodes.map_settings(process)
        window = nodes.estimate_gain(surface, nodes.search_ranges(surface))
        return nodes.check_on_test_rows(window, test, {})[0]


def best_rate(plant: Plant, ranges: Ranges) -> float:
    """Of any window of the same widths, within the range of each setting."""
    widths = np.array([high - low for low, high in map(ranges.get, SETTINGS)])
    mean, spread = np.transpose(list(SETTINGS.values()))
    first, last = mean - REACH * spread, mean + REACH * spread - widths

    def moved(lows: np.ndarray) -> Ranges:
        return {
            name: [low, low + width]
            for name, low, width in zip(SETTINGS, lows, widths, strict=True)
        }

    bounds = list(zip(first, np.maximum(first, last), strict=True))
    found = optimize.differential_evolution(
        lambda lows: plant.rate(moved(lows), rows=3000), bounds, seed=0, maxiter=15, popsize=8
    )
    return min(plant.rate(moved(found.x)), plant.rate(ranges))


def trained_on(plant: Plant, effort: str) -> EvaluationResult:
    """Every second plant has a measurement with a limit, and the others only pass and fail."""
    measured = plant.seed % 2 == 1
    return train(
        plant.draw(SIZES[plant.seed // 2 % len(SIZES)], measured=measured),
        params={"compute.workers": 1},
        target="result",
        spec=f":{plant.limit}" if measured else None,
        effort=effort,
    )


def judge(plant: Plant, result: EvaluationResult) -> dict[str, Any]:
    started = time.perf_counter()
    window = window_of(result, list(SETTINGS))
    record = {"kind": plant.kind, "seconds": time.perf_counter() - started, "gain": window.has_gain}
    if not (window.has_gain and window.expected):
        return record | {"achieved": 0.0, "status": window.status}
    today, rate = plant.rate(), plant.rate(window.ranges)
    return record | {
        "achieved": (today - rate) / max(today - best_rate(plant, window.ranges), 1e-9),
        "covered": float(window.expected.low <= rate <= window.expected.high),
        "today": today,
        "inside": rate,
        "expected": window.expected.value,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=12, help="for each kind of plant")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--effort", default="quick")
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    plants = [
        Plant(kind, 600 * number + seed)
        for number, kind in enumerate((*WITH_A_GAIN, *WITHOUT_A_GAIN))
        for seed in seeds
    ]
    run = delayed(lambda plant: judge(plant, trained_on(plant, args.effort)))
    summarise(pd.DataFrame(Parallel(-1)(map(run, plants))))


def summarise(table: pd.DataFrame) -> None:
    whole = table.assign(kind=np.where(table["kind"].isin(WITH_A_GAIN), "all with", "all without"))
    summary = (
        pd.concat([table, whole])
        .groupby("kind", sort=False)
        .agg(
            plants=("gain", "size"),
            claims=("gain", "sum"),
            achieved=("achieved", "median"),
            covered=("covered", "sum"),
            today=("today", "median"),
            inside=("inside", "median"),
            expected=("expected", "median"),
            seconds=("seconds", "max"),
        )
    )
    print(summary.to_string(float_format="{:.3g}".format))


if __name__ == "__main__":
    main()
