"""Compare `--spec` with a model that learns from pass and fail alone."""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import gmean
from sklearn.metrics import roc_auc_score

from benchmarks.cases import Case, find_cases
from benchmarks.in_memory import train

FEW_ROWS = 300


def errors(case: Case, quantile: float, sample: int | None) -> dict[str, object]:
    """1 - ROC AUC on the case's test rows, after learning from all rows or from a few."""
    table, test = (pd.read_csv(case.folder / name) for name in ("train.csv", "test_input.csv"))
    test[case.target] = pd.read_csv(case.folder / "test_truth.csv")[case.target]
    limit = table[case.target].quantile(quantile)
    if sample is not None:
        table = table.sample(FEW_ROWS, random_state=sample)

    def judged(rows: pd.DataFrame) -> pd.DataFrame:
        return rows.assign(**{case.target: np.where(rows[case.target] < limit, "fail", "pass")})

    given = {"target": case.target, "group": case.group}
    results = {
        "spec": train(table, test, spec=(limit, None), **given),
        "binary": train(judged(table), judged(test), **given),
    }
    record: dict[str, object] = {"case": case.name, "rows": "all" if sample is None else FEW_ROWS}
    for name, result in results.items():
        is_bad = result.model.task.defects(result.archive.test.table.y)
        record[name] = 1 - roc_auc_score(is_bad, result.test_predictions.risk)
    return record


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path)
    parser.add_argument("--quantile", type=float, default=0.1, help="of the lower limit")
    parser.add_argument("--samples", type=int, nargs="+", default=[0, 1, 2], help="their seeds")
    args = parser.parse_args()
    table = pd.DataFrame(
        errors(case, args.quantile, sample)
        for case in find_cases(args.cases)
        if case.task == "regression"
        for sample in (None, *args.samples)
    )
    table["ratio"] = table["spec"] / table["binary"]
    by_case = table.groupby(["rows", "case"], sort=False).agg(gmean)
    print(by_case.to_string(float_format="{:.4g}".format))
    print(by_case.groupby("rows", sort=False)["ratio"].agg(gmean).to_string())


if __name__ == "__main__":
    main()
