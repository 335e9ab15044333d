"""Fit one peer on a case with curves, and write its predictions. It runs in aeon's environment."""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.linear_model import LogisticRegressionCV, RidgeCV
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

MIN_LENGTH = 9  # MiniRocket's kernels are this long
MAX_COMPONENTS, MAX_LATENT, TREES = 200, 20, 200


def resampled(readings: pd.DataFrame, parts: pd.Series) -> tuple[np.ndarray, np.ndarray]:
    """Curves at their median length, shaped (parts, channels, readings), and their own lengths."""
    by_part = readings.sort_values("step", kind="stable").groupby("part_id")
    length = max(int(by_part.size().median()), MIN_LENGTH)
    curves = {key: rows.drop(columns=["part_id", "step"]).to_numpy(float) for key, rows in by_part}

    def stretch(values: np.ndarray) -> np.ndarray:
        places = np.linspace(0, len(values) - 1, length)
        return np.interp(places, np.arange(len(values)), np.nan_to_num(values))

    stretched = [[stretch(channel) for channel in curves[part].T] for part in parts]
    return np.array(stretched), np.array([[len(curves[part])] for part in parts])


def transformer(peer: str):
    if peer == "minirocket":
        from aeon.transformations.collection.convolution_based import MiniRocket

        return MiniRocket(random_state=0, n_jobs=2)
    from aeon.transformations.collection.interval_based import QUANTTransformer

    return QUANTTransformer()


def learner(peer: str, is_regression: bool, rows: int):
    if peer == "pls":
        return GridSearchCV(PLSRegression(), {"n_components": range(1, MAX_LATENT + 1)})
    if peer == "quant":
        forest = ExtraTreesRegressor if is_regression else ExtraTreesClassifier
        criterion = {} if is_regression else {"criterion": "entropy"}
        return forest(TREES, max_features=0.1, random_state=0, n_jobs=2, **criterion)
    if is_regression:
        return make_pipeline(StandardScaler(), RidgeCV(np.logspace(-3, 5, 17)))
    return make_pipeline(
        StandardScaler(),
        PCA(min(MAX_COMPONENTS, rows - 1), random_state=0),
        LogisticRegressionCV(cv=3, scoring="neg_log_loss", max_iter=300),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["minirocket", "quant", "pls"])
    parser.add_argument("case", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()

    start = time.perf_counter()
    case = json.loads((args.case / "case.json").read_text())
    is_regression = case["task"] == "regression"
    readings = pd.read_parquet(args.case / "readings.parquet")
    train, test = (pd.read_csv(args.case / name) for name in ("train.csv", "test_input.csv"))
    curves, lengths = resampled(readings, pd.concat([train["part_id"], test["part_id"]]))
    features = curves.reshape(len(curves), -1)
    if args.peer != "pls":
        features = transformer(args.peer).fit(curves[: len(train)]).transform(curves)
    x = np.hstack([np.asarray(features), lengths])
    model = learner(args.peer, is_regression, len(train))
    model.fit(x[: len(train)], train[case["target"]])
    (args.out / "timing.json").write_text(json.dumps({"seconds": time.perf_counter() - start}))

    if is_regression:
        predictions = pd.DataFrame({"prediction": model.predict(x[len(train) :])})
    else:
        scores = pd.DataFrame(model.predict_proba(x[len(train) :]), columns=model.classes_)
        predictions = scores.add_prefix("score_")
        predictions = predictions.rename(columns={f"score_{case.get('positive')}": "score"})
    predictions.to_csv(args.out / "predictions.csv", index=False)


if __name__ == "__main__":
    main()
