"""Alarms on what the model was released on."""

import numpy as np
import pytest

from assay.report.monitoring_text import summary, verdict
from benchmarks.months import Line
from tests.helpers import alarm_codes, checked, fitted, inspections

OLD, NEW = inspections(3000, 0, "plain"), inspections(3000, 2, "plain")


def with_new_defects(rows, every):
    return rows.assign(result=np.where(np.arange(len(rows)) % every, rows["result"], "fail"))


def test_a_broken_promise_alarms_although_the_ranking_holds():
    result = fitted(OLD, threshold="recall:0.9")
    assert checked(result, NEW).status == "no alarm"

    # The parts just under the threshold fail now, so their order stays right.
    scores = result.model.predict(NEW.drop(columns="result"))["score"]
    just_under = scores[scores < result.model.threshold].nlargest(55).index
    rows = NEW.copy()
    rows.loc[just_under, "result"] = "fail"
    broken = checked(result, rows)
    assert alarm_codes(broken)[0] == "promise"
    assert broken.performance.estimates["roc_auc"].value > 0.9
    recall = ((scores >= result.model.threshold) & (rows["result"] == "fail")).sum()
    assert f"recall {recall / (rows['result'] == 'fail').sum():.3f}" in summary(broken)["Labels"]


def test_a_promise_that_breaks_little_by_little_is_not_taken_for_noise():
    line = Line(6)
    result = fitted(line.parts(0, 4000), threshold="recall:0.9")
    rows = line.parts(1)
    # A new kind of defect, which no sensor sees, sets in half-way and grows.
    chance = np.linspace(-0.25, 0.25, len(rows))
    rows.loc[np.random.default_rng(0).random(len(rows)) < chance, "result"] = "fail"
    assert "promise" in alarm_codes(checked(result, rows))


def test_each_requirement_is_watched():
    limits = {"evaluation.requirements": {"precision": {"min": 0.95}, "roc_auc": {"min": 0.7}}}
    check = checked(fitted(OLD), NEW, limits)
    assert [each.state for each in check.commitments] == ["broken", "kept"]
    assert alarm_codes(check) == ["requirement"]


def test_a_cost_above_that_of_the_release_alarms():
    result = fitted(OLD, threshold="cost:20,1")
    assert checked(result, NEW).status == "no alarm"
    assert "cost" in alarm_codes(checked(result, with_new_defects(NEW, 25)))


@pytest.mark.parametrize(
    ("offset", "noise", "codes"),
    [(0, 0, set()), (0.25, 0, {"bias"}), (0, 0.6, {"coverage"})],
)
def test_a_regressions_bias_and_coverage_are_watched(offset, noise, codes):
    rows = inspections(2000, 1, "plain", classes=0)
    rows["result"] += offset + noise * np.random.default_rng(0).normal(size=len(rows))
    check = checked(fitted(inspections(2000, 0, "plain", classes=0)), rows)
    assert set(alarm_codes(check)) - {"performance"} == codes


def test_without_labels_the_promise_is_not_called_kept():
    check = checked(fitted(OLD, threshold="recall:0.9"), NEW.drop(columns="result"))
    assert verdict(check) == ("No alarm", 'Only labels in a column "result" can show the recall.')


def test_twelve_rows_are_too_few():
    assert checked(fitted(OLD), NEW.head(12)).status == "too few rows"
