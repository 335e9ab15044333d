"""Each kind of table in the benchmark gets the split that it needs, from its rows alone."""

import pytest

from benchmarks.assurance import draw
from tests.helpers import challenged

GROUPED_BY_A_COLUMN = [
    "lot as a code, shuffled",
    "lot as a number, shuffled",
    "lot as a scattered number",
    "lot as letters, shuffled",
    "lot of 18 digits",
    "a dozen large lots",
    "lot effect on a real signal",
    "lots side by side",
    "readings of a part",
    "parts measured side by side",
]
GROUPED_WITHOUT_ONE = [
    "lot inside the serial",
    "one certificate value",
    "rounded certificate values",
    "certificate on a real signal",
    "lot only in the sensors",
    "lot in three of the sensors",
    "readings of a part with no ID",
    "retests of some parts",
    "retests of the faults",
]
ORDERED = [
    "epoch seconds",
    "epoch milliseconds, shuffled",
    "time as digits",
    "a counter, shuffled",
    "running hours",
    "running hours, shuffled",
    "drift along the serial",
    "time in a file name",
    "drift with no clock",
]
LEFT_ALONE = [
    "six machines",
    "32 cavities in turn",
    "32 cavities by name",
    "24 suppliers over time",
    "parts_per_batch",
    "bore_ID",
    "position_in_lot",
    "a job of four trades",
    "a factorial design",
    "a Latin hypercube",
    "a uniform setting",
    "sorted by machine",
    "sorted by a sensor",
    "sorted by the result",
    "twelve products",
    "recipes in campaigns",
]


@pytest.mark.parametrize("kind", GROUPED_BY_A_COLUMN)
def test_a_lot_under_any_name_is_kept_whole_and_not_learned_from(kind):
    table = draw(kind, 0).history
    _, _, train, test = challenged(table)
    lot = train.table.schema.name_of("group")
    assert lot == table.columns[-2]
    assert not set(train.table.rows[lot]) & set(test.table.rows[lot])
    assert lot not in train.table.schema.input_names


@pytest.mark.parametrize("kind", GROUPED_WITHOUT_ONE)
def test_a_lot_without_a_column_is_found_and_costs_no_feature(kind):
    table = draw(kind, 0).history
    challenge, split, train, _ = challenged(table)
    assert split.method == "grouped"
    assert challenge.upheld[0].strict_skill < challenge.upheld[0].usual_skill / 2
    assert (
        train.table.schema.input_names
        == table.select_dtypes("float").columns.drop("result", errors="ignore").tolist()
    )


@pytest.mark.parametrize("kind", ORDERED)
def test_time_in_any_form_orders_the_split(kind):
    table = draw(kind, 0).history
    _, split, train, test = challenged(table)
    clock = table.index.to_series() if kind == "drift with no clock" else table.iloc[:, -2]
    assert clock[train.table.rows.index].max() < clock[test.table.rows.index].min()
    assert "a later period" in split.scope


@pytest.mark.parametrize("kind", LEFT_ALONE)
def test_real_features_are_left_alone(kind):
    table = draw(kind, 0).history
    challenge, _, train, _ = challenged(table)
    assert not challenge.upheld
    assert {*train.table.schema.input_names, "made", "result"} >= set(table)


def test_of_several_dates_the_one_that_the_drift_follows_is_the_time():
    _, _, train, _ = challenged(draw("a calibration date", 0).history)
    assert train.table.schema.time == "made"


def test_an_age_orders_the_rows_and_stays_a_feature():
    _, _, train, _ = challenged(draw("one engine's age", 0).history)
    assert train.ordered
    assert train.table.schema.time == "age_hours"
    assert "age_hours" in train.table.schema.input_names


def test_of_two_crossed_groupings_neither_reaches_the_test_rows():
    _, _, train, test = challenged(draw("crossed lots with a certificate", 0).history)
    for name in ("lote", "bobina"):
        assert not set(train.table.rows[name]) & set(test.table.rows[name])


def test_a_date_in_three_columns_is_the_order_and_no_feature():
    _, split, train, _ = challenged(draw("a date in three columns", 0).history)
    assert 'by "J", "M" and "T"' in split.scope
    assert not {"M", "T"} & set(train.table.schema.input_names)
