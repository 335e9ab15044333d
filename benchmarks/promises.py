"""Check Assay's statistical promises on generated tables, against large fresh samples."""

import argparse
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from assay.evaluation.result import EvaluationResult
from assay.model.assembly import set_threshold
from assay.monitoring.alarms import Alarm
from assay.monitoring.comparison import compare_rows
from assay.statistics.predictions import Predictions
from assay.tables.formats.layout import RawTable
from assay.tables.linking.describing import Parts
from benchmarks.generated import KINDS, Process
from benchmarks.in_memory import in_use, settings, train

ROWS, FRESH_ROWS = 2000, 20_000
GOALS = {"recall": 0.9, "precision": 0.7}
LIMIT, ESCAPES = 1.6, 0.01
NOISES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "growing": lambda carbon: np.exp(0.6 * carbon),
    "a step": lambda carbon: np.where(carbon > 0.6, 1.8, 0.3),
    "at both ends": lambda carbon: 0.2 + np.abs(carbon),
}
ONE_WORKER = {"compute.workers": 1}

Record = dict[str, Any]


def _trained(
    seed: int, classes: int, params: Record, rows: int = ROWS
) -> tuple[Process, EvaluationResult]:
    process = Process(seed, KINDS[seed % len(KINDS)])
    return process, train(
        process.draw(rows, classes=classes), params=params, target="result", seed=seed
    )


def _on_fresh_rows(
    process: Process, result: EvaluationResult, classes: int
) -> tuple[np.ndarray, Predictions, Record]:
    fresh, model = RawTable.of(process.draw(FRESH_ROWS, 1, classes)), result.model
    y, predictions = model.schema.targets(fresh), model.assess(Parts(fresh).features(model.schema))
    truth = model.task.measure(y, predictions.scores, model.threshold)
    covered = {
        f"{name} covered": low <= truth[name] <= high
        for name, (low, high) in result.holdout.intervals.items()
    }
    return y, predictions, {"kind": process.kind} | covered


def binary(seed: int, params: Record) -> Record:
    process, result = _trained(seed, 2, params)
    y, predictions, record = _on_fresh_rows(process, result, 2)
    scores = predictions.scores
    caught = np.cumsum(y[np.argsort(-scores[:, 1])])
    flagged = np.arange(1, len(y) + 1)
    best = {
        "recall": flagged[caught >= GOALS["recall"] * y.sum()].min(),
        "precision": flagged[caught >= GOALS["precision"] * flagged].max(initial=0),
    }
    for kind, goal in GOALS.items():
        model, _ = set_threshold(
            result.model, result.archive.held, settings(threshold=f"{kind}:{goal}").evaluation
        )
        promised = not (model.operating_point and model.operating_point.shortfall)
        record[f"{kind} promised"] = promised
        record[f"{kind} promised and held"] = (
            promised and model.task.measure(y, scores, model.threshold)[kind] >= goal
        )
        record[f"{kind}: share flagged"] = np.mean(scores[:, 1] >= model.threshold)
        record[f"{kind}: share at the best threshold"] = best[kind] / len(y)
    return record


