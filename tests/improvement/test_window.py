"""Windows on plants whose true defect rate is known."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from assay.errors import AssayError
from assay.report.window_text import WindowText
from assay.statistics.sample_sizes import parts_for_two_means, parts_for_two_rates
from benchmarks.tunable import SETTINGS, Plant
from benchmarks.windows import window_of
from tests.helpers import fitted, inspections

PLANT, ALL = Plant("curved", 2), list(SETTINGS)
LINEAR = {"modelling.candidates": {"linear": {}}}
TABLE = PLANT.draw(2500, measured=False)


@pytest.fixture(scope="module")
def curved():
    gas = np.random.default_rng(0).choice(["argon", "mix, 18%", "co2"], len(TABLE))
    return fitted(TABLE.assign(gas=gas), params={"ingestion.derived": {"input": "heat / speed"}})


def test_the_window_lowers_the_true_rate_as_expected(curved):
    window = window_of(curved, ALL)
    rate = PLANT.rate(window.ranges)
    assert rate < 0.3 * PLANT.rate()
    assert window.expected.low <= rate <= window.expected.high < window.today.value
    test = curved.archive.test.table.rows
    inside = np.all([test[name].between(*ends) for name, ends in window.ranges.items()], axis=0)
    assert window.check.rows == inside.sum() > 20
    assert window.check.inside.value == pytest.approx((test["result"][inside] == "fail").mean())


def test_bounds_hold_and_a_setting_without_effect_stays_wide(curved):
    ranges = window_of(curved, ["heat=190:215.5", "speed", "ambient", "gas=mix, 18%, Argon"]).ranges
    assert 190 <= ranges["heat"][0] < ranges["heat"][1] <= 215.5
    assert TABLE["ambient"].between(*ranges["ambient"]).mean() > 0.85
    assert set(ranges["gas"]) == {"argon", "mix, 18%"}


def test_derived_columns_follow_the_settings(curved):
    process = window_of(curved, ["heat"]).process
    x, index_of = (
        process.with_settings(np.arange(5), np.full((5, 1), 210)),
        process.model.schema.index_of,
    )
    np.testing.assert_allclose(x[:, index_of["input"]], 210 / x[:, index_of["speed"]])


@pytest.mark.parametrize("kind", ["idle", "bystander", "shadow", "lots"])
def test_settings_that_cause_nothing_get_no_window(kind):
    window = window_of(fitted(Plant(kind, 0).draw(2500, measured=False)), ALL)
    found = WindowText(window).as_json()
    assert (found["gain"], found["ranges"], found["test"]) == (False, {}, None)
    assert found["expected"] == found["current"]


def test_defects_that_go_with_a_gap_are_no_gain_of_a_window():
    table = Plant("idle", 0).draw(2500, measured=False)
    table.loc[(table["result"] == "fail") & (table.index % 2 == 0), "heat"] = np.nan
    table.loc[table.index % 5 == 0, "heat"] = np.nan
    assert not window_of(fitted(table), ["heat=170:230", "speed"]).has_gain


def test_the_window_keeps_to_combinations_that_were_run():
    table = Plant("curved", 2).draw(2500, measured=True)
    table["speed"] = 5 + 0.05 * (table["heat"] - 200) + 0.3 * table.pop("ambient")
    # The best corner, of high heat and low speed, has no part.
    table["result"] = table["speed"] - 0.1 * table["heat"] + table.pop("hardness")
    window = window_of(fitted(table), ["heat", "speed"], aim="min")
    (_, most_heat), (least_speed, _) = window.ranges.values()
    assert least_speed > 5 + 0.05 * (most_heat - 200) - 4 * 0.3


def test_a_measurement_is_moved_in_a_direction_or_to_a_value():
    table = TABLE.assign(result=0.2 * TABLE["heat"] + TABLE["ambient"]).drop(columns="ambient")
    result = fitted(table)
    assert window_of(result, ["heat"], aim="max").ranges["heat"][0] > 210
    aimed = window_of(result, ["heat"], aim="38")
    assert aimed.expected.value == pytest.approx(38, abs=0.3)
    assert np.mean(aimed.ranges["heat"]) == pytest.approx(190, abs=1.5)
    with pytest.raises(AssayError, match="Say which way"):
        window_of(result, ["heat"])
    with pytest.raises(AssayError, match="a value within that, not 380"):
        window_of(result, ["heat"], aim="380")


def test_setpoints_stay_setpoints_and_fine_dimensions_keep_their_digits():
    table = TABLE.assign(heat=(TABLE["heat"] / 20).round() * 20, force=TABLE["force"].round(-1))
    table["result"] = 12 + 1e-4 * (table["heat"] - 200) + 1e-3 * table.pop("ambient")
    result = fitted(table, spec="11.99:12.01", params=LINEAR)
    window = window_of(result, ["heat", "force=40"], aim="12.002")
    assert window.ranges == {"heat": [220, 220], "force": [40, 40]}
    assert re.search(r"expected to be 12\.00[12]\d\d ", WindowText(window).reason)
    with pytest.raises(AssayError, match="towards its limit of 12"):
        window_of(result, ["heat"], aim="max")


def test_a_column_that_is_worked_out_from_a_setting_must_be_declared():
    result = fitted(TABLE.assign(energy=(TABLE["heat"] / TABLE["speed"]).round(2)), params=LINEAR)
    with pytest.raises(AssayError, match='while "energy" stays as it was'):
        window_of(result, ALL)


def test_of_many_classes_the_user_names_the_good_one():
    result = fitted(inspections(1500, kind="plain", classes=3))
    assert window_of(result, ["sensor_0", "sensor_1"], aim="Grade_0").has_gain
    with pytest.raises(AssayError, match="class of the good parts"):
        window_of(result, ["sensor_0"])


def test_test_rows_that_contradict_the_gain_withdraw_it():
    test = Plant("idle", 4).draw(2000, measured=False)
    window = window_of(fitted(TABLE, test=test), ALL)
    assert (window.status, window.ranges) == ("contradicted", {})


@pytest.mark.parametrize(
    ("adjust", "message"),
    [
        ([], "Name the settings"),
        (["haet"], 'Did you mean "heat"'),
        (["input"], "is derived as heat / speed"),
        (["result"], "it is the target"),
        (["heat", "Heat=190:"], "twice"),
        (["heat=400:500"], "It ran from"),
        (["heat=200,5"], "is no range"),
        (["gas=helium"], 'knows no "helium"'),
    ],
)
def test_bad_settings_are_refused(curved, adjust, message):
    with pytest.raises(AssayError, match=message):
        window_of(curved, adjust)


def test_a_model_with_an_open_leak_gets_no_window():
    leaky = fitted(
        TABLE.assign(rework=np.where(TABLE["result"] == "fail", "yes", "no")), params=LINEAR
    )
    with pytest.raises(AssayError, match="cannot be trusted with a window"):
        window_of(leaky, ALL)


def test_a_trial_of_the_stated_size_shows_the_gain_four_times_in_five():
    random = np.random.default_rng(0)
    parts = parts_for_two_rates(0.04, 0.003)
    tables = [
        [[today, parts - today], [inside, parts - inside]]
        for today, inside in random.binomial(parts, [0.04, 0.003], (300, 2))
    ]
    assert 0.75 < np.mean([stats.fisher_exact(table).pvalue < 0.05 for table in tables]) < 0.92
    today, inside = random.normal(size=(2, parts_for_two_means(1, variance=4), 2000))
    assert 0.77 < np.mean(stats.ttest_ind(2 * today, 2 * inside - 1).pvalue < 0.05) < 0.84


def test_a_setpoint_that_changed_once_gets_no_credit_for_the_season():
    table = Plant("idle", 0).draw(3000, measured=True)
    is_later = np.arange(3000) > 1300
    table = table.assign(
        day=pd.date_range("2026-01-01", periods=3000, freq="h"),
        heat=np.where(is_later, 220, 200),
        result=table["result"] - is_later,
    )
    window = window_of(fitted(table, params=LINEAR, time="day"), ["heat"], aim="min")
    assert not window.has_gain
    assert '"day"' in WindowText(window).reason
