"""Columns that give the target away block, and real sensors do not."""

import numpy as np
import pytest

from assay.tables.checks.leaks import find_leaks
from assay.tables.splitting.splitter import split_table
from benchmarks.in_memory import settings, train
from tests.helpers import FAST, inspections, split_frame, typed_from_bytes

ROWS = 400
RANDOM = np.random.default_rng(0)
AMOUNTS, SOME = RANDOM.gamma(3, 8, ROWS).round(1), RANDOM.random(ROWS) < 0.5


def leaks(table, **flags):
    return {finding.code: finding.columns for finding in find_leaks(split_frame(table, **flags)[1])}


def test_a_leak_is_open_until_it_is_dropped_or_kept():
    table = inspections()
    assert not leaks(table)
    table["rework"] = np.where(table["result"] == "fail", "R1", "none")
    assert leaks(table) == {"leaking_column": ["rework"]}
    assert not leaks(table, drop=["rework"])
    assert not leaks(table, keep=["rework"])


def test_flags_for_each_kind_of_fault_are_one_finding():
    table = inspections(1500, kind="plain")
    modes = {
        f"mode_{mode}": (table["result"] == "fail") & (table.index % 3 == mode) for mode in range(3)
    }
    assert leaks(table.assign(**modes)) == {"leaking_flags": list(modes)}


@pytest.mark.parametrize(
    ("if_marked", "otherwise"),
    [
        (AMOUNTS, np.nan),
        (AMOUNTS, 0),
        (np.nan, AMOUNTS),
        (0, 100 + AMOUNTS),
        (-999, AMOUNTS),
        (RANDOM.integers(10, 40, ROWS).astype(str).astype(object) + "x", "none"),
        ("review board", RANDOM.choice(["Ana", "Bo", "Cy"], ROWS)),
        (7, RANDOM.integers(1, 3, ROWS)),
    ],
)
def test_a_state_that_half_of_the_faults_have_and_no_good_part_blocks(if_marked, otherwise):
    table = inspections(ROWS, kind="plain")
    table["c9"] = np.where((table["result"] == "fail") & SOME, if_marked, otherwise)
    assert leaks(table) == {"leaking_state": ["c9"]}


@pytest.mark.parametrize("decimals", [0, 3])
def test_a_strong_sensor_passes(decimals):
    table, random = inspections(1500, kind="plain"), np.random.default_rng(0)
    table["result"] = np.where(table["sensor_0"] + random.normal(0, 0.3, 1500) > 1, "fail", "pass")
    assert not leaks(table.assign(sensor_0=(5 + 1.5 * table["sensor_0"]).round(decimals)))


@pytest.mark.parametrize(
    ("columns", "code"),
    [
        (lambda y: {"inches": (y / 25.4).round(4)}, "leaking_column"),
        (lambda y: {"inches": (y / 25.4).where(SOME[:60])}, "leaking_column"),
        (lambda y: {"grade": np.digitize(y, [9.3, 10, 10.7])}, "leaking_state"),
        (lambda y: {"gross": y + AMOUNTS[:60], "tare": AMOUNTS[:60]}, "leaking_formula"),
        (lambda y: {"force": y * AMOUNTS[:60], "area": AMOUNTS[:60]}, "leaking_formula"),
        (lambda y: {"ground_off": np.where(y > 10.8, AMOUNTS[:60], np.nan)}, "leaking_state"),
    ],
)
def test_a_measured_target_in_another_form_blocks_at_60_rows(columns, code):
    table = inspections(60, kind="plain", classes=0)
    table["result"] += 10
    added = columns(table["result"])
    assert not leaks(table)
    assert leaks(table.assign(**added)) == {code: list(added)}


def test_rows_that_end_early_only_for_faults_block():
    table = inspections(kind="plain")
    table["leak_rate"] = table["sensor_5"].abs().where(table["result"] == "pass")
    typed = typed_from_bytes(table.to_csv(index=False, lineterminator="\n").replace(",\n", "\n"))
    np.testing.assert_array_equal(typed.x[:, -1], table["leak_rate"])
    assert f"{table['leak_rate'].isna().sum()} row(s) end early" in typed.findings[0].message
    assert find_leaks(split_table(typed, settings().splitting, 0)[1])[0].columns == ["leak_rate"]


@pytest.mark.parametrize(
    "average",
    [
        lambda y: y.rolling(3).mean(),
        lambda y: y.ewm(alpha=0.3).mean(),
        lambda y: y.groupby(y.index // 3).transform("mean"),
    ],
)
def test_an_average_of_the_target_blocks_only_if_it_includes_the_row(average):
    table = inspections(kind="plain", classes=0)
    assert leaks(table.assign(mean=average(table["result"]))) == {"leaking_formula": ["mean"]}
    assert not leaks(table.assign(mean=average(table["result"]).shift(3)))


def test_a_products_size_is_no_leak_of_its_weight():
    table = inspections(ROWS, kind="plain", classes=0).assign(size=np.arange(ROWS) % 6 * 100)
    assert not leaks(table.assign(result=table["size"] + table["result"]))


def test_a_verdict_that_follows_from_limits_blocks_until_its_columns_are_kept():
    table = inspections(1500, kind="plain")
    is_out = (table[["sensor_0", "sensor_1"]].abs() > 1.6).any(axis=1)
    table["result"] = np.where(is_out, "fail", "pass")
    params = FAST | {"modelling.candidates": {"random_forest": {"n_estimators": 30}}}
    (failure,) = train(table, params=params, target="result").verdict.failures
    assert "follows without fail" in failure
    assert train(
        table, params=params, target="result", keep=["sensor_0", "sensor_1"]
    ).verdict.passed
