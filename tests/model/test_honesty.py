"""What must always be true of a trained model, and small versions of benchmarks.promises."""

import numpy as np
import pandas as pd
import pytest

from benchmarks import promises
from benchmarks.in_memory import train
from tests.helpers import FAST, inspections

NEW = inspections(1500, 9).drop(columns="result")


def test_test_labels_change_no_prediction_and_no_threshold():
    table, test = inspections(), inspections(200, 1)
    flipped = test.assign(result=test["result"].to_numpy()[::-1])
    params = FAST | {"tuning.trials": 4}
    one, other = (train(table, rows, params, target="result").model for rows in (test, flipped))
    assert one.threshold == other.threshold
    pd.testing.assert_frame_equal(one.predict(NEW), other.predict(NEW), check_exact=True)


@pytest.mark.slow
def test_one_worker_and_two_give_the_same_predictions():
    params = {"splitting.folds": 3, "tuning.trials": 4}
    one, two = (
        train(inspections(), params=params | {"compute.workers": n}, target="result").model
        for n in (1, 2)
    )
    pd.testing.assert_frame_equal(one.predict(NEW), two.predict(NEW), check_exact=True)


def test_shuffled_labels_score_at_chance_and_are_not_promoted():
    runs = pd.DataFrame(promises.shuffled(seed, FAST) for seed in range(12))
    assert runs["test ROC AUC"].mean() == pytest.approx(0.5, abs=0.06)
    assert runs["promoted"].sum() <= 1


@pytest.mark.slow
def test_promises_and_intervals_hold_on_fresh_rows():
    runs = pd.DataFrame(promises.binary(seed, FAST) for seed in range(12))
    assert runs.filter(like="promised and held").sum().min() >= 10
    assert runs.filter(like="covered").sum().min() >= 10
    assert (
        runs["recall: share flagged"].mean()
        < 1.5 * runs["recall: share at the best threshold"].mean()
    )


def test_regression_intervals_cover_nine_rows_in_ten():
    runs = pd.DataFrame(promises.regression(seed, FAST) for seed in range(6))
    assert 0.88 <= runs["rows inside their interval"].mean() <= 0.94


def test_monitoring_is_quiet_on_ordinary_rows_and_names_a_shifted_sensor():
    samples = pd.DataFrame(
        sample for seed in range(3) for sample in promises.monitoring(seed, FAST, 6)
    )
    assert samples["false alarm"].sum() <= 1
    assert samples["shift named"].all()


def test_unfamiliar_rows_are_marked_with_a_reason_and_routine_new_levels_are_not():
    def with_more(table, sample):
        noise = np.random.default_rng(sample).normal(0, 0.05, len(table))
        return table.assign(twin=table["sensor_3"] + noise, supplier=table["batch"].str.lower())

    model = train(with_more(inspections(2000), 0), params=FAST, target="result").model
    ordinary = with_more(NEW, 1)
    assert model.predict(ordinary)["unfamiliar"].mean() < 0.03
    odd = ordinary.head(4).copy()
    odd.loc[3, "sensor_5"] = None
    odd.loc[0, "line"], odd.loc[1, "sensor_0"] = "Z", 40
    odd.loc[2, ["sensor_3", "twin"]] = 1, -1
    predictions = model.predict(odd, explain=True)
    assert predictions["review"].all()
    for reason, words in zip(
        predictions["reasons"],
        ["line is a new", "sensor_0 = 40 is far", "does not fit", "sensor_5 is empty"],
        strict=True,
    ):
        assert words in reason


def test_importance_and_slices_find_what_was_planted():
    from assay.report.context import ReportContext

    table, random = inspections(1500, kind="plain"), np.random.default_rng(0)
    table["result"] = 3 * table["sensor_4"] + random.normal(size=1500) * np.where(
        table["line"] == "B", 2, 0.3
    )
    context = ReportContext(train(table, params=FAST, target="result"))
    assert context.training.explanation.importance["column"][0] == "sensor_4"
    assert context.slices.loc[0, ["column", "slice", "beyond_chance"]].tolist() == [
        "line",
        "B",
        True,
    ]
