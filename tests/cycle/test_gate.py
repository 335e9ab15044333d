"""The gate judges the decision, and not only the ranking."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

from assay.evaluation.broken_promise import breaks_its_promise
from assay.report.succession import Succession
from assay.statistics.bootstrap import Bootstrap, clearly_worse, proportion
from assay.statistics.predictions import Predictions
from assay.tasks import Binary
from benchmarks.in_memory import in_use
from benchmarks.months import BAD_LABELS, LABEL_FAULTS, NEW_CAUSE, Line
from tests.helpers import fitted, inspections, refusals

CHAMPION = "No worse than the champion"
OLD, NEW = inspections(3000, 0, "plain"), inspections(3000, 1, "plain")
TEST = inspections(6000, 2, "plain")


@cache
def champion_under(policy):
    return fitted(OLD, threshold=policy)


def test_a_threshold_that_flags_nothing_is_no_better_than_chance():
    assert "flags 0 of" in refusals(fitted(OLD, threshold=0.999999))["Beats flagging at random"]


@pytest.mark.parametrize(
    ("costs", "cheaper"), [("100000,1", "review everything"), ("1,1000", "reviewing nothing")]
)
def test_under_a_cost_policy_the_plant_must_be_better_off(costs, cheaper):
    weak = fitted(OLD, threshold=f"cost:{costs}", drop=["sensor_0"])
    assert cheaper.split()[-1] in refusals(weak)["Pays for itself"]


def test_a_cost_policy_that_pays_is_promoted():
    assert champion_under("cost:20,1").verdict.passed


def test_a_good_recall_does_not_make_up_for_a_worse_ranking():
    champion = champion_under("max-f1")
    result = fitted(NEW, champion=champion, metric="recall", threshold=0.02, drop=["sensor_0"])
    comparison = result.holdout.comparison
    assert comparison.ours["recall"] > comparison.theirs["recall"]
    assert "ROC AUC" in refusals(result)[CHAMPION]


def test_unfamiliar_rows_count_against_a_capacity():
    assert fitted(OLD, test=NEW, threshold="capacity:0.1").verdict.passed
    shifted = fitted(OLD, test=NEW.assign(sensor_5=NEW["sensor_5"] + 30), threshold="capacity:0.1")
    assert "send 100.0% to review" in refusals(shifted)["Promise holds"]


@pytest.mark.parametrize(
    ("policy", "aim"),
    [("cost:20,1", "cost"), ("recall:0.85", "review"), ("capacity:0.15", "recall")],
)
def test_the_same_policy_is_compared_on_what_it_asks_for(policy, aim):
    champion = champion_under(policy)
    worse = fitted(NEW, test=TEST, champion=champion, drop=["sensor_1"])
    assert aim in refusals(worse)[CHAMPION]


def test_a_worse_threshold_is_refused_although_the_ranking_is_as_good():
    champion = champion_under("recall:0.85")
    # With few defects, the promise takes a wide margin.
    wary = fitted(NEW.head(250), test=TEST, champion=champion, params={"modelling.candidates": {}})
    assert wary.model.operating_point.shortfall is None
    assert "review" in refusals(wary)[CHAMPION]


@pytest.mark.parametrize(("new_recall", "gives_way"), [(0.94, True), (1, False)])
def test_a_champion_just_short_of_its_promise_is_not_replaced_at_any_price(new_recall, gives_way):
    result = champion_under("recall:0.85")
    champion, rows = in_use(result), fitted(NEW, test=TEST.head(1500)).archive.test
    scores = champion.scores(rows.table.x)
    of_defects = scores[rows.table.y == 1, 1]

    def catching(recall):
        threshold = np.quantile(of_defects, 1 - recall)
        return Predictions(scores, threshold, np.zeros(len(scores), bool))

    ours, theirs = catching(new_recall), catching(0.83)
    figures = {"recall": proportion(0.83 * len(of_defects), len(of_defects))}
    assert figures["recall"].high > 0.85
    assert breaks_its_promise(champion, figures, rows, ours=ours, theirs=theirs) == gives_way


def test_a_new_policy_is_allowed_and_says_what_it_trades():
    result = fitted(NEW, champion=champion_under("recall:0.85"), threshold="precision:0.7")
    assert result.verdict.passed
    change = Succession.of(result).change
    assert "from recall:0.85 with 90% confidence to precision:0.7" in change
    assert "gains on false calls" in change
    assert "gives up on misses" in change


def months(line, last, count=3):
    return pd.concat([line.records(month) for month in range(last - count + 1, last + 1)])


@pytest.mark.parametrize("fault", LABEL_FAULTS)
def test_a_month_of_bad_labels_is_not_promoted(fault):
    line = Line(LABEL_FAULTS.index(fault))
    month = line.month_of(BAD_LABELS)
    champion = fitted(months(line, month - 1, 2), threshold="recall:0.9")
    assert champion.verdict.passed
    assert not fitted(months(line, month), champion=champion).verdict.passed


def test_defects_that_vanish_while_the_sensors_read_as_before_are_doubted():
    line = Line(19)
    month = line.month_of(BAD_LABELS)
    assert line.label_fault == "most defects passed"
    champion = fitted(months(line, month - 1, 4), threshold="recall:0.9")
    result = fitted(months(line, month, 4), champion=champion)
    assert "The new labels are credible" in refusals(result)


def test_a_real_change_is_learned_and_promoted():
    line = Line(0)
    month = line.month_of(NEW_CAUSE)
    champion = fitted(months(line, month - 1, 2), threshold="recall:0.9")
    result = fitted(months(line, month + 1, 2), champion=champion)
    assert result.holdout.comparison.breaks_its_promise
    assert result.verdict.passed


@pytest.mark.parametrize("others", [None, "pass"])
def test_labels_of_flagged_parts_alone_are_not_promoted(others):
    champion = champion_under("recall:0.85")
    sent = in_use(champion).predict(TEST.drop(columns="result"))["review"]
    result = fitted(TEST.assign(result=np.where(sent, TEST["result"], others)), champion=champion)
    assert "only flagged parts" in refusals(result)["The new labels are credible"]


@pytest.mark.parametrize(
    "table",
    [NEW.assign(line="D"), NEW.assign(sensor_0=NEW["sensor_0"] + 1), NEW.sort_values("result")],
    ids=["a new line", "a sensor's offset", "sorted by the result"],
)
def test_honest_labels_are_not_doubted(table):
    refused = refusals(fitted(table, champion=champion_under("recall:0.85")))
    assert refused.keys() <= {CHAMPION}


def test_one_more_miss_than_the_champion_is_not_beyond_chance():
    y, units = np.repeat([1, 0], [20, 400]), np.arange(420)
    theirs = np.where(y, 0.9, 0.1)

    def is_worse(misses):
        ours = np.where(units < misses, 0.2, theirs)
        first, second = (Predictions(np.column_stack([1 - p, p]), 0.5) for p in (ours, theirs))
        bootstrap = Bootstrap(Binary(["pass", "fail"]), y, units, first)
        return clearly_worse("recall", bootstrap.differences(second, crossed=True)["recall"])

    assert [is_worse(misses) for misses in (1, 3, 8)] == [False, False, True]


def test_a_regression_whose_ranges_fail_on_the_test_rows_is_refused():
    old, new = (inspections(1000, sample, "plain", classes=0) for sample in (0, 1))
    assert "Ranges hold" in refusals(fitted(old, test=new.assign(result=new["result"] + 0.9)))


@pytest.mark.parametrize("column", ["sensor_1", "result"])
def test_a_table_in_another_unit_is_not_promoted(column):
    old, new = (inspections(1000, sample, "plain", classes=0) for sample in (0, 1))
    result = fitted(new.assign(**{column: 1000 * new[column]}), champion=fitted(old))
    assert f'"{column}" seems to have another unit' in refusals(result)["The champion's units"]
