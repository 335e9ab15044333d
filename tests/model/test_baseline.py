"""A drifting target must not make noise look like skill."""

import numpy as np
import pandas as pd
import pytest

from benchmarks.in_memory import train
from tests.helpers import FAST, inspections


def drifting(level, signal=0.0):
    table = inspections(kind="time", classes=0)
    noise = np.random.default_rng(0).normal(0, 0.3, len(table))
    return table.assign(result=level + signal * table["result"] + noise)


def test_the_baseline_is_the_latest_level_and_noise_does_not_beat_it():
    result = train(drifting(np.minimum(np.arange(600) / 100, 4)), params=FAST, target="result")
    assert result.holdout.baseline["rmse"] == pytest.approx(0.3, abs=0.06)
    assert "worse than the baseline" in result.verdict.failures[0]
    assert "has drifted" in result.verdict.failures[0]


def test_following_the_level_alone_is_not_enough():
    step = np.where(np.arange(600) % 200 < 80, 0, 5)
    result = train(drifting(step).assign(mode=step), params=FAST, target="result", keep=["mode"])
    assert result.holdout.metrics["r2"] < 0.05
    assert not result.verdict.passed


def test_a_lucky_test_needs_validation_to_bear_it_out():
    table, test = inspections(kind="plain", classes=0), inspections(2000, 1, "plain", 0)
    table["result"] = np.random.default_rng(3).normal(size=600)
    params = FAST | {"modelling.candidates": {"linear": {}}, "splitting.folds": 5}
    model = train(table, test, params, target="result").model
    test["result"] = 3 * model.predict(test.drop(columns="result"))["prediction"]
    (failure,) = train(table, test, params, target="result").verdict.failures
    assert "validation folds do not bear that out" in failure


def test_the_first_fold_of_a_time_split_is_not_a_plain_average():
    table = inspections(1000, kind="time", classes=0)
    useless = {"family": "linear", "alpha": 1e9}
    params = FAST | {
        "modelling.candidates": {"linear": {}, "useless": useless},
        "ensembles.choose": "blend",
    }
    held = train(table, params=params, target="result").archive.held
    spreads = pd.Series(held.scores[:, 0]).groupby(held.rows.fold).std()
    assert spreads[0] > 0.8 * spreads[1:].mean()
