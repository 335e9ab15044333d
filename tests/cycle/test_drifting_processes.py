import json

import numpy as np
import pandas as pd

import assay
from assay.project.store_access import open_registry
from assay.statistics.periods import error_by_period
from benchmarks.in_memory import train
from tests.helpers import FAST, fitted, output


def ageing(rows=1500, change=1000):
    """From the change on, the second sensor works the other way."""
    random = np.random.default_rng(0)
    x = random.normal(size=(rows, 3))
    slope = np.where(np.arange(rows) < change, 1, -1)
    return (
        pd.DataFrame(x)
        .add_prefix("sensor_")
        .assign(
            made=pd.date_range("2025-01-01", periods=rows, freq="6h"),
            result=3 * x[:, 0] + slope * x[:, 1] + 0.3 * random.normal(size=rows),
        )
    )


def test_candidates_that_favour_recent_rows_win_after_a_change():
    table = ageing(change=700)
    result = train(table, target="result", effort="quick")
    board = result.training.selection.leaderboard.set_index("candidate")["fold_mean"]
    assert board["linear_recent"] < board["linear"]
    assert result.holdout.metrics["rmse"] < 0.5 * fitted(table).holdout.metrics["rmse"]


def test_refit_all_learns_from_the_test_rows_and_keeps_the_tested_figures(workspace):
    rows = ageing(1700, change=1200)
    table, later = rows.head(1500), rows.tail(200)
    params = FAST | {"modelling.candidates": {"linear": {"half_life": 0.03}}}
    tested = fitted(table, params=params)
    result = assay.train(table, "result", refit_all=True, params=params, workspace=workspace)
    assert result.promoted
    assert result.metrics["rmse"] == tested.holdout.metrics["rmse"]

    def later_error(model):
        return (model.predict(later.drop(columns="result"))["prediction"] - later["result"]).std()

    assert later_error(assay.load(workspace=workspace)) < 0.5 * later_error(tested.model)
    meta = json.loads(output(workspace, "run_meta.json").read_text())
    tags = open_registry(workspace, None, None).find("champion").tags
    assert "belong to the tested model" in meta["summary"]["Refit"]
    assert meta["summary"]["Refit"] in result.report.read_text()
    assert "before the refit" in tags["test"]


def test_the_error_is_given_period_by_period():
    result = fitted(ageing(change=1350))
    parts = {"test": (result.archive.test, result.holdout.scores)}
    periods = error_by_period(parts, result.model.threshold)
    assert periods["rows"].sum() == 300
    assert (periods["typical error"] > 1).tolist() == [False] * 5 + [True] * 5


def test_a_refitted_champion_is_compared_as_it_was_tested(workspace):
    """In use, it knows later rows than its successor does before that is refitted too."""
    rows = ageing(1600, change=1230)
    params = FAST | {"modelling.candidates": {"linear": {"half_life": 0.03}}}
    assay.train(rows.head(1500), "result", refit_all=True, params=params, workspace=workspace)
    assert assay.retrain(rows, workspace=workspace).promoted
    assert "(version 1, before its refit)" in output(workspace, "eval_summary.md").read_text()
