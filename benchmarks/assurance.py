"""Whether "Fit for use" is true: train with no flag, then judge the champion on production rows."""

import argparse
import zlib
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from assay.errors import AssayError
from assay.evaluation.result import EvaluationResult
from assay.tables.formats.layout import RawTable
from benchmarks.flattering import FLATTERING
from benchmarks.honest import HONEST
from benchmarks.in_memory import train
from benchmarks.plants import Drawn, Plant

# Production is a sample too, so a figure must be this far out to count.
AT_CHANCE = {"roc_auc": 0.55, "r2": 0.02}
CLEARLY_BELOW = {"roc_auc": 0.03, "r2": 0.06}


def draw(kind: str, seed: int) -> Drawn:
    plant = Plant(zlib.crc32(kind.encode()) + seed)
    (FLATTERING | HONEST)[kind](plant)
    return plant.draw()


def judge(kind: str, seed: int, params: dict[str, Any]) -> dict[str, Any]:
    drawn = draw(kind, seed)
    record = {
        "kind": kind,
        "seed": seed,
        "rows": len(drawn.history),
        "promoted": False,
        "false": False,
    }
    try:
        result = train(drawn.history, params=params, target="result")
    except AssayError as refusal:
        return record | {"why": refusal.message}
    metric = "roc_auc" if result.model.task.classes else "r2"
    later, lowest = (
        _in_production(result, drawn.production, metric),
        result.holdout.intervals[metric][0],
    )
    is_wrong = later < max(AT_CHANCE[metric], lowest - CLEARLY_BELOW[metric])
    return record | {
        "promoted": result.verdict.passed,
        "false": result.verdict.passed and is_wrong,
        "metric": metric,
        "test": result.holdout.metrics[metric],
        "lowest": lowest,
        "production": later,
        "why": " ".join([result.training.data.split.scope, *result.verdict.failures]),
    }


def _in_production(result: EvaluationResult, rows: pd.DataFrame, metric: str) -> float:
    schema, table = result.model.schema, RawTable.of(rows)
    y = schema.targets(table)
    known = ~np.isnan(y)
    return schema.task.score(metric, y[known], result.model.scores(schema.matrix(table)[known]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--only", nargs="+", default=[""], help="kinds whose names hold one of these"
    )
    parser.add_argument("--seeds", type=int, default=5, help="tables of each kind")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--effort", default="standard")
    parser.add_argument("--out", help="a CSV file for every table's result")
    args = parser.parse_args()
    params = {"compute.workers": 1, "modelling.effort": args.effort}
    kinds = [kind for kind in FLATTERING | HONEST if any(part in kind for part in args.only)]
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    jobs = (delayed(judge)(kind, seed, params) for kind in kinds for seed in seeds)
    results = pd.DataFrame(Parallel(-1)(jobs))
    if args.out:
        results.to_csv(args.out, index=False)
    is_honest = results["kind"].isin(list(HONEST))
    missed = results[results["false"] | (is_honest & ~results["promoted"])]
    print(missed.round(2).to_string(index=False, max_colwidth=190) if len(missed) else "No misses.")
    flattering, honest = results[~is_honest], results[is_honest]
    print(f"Flattering tables: {flattering['false'].sum()} false assurances of {len(flattering)}.")
    promoted, wrongly = honest[["promoted", "false"]].sum()
    print(f"Honest tables: {promoted} promoted of {len(honest)}, {wrongly} of them falsely.")


if __name__ == "__main__":
    main()
