"""What a check says about the rows themselves."""

import numpy as np
import pytest

from assay.statistics.drift import percentiles_of
from assay.statistics.unit_changes import likely_conversion
from benchmarks.in_memory import in_use
from tests.helpers import alarm_codes, checked, fitted, inspections


def readings(rows, sample):
    table = inspections(rows, sample, "plain")
    return table.assign(sensor_0=40 + 10 * table["sensor_0"], sensor_4=20 + table["sensor_4"])


OLD, NEW = readings(3000, 0), readings(3000, 1).drop(columns="result")


@pytest.fixture(scope="module")
def result():
    return fitted(OLD)


def test_the_flag_chart_is_centred_on_the_models_usual_rate(result):
    usual = checked(result, NEW).chart
    moved = checked(result, NEW.assign(sensor_0=NEW["sensor_0"] + 100))
    assert not usual.periods["outside"].any()
    assert moved.chart.periods["outside"].mean() > 0.9
    assert moved.chart.periods["centre"].equals(usual.periods["centre"])
    assert "flag_rate" in alarm_codes(moved)


def test_a_move_is_given_in_the_columns_units(result):
    rows = NEW.assign(sensor_4=NEW["sensor_4"] + 2, line="C")
    messages = " ".join(alarm.message for alarm in checked(result, rows).alarms)
    assert '"sensor_4" has moved: mean 20' in messages
    assert 'share of "C" 34% to 100%' in messages
    assert "change of unit" not in messages


@pytest.mark.parametrize(
    ("factor", "words"),
    [(100, "times 100"), (60, "times 60"), (1000, "times 1,000"), (0.001, "divided by 1,000")],
)
def test_a_change_of_unit_is_named_in_a_check_and_in_scoring(result, factor, words):
    rows = NEW.assign(sensor_4=NEW["sensor_4"] * factor)
    (alarm,) = (each for each in checked(result, rows).alarms if each.columns)
    assert (alarm.columns, f"({words})" in alarm.message) == (["sensor_4"], True)
    with pytest.warns(UserWarning, match=rf'"sensor_4" makes 100% .* unit \({words}\)'):
        in_use(result).predict(rows.head(10))


@pytest.mark.parametrize("seed", range(3))
def test_a_single_tree_does_not_alarm_on_its_own_test_rows(seed):
    tree = {"modelling.candidates": {"tree": {"family": "decision_tree", "max_depth": 3}}}
    result = fitted(OLD, params=tree, seed=seed)
    assert checked(result, result.archive.test.table.rows).alarms == []
    assert checked(result, NEW).alarms == []


def test_a_test_without_an_unfamiliar_row_does_not_make_the_next_one_an_alarm():
    measured = inspections(1000, 0, "plain", classes=0)
    test = inspections(600, 1, "plain", classes=0)
    result = fitted(measured, test=test[test.filter(like="sensor").abs().max(axis=1) < 2])
    assert result.holdout.plant["unfamiliar_share"].value == 0
    assert checked(result, inspections(2000, 2, "plain", classes=0)).alarms == []


def test_production_at_the_given_defect_rate_is_no_drift():
    many = inspections(12_000, 3, "plain")
    enriched = many.groupby("result").head(1200).sample(frac=1, random_state=0)
    rate = (many["result"] == "fail").mean()
    result = fitted(enriched, params={"evaluation.defect_rate": rate})
    assert checked(result, inspections(3000, 4, "plain")).alarms == []


def test_a_change_of_unit_in_a_few_rows_is_named(result):
    rows = NEW.assign(sensor_4=NEW["sensor_4"].mask(NEW.index >= 2800, NEW["sensor_4"] * 100))
    (alarm,) = (each for each in checked(result, rows).alarms if each.columns)
    assert (alarm.columns, "(times 100)" in alarm.message) == (["sensor_4"], True)


def test_a_noisy_sensor_that_drifts_by_273_has_not_changed_its_unit():
    usual = np.random.default_rng(0).normal(900, 250, 1000)
    assert likely_conversion(percentiles_of(usual), usual - 273) is None
    assert likely_conversion(percentiles_of(usual / 25), usual / 25 + 273).words == "from °C to K"
