"""A measurement with specification limits is a regression and a binary model in one."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from assay.errors import AssayError
from assay.model.model_file import load_model, save_model
from assay.parameters.bounds import Bounds
from assay.report import pages
from assay.report.context import ReportContext
from assay.statistics.capability import Capability
from assay.tables.checks.leaks import find_leaks
from benchmarks.in_memory import settings
from tests.helpers import (
    alarm_codes,
    checked,
    fitted,
    inspections,
    refusals,
    split_frame,
    typed_from_frame,
)

OLD, NEW = inspections(1500, 0, "plain", classes=0), inspections(6000, 1, "plain", classes=0)
INPUTS = NEW.drop(columns="result")
IS_OUTSIDE = ~NEW["result"].between(-2, 1.8)


@pytest.fixture(scope="module")
def limited():
    return fitted(OLD, spec="-2:1.8", threshold="escapes:0.04")


@pytest.fixture(scope="module")
def plain():
    return fitted(OLD)


def card(result):
    return pages.markdown("model_card.md", ReportContext(result))


def test_the_regression_stays_and_a_calibrated_score_follows_it(limited, plain):
    scored, before = limited.model.predict(INPUTS), plain.model.predict(INPUTS)
    assert list(scored)[1:] == ["prediction", "lower", "upper", "score", "unfamiliar", "review"]
    pd.testing.assert_frame_equal(scored[list(before)], before)
    assert roc_auc_score(IS_OUTSIDE, scored["score"]) > 0.9
    bands = IS_OUTSIDE.groupby(np.digitize(scored["score"], [0.05, 0.3, 0.7]))
    for _, outside in bands:
        assert outside.mean() == pytest.approx(scored["score"][outside.index].mean(), abs=0.08)


def test_the_escapes_promise_holds_and_the_card_states_it(limited):
    skipped = ~limited.model.predict(INPUTS)["review"]
    assert limited.verdict.passed
    assert skipped.mean() > 0.6
    assert IS_OUTSIDE[skipped].mean() <= 0.04
    assert 'with 90% confidence at most 4% of those are "outside limits" (' in card(limited)


def test_the_test_figures_are_those_of_the_predictions(limited):
    test, figures = limited.archive.test.table, limited.holdout.metrics
    scored = limited.model.predict(test.rows.drop(columns="result"))
    is_outside = (test.y < -2) | (test.y > 1.8)
    assert figures["roc_auc"] == pytest.approx(roc_auc_score(is_outside, scored["score"]))
    assert figures["outgoing_defect_rate"] == pytest.approx(is_outside[~scored["review"]].mean())


def test_a_row_scores_the_same_alone_in_a_batch_and_after_reloading(limited, tmp_path):
    save_model(limited.model, tmp_path / "model.assay")
    together = limited.model.predict(INPUTS.head(300))
    alone = load_model(tmp_path / "model.assay").predict(INPUTS.iloc[[7]])
    pd.testing.assert_frame_equal(alone[list(together)], together.iloc[[7]], rtol=1e-4)
    assert limited.model.predict(INPUTS.head(0)).empty


def test_reasons_are_given_for_the_flagged_parts(limited):
    scored = limited.model.predict(INPUTS.head(300), explain=True).query("not unfamiliar")
    assert scored["reasons"][scored["review"]].str.contains("sensor_").all()
    assert (scored["reasons"][~scored["review"]] == "").all()


def test_monitor_alarms_when_more_escape_than_was_promised(limited):
    rows = NEW.head(2000)
    assert checked(limited, rows).status == "no alarm"
    spoiled = rows.assign(result=rows["result"].mask(np.arange(2000) % 15 == 0, 1.9))
    assert "promise" in alarm_codes(checked(limited, spoiled))


def test_limits_may_come_but_do_not_go_unnoticed(limited, plain):
    assert fitted(OLD, spec=":1.8", champion=plain).verdict.passed
    without = fitted(OLD, champion=limited)
    assert "which --spec would keep" in refusals(without)["No worse than the champion"]


@pytest.mark.parametrize("policy", ["max-f1", "cost:1000,1", "escapes:0.01"])
def test_with_no_part_outside_the_score_is_extrapolated_and_said_to_be(policy):
    limit = OLD["result"].max() + 0.2
    result = fitted(OLD, spec=(None, limit), threshold=policy)
    assert result.verdict.passed
    assert "recall" not in result.holdout.metrics
    assert "extrapolated from the shape of the errors" in card(result)
    scored = result.model.predict(INPUTS)
    assert roc_auc_score(NEW["result"] > limit - 1.5, scored["score"]) > 0.9
    assert scored["review"][scored["score"] > (0.001 if "cost" in policy else 0.5)].all()
    assert scored["review"].mean() < 0.2


def test_no_recall_is_promised_from_defects_that_were_never_seen():
    result = fitted(OLD, spec=":9", threshold="recall:0.9")
    assert "cannot be promised" in refusals(result)["Threshold policy"]


def test_defects_that_the_scores_do_not_foretell_fail_the_gate():
    test = NEW.head(400).assign(result=lambda rows: rows["result"].mask(rows.index < 3, 7.1))
    result = fitted(OLD, test=test, spec=":7")
    assert "misses 3 test rows" in refusals(result)["Scores hold near the limits"]


def test_a_floor_that_is_also_a_limit_raises_no_risk():
    floored = OLD.assign(result=OLD["result"].clip(lower=0))
    assert fitted(floored, spec="0:9").model.predict(INPUTS)["score"].mean() < 0.005


def test_a_recorded_verdict_is_a_leak_and_a_good_sensor_is_not():
    random = np.random.default_rng(0)
    is_ok = OLD["result"].between(-2, 1.8) ^ (random.random(len(OLD)) < 0.02)
    gauge = OLD["result"] + random.normal(0, 0.2, len(OLD))
    table = OLD.assign(stamp=np.where(is_ok, "OK", "NOK"), gauge=gauge, coarse=gauge.round())
    _, train, _ = split_frame(table, spec="-2:1.8")
    assert [finding.columns for finding in find_leaks(train)] == [["stamp"]]


def test_a_column_that_drives_only_the_scatter_is_named_and_a_failed_gate_promises_nothing():
    noise = np.random.default_rng(0).normal(size=len(OLD)) * np.exp(OLD["sensor_5"])
    table = OLD.assign(result=OLD["sensor_0"] + noise)
    too_slow = {"evaluation.requirements.latency_ms.max": 0}
    result = fitted(table, spec="-3:3", threshold="escapes:0.1", params=too_slow)
    assert result.training.explanation.importance["column"][0] == "sensor_5"
    assert "with 90% confidence at most" not in card(result)


def test_ranges_follow_the_noise_of_a_part_at_the_coverage_that_was_asked_for():
    def with_noise(rows):
        noise = np.random.default_rng(len(rows)).normal(size=len(rows))
        return rows.assign(result=rows["result"] + np.exp(0.6 * rows["sensor_5"]) * noise)

    new = with_noise(NEW).sort_values("sensor_5")
    scored = fitted(with_noise(OLD), coverage=0.8).model.predict(new.drop(columns="result"))
    inside = new["result"].between(scored["lower"], scored["upper"]).to_numpy()
    assert inside.mean() == pytest.approx(0.8, abs=0.03)
    assert inside.reshape(5, -1).mean(axis=1).min() > 0.73
    widths = (scored["upper"] - scored["lower"]).to_numpy().reshape(5, -1).mean(axis=1)
    assert widths[-1] > 2 * widths[0]


def test_ppk_is_the_nearer_limit_in_three_standard_deviations():
    y = np.random.default_rng(0).normal(10, 0.5, 5000)
    found = Capability.of(y, np.arange(5000), Bounds(8, 11.5))
    assert found.ppk.value == pytest.approx((11.5 - y.mean()) / (3 * y.std(ddof=1)))
    assert found.ppk.low < 1 < found.ppk.high


@pytest.mark.parametrize(
    ("given", "limits"),
    [
        ("450:", Bounds(low=450)),
        (" -3 : 1e1", Bounds(-3, 10)),
        ((None, 12.5), Bounds(high=12.5)),
        ({450: None}, Bounds(low=450)),
    ],
)
def test_limits_as_people_write_them(given, limits):
    assert Bounds.parse(settings(spec=given).ingestion.spec, "--spec") == limits


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"spec": "1,5:2"}, "with a decimal point"),
        ({"spec": 620}, "put it in quotes"),
        ({"spec": "2:1"}, "lower end first"),
        ({"spec": "100:200"}, "column's own unit"),
        ({"spec": "0:", "target": "line"}, "needs a measurement"),
        ({"spec": "0:", "task": "binary"}, "Leave one out"),
    ],
)
def test_bad_limits_are_refused(flags, message):
    with pytest.raises(AssayError, match=message):
        typed_from_frame(OLD.head(100), **flags)
