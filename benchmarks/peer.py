"""Fit one peer on one case. This runs in the peer's own environment, which has no Assay."""

import argparse
import json
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

Scorer = Callable[[Any], Any]


def fit_autogluon(train: Any, case: dict[str, str], budget: float, out: Path, best: bool) -> Scorer:
    from autogluon.tabular import TabularPredictor

    metric = {"binary": "roc_auc", "multiclass": "log_loss", "regression": "rmse"}[case["task"]]
    options: dict[str, Any] = {}
    if best:
        options |= {"presets": "best_quality", "num_stack_levels": 0, "dynamic_stacking": False}
    if "group" in case:
        options["validation_structure"] = {"group_on": case["group"]}
    elif "time" in case:
        options["validation_structure"] = {"time_on": case["time"]}
    predictor = TabularPredictor(
        case["target"], problem_type=case["task"], eval_metric=metric, path=str(out / "models")
    ).fit(train, time_limit=budget, **options)

    def score(rows: Any) -> Any:
        if case["task"] == "regression":
            return predictor.predict(rows)
        return predictor.predict_proba(rows)

    score.warm_up = predictor.persist  # type: ignore[attr-defined]
    return score


def fit_flaml(train: Any, case: dict[str, str], budget: float) -> Scorer:
    import pandas as pd
    from flaml import AutoML

    metric = {"binary": "roc_auc", "multiclass": "log_loss", "regression": "rmse"}[case["task"]]
    structure = [case[role] for role in ("group", "time") if role in case]
    options: dict[str, Any] = {}
    if "group" in case:
        options = {"split_type": "group", "groups": train[case["group"]].to_numpy()}
    elif "time" in case:
        train, options = train.sort_values(case["time"]), {"split_type": "time"}
    features = train.columns.drop([case["target"], *structure])
    # LightGBM rejects names such as "Torque [Nm]", and FLAML passes them on.
    plain_names = [f"x{index}" for index in range(len(features))]
    search = AutoML()
    search.fit(
        train[features].set_axis(plain_names, axis=1),
        train[case["target"]],
        task="regression" if case["task"] == "regression" else "classification",
        metric=metric,
        time_budget=budget,
        seed=0,
        **options,
    )

    def score(rows: Any) -> Any:
        rows = rows[features].set_axis(plain_names, axis=1)
        if case["task"] == "regression":
            return pd.Series(search.predict(rows))
        return pd.DataFrame(search.predict_proba(rows), columns=search.classes_)

    return score


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["autogluon", "autogluon_best", "flaml"])
    parser.add_argument("case", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--budget", type=float, default=60)
    args = parser.parse_args()

    start = time.perf_counter()
    import pandas as pd

    from benchmarks.scoring_speed import scoring_speed

    case = json.loads((args.case / "case.json").read_text())
    dates = [case["time"]] if "time" in case else False
    train = pd.read_csv(args.case / "train.csv", parse_dates=dates)
    if args.peer == "flaml":
        score = fit_flaml(train, case, args.budget)
    else:
        score = fit_autogluon(train, case, args.budget, args.out, args.peer == "autogluon_best")
    timing = {"seconds": time.perf_counter() - start}

    rows = pd.read_csv(args.case / "test_input.csv", parse_dates=dates)
    getattr(score, "warm_up", lambda: None)()
    scores = score(rows)
    if case["task"] == "regression":
        predictions = scores.to_frame("prediction")
    else:
        predictions = scores.add_prefix("score_")
        predictions = predictions.rename(columns={f"score_{case.get('positive')}": "score"})
    predictions.to_csv(args.out / "predictions.csv", index=False)
    if args.peer == "autogluon_best":
        timing |= scoring_speed(score, rows, calls=100)
    (args.out / "timing.json").write_text(json.dumps(timing))


if __name__ == "__main__":
    main()