def regression(seed: int, params: Record) -> Record:
    process, result = _trained(seed, 0, params, ROWS // 2)
    y, predictions, record = _on_fresh_rows(process, result, 0)
    return record | {"rows inside their interval": predictions.cover(y).mean()}


def escapes(seed: int, params: Record) -> Record:
    """Every second table is a measurement with a limit, and the others have only its verdict."""
    process, is_measured = Process(seed, KINDS[seed % len(KINDS)]), seed % 2 == 1
    table, fresh = process.draw(ROWS, classes=0), process.draw(FRESH_ROWS, 1, classes=0)
    is_bad = fresh.pop("result").to_numpy() > LIMIT
    if not is_measured:
        table["result"] = np.where(table["result"] > LIMIT, "fail", "pass")
    given = {"spec": f":{LIMIT}" if is_measured else None, "threshold": f"escapes:{ESCAPES}"}
    model = train(table, params=params, target="result", seed=seed, **given).model
    predictions = model.assess(Parts(RawTable.of(fresh)).features(model.schema))
    skipped, lowest_first = ~predictions.reviewed, is_bad[np.argsort(predictions.risk)]
    could_skip = np.flatnonzero(np.cumsum(lowest_first) <= ESCAPES * np.arange(1, FRESH_ROWS + 1))
    promised = not (model.operating_point and model.operating_point.shortfall)
    return {
        "kind": f"{process.kind}, {'--spec' if is_measured else 'binary'}",
        "promised": promised,
        "promised and held": promised and bool(is_bad[skipped].mean() <= ESCAPES),
        "share skipped": skipped.mean(),
        "share at the best threshold": could_skip.max(initial=0) / FRESH_ROWS,
    }


def ranges(seed: int, params: Record) -> Record:
    """The noise depends on a column that has no other effect."""
    kind = list(NOISES)[seed % len(NOISES)]

    def draw(rows: int, sample: int) -> pd.DataFrame:
        table = Process(seed).draw(rows, sample, classes=0)
        carbon, noise = np.random.default_rng([seed, sample, 2]).normal(size=(2, rows))
        return table.assign(carbon=carbon, result=table["result"] + NOISES[kind](carbon) * noise)

    model = train(draw(ROWS, 0), params=params, target="result", seed=seed).model
    fresh = draw(FRESH_ROWS, 1).sort_values("carbon")
    predictions = model.predictions(model.schema.matrix(RawTable.of(fresh)))
    by_fifth = predictions.cover(fresh["result"].to_numpy()).reshape(5, -1).mean(axis=1)
    return {
        "kind": kind,
        "every fifth has 85%": bool(by_fifth.min() >= 0.85),
        "worst fifth": by_fifth.min(),
        "all rows": by_fifth.mean(),
    }


def shuffled(seed: int, params: Record) -> Record:
    kind = KINDS[seed % len(KINDS)]
    table = Process(seed, kind).draw(600)
    table["result"] = np.random.default_rng(seed).permutation(table["result"])
    result = train(table, params=params, target="result", seed=seed)
    return {
        "kind": kind,
        "promoted": result.verdict.passed,
        "test ROC AUC": result.holdout.metrics["roc_auc"],
    }


def monitoring(seed: int, params: Record, samples: int = 10) -> list[Record]:
    process, result = _trained(seed, 2, params)
    model, defaults, records = in_use(result), settings(), []

    def alarms(rows: pd.DataFrame) -> list[Alarm]:
        return compare_rows(model, Parts(RawTable.of(rows)), defaults).alarms

    for sample in range(1, samples + 1):
        fresh = process.draw([200, 1000, 5000][sample % 3], sample)
        named = [alarm.columns for alarm in alarms(fresh.assign(sensor_3=fresh["sensor_3"] + 1))]
        records.append(
            {
                "kind": process.kind,
                "false alarm": bool(alarms(fresh)),
                "shift named": ["sensor_3"] in named,
            }
        )
    return records


STUDIES: dict[str, tuple[Callable[[int, Record], Any], int]] = {
    "binary": (binary, 200),
    "regression": (regression, 200),
    "escapes": (escapes, 200),
    "ranges": (ranges, 60),
    "shuffled": (shuffled, 100),
    "monitoring": (monitoring, 10),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=STUDIES, default=list(STUDIES))
    parser.add_argument("--effort", default="quick")
    parser.add_argument("--share", type=float, default=1, help="of the usual number of tables")
    args = parser.parse_args()
    params = ONE_WORKER | {"modelling.effort": args.effort}
    for name in args.only:
        study, tables = STUDIES[name]
        results = Parallel(-1)(
            delayed(study)(seed, params) for seed in range(round(tables * args.share))
        )
        table = pd.DataFrame(np.hstack(results).tolist())
        totals = {
            column: "sum" if dtype.kind == "b" else "mean"
            for column, dtype in table.dtypes.iloc[1:].items()
        }
        summary = (
            pd.concat([table, table.assign(kind="all")])
            .groupby("kind")
            .agg({"kind": "size"} | totals)
        )
        summary = summary.rename(columns={"kind": "of"}).T
        print(f"\n{name}", summary.to_string(float_format="{:.3g}".format), sep="\n", flush=True)


if __name__ == "__main__":
    main()
