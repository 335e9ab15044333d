import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import inspections, split_frame


def sides(train, test):
    """Every pair of rows that are learned from and rows that judge the result."""
    rows = train.table.rows
    return [
        (rows, test.table.rows),
        *((rows.iloc[learned], rows.iloc[held]) for learned, held in train.folds),
    ]


@given(
    seed=st.integers(0, 999),
    size=st.integers(2, 30),
    strategy=st.sampled_from(["auto", "grouped", "time"]),
    validation=st.sampled_from(["kfold", "single"]),
)
def test_no_group_is_on_both_sides_of_any_split(seed, size, strategy, validation):
    table = inspections(kind="time")
    table["lot"] = (table.index + np.random.default_rng(seed).integers(size, size=600)) // size
    _, train, test = split_frame(
        table, params={"splitting.validation": validation}, split=strategy, seed=seed
    )
    for learned, held in sides(train, test):
        assert len(held)
        assert not set(learned["lot"]) & set(held["lot"])


@given(seed=st.integers(0, 999), moments=st.integers(12, 600))
def test_a_time_split_only_looks_forward_even_with_equal_timestamps(seed, moments):
    table = inspections(kind="time")
    table["made"] = table["made"].to_numpy()[
        np.random.default_rng(seed).integers(moments, size=600)
    ]
    _, train, test = split_frame(table)
    for learned, held in sides(train, test):
        assert learned["made"].max() < held["made"].min()


def test_copies_of_a_row_stay_together():
    table = inspections(200, kind="plain").drop(columns="serial")
    _, train, test = split_frame(pd.concat([table] * 3, ignore_index=True))
    for learned, held in sides(train, test):
        assert not set(learned["sensor_0"] + learned["sensor_1"] / 1e5) & set(
            held["sensor_0"] + held["sensor_1"] / 1e5
        )


def test_stratifying_keeps_the_mix_of_the_target_and_of_other_columns():
    _, train, test = split_frame(
        inspections(1000, kind="plain"), params={"splitting.stratify_on": ["line"]}
    )
    mixes = [
        part.table.rows.value_counts(["result", "line"], normalize=True) for part in (train, test)
    ]
    assert (mixes[0] - mixes[1]).abs().max() * len(test.fold) < 2


def test_machines_that_span_all_periods_cost_the_time_order_and_it_says_so():
    table = inspections(kind="time").assign(machine=np.arange(600) % 10)
    decision, _, _ = split_frame(table, group="machine")
    assert (decision.method, decision.findings[0].code) == ("grouped", "time_order_given_up")


@pytest.mark.parametrize(
    ("smoothing", "method"), [(1, "stratified"), (30, "blocks of neighbouring rows")]
)
def test_an_undated_log_is_split_in_blocks(smoothing, method):
    table = inspections(kind="plain")
    sensors = table.filter(like="sensor").columns
    table[sensors] = table[sensors].rolling(smoothing, min_periods=1).mean()
    assert split_frame(table)[0].method == method


def test_a_users_test_table_continues_the_row_numbers_and_shared_rows_leave_training():
    table = inspections(300, kind="plain")
    table.loc[7, "result"] = None
    decision, _, _ = split_frame(table, pd.concat([inspections(50, 1, "plain"), table.head(2)]))
    parts = decision.table.set_index("row")
    assert parts.index[parts["part"] == "test"].tolist() == list(range(300, 352))
    assert parts.loc[parts["part"] == "excluded", "reason"].to_dict() == {
        0: "a copy of a test row",
        1: "a copy of a test row",
        7: "no label",
    }
