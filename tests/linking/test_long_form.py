import numpy as np
import pandas as pd
import pytest

from assay.errors import AssayError
from assay.tables.formats.layout import RawTable
from assay.tables.linking import training
from assay.tables.linking.training import GivenTables, LongTable, one_row_for_each_part
from assay.tables.sources.source import Source
from benchmarks.in_memory import settings

RANDOM = np.random.default_rng(0)
LONG = pd.DataFrame(
    {
        "screw": np.repeat(["a", "b", "c"], 20),
        "line": np.repeat([1, 2, 1], 20),
        "angle": RANDOM.uniform(1, 2, 60).reshape(3, 20).cumsum(axis=1).ravel(),
        "torque": RANDOM.normal(size=60),
        "phase": np.tile(np.repeat(["run down", "tighten"], 10), 3),
        "result": np.repeat(["ok", "nok", "ok"], 20),
    }
)
STEPS = np.tile(np.arange(20), 3)


def parts_of(rows, chunks=1, params=None, **flags):
    given = settings(params, target="result", per="screw", **flags)
    pieces = [RawTable(rows.iloc[each]) for each in np.array_split(np.arange(len(rows)), chunks)]
    tables = GivenTables(LongTable("long.csv", pieces))
    return one_row_for_each_part(tables, given.reading, given.ingestion)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("n", STEPS),
        ("nm", 400 + STEPS**1.5),
        ("time_s", STEPS + RANDOM.uniform(0, 0.5, 60)),
        (
            "clock",
            [f"{at:%H:%M:%S.%f}" for at in pd.date_range("23:59:58", periods=60, freq="250ms")],
        ),
        ("logged", pd.Timestamp("2026-01-13") + pd.to_timedelta(np.arange(60) * 0.1, unit="s")),
    ],
)
def test_the_step_is_found_and_orders_shuffled_readings(name, values, monkeypatch):
    monkeypatch.setattr(training, "SAMPLE_CELLS", 400 if name == "nm" else 300)
    shuffled = LONG.assign(**{name: values}).sample(frac=1, random_state=0)
    parts = parts_of(shuffled if name != "n" else LONG.assign(n=values), chunks=6)
    assert (parts.long_form.step, parts.long_form.channels) == (name, ["angle", "torque"])
    cells = parts.table.cells
    in_order = parts.curves.take(np.argsort(cells["screw"].to_numpy()))
    np.testing.assert_array_equal(in_order.readings.T, LONG[["angle", "torque"]].astype("float32"))
    assert cells.sort_values("screw")["result"].tolist() == ["ok", "nok", "ok"]


def test_without_a_step_the_file_orders_the_readings_and_a_channel_can_be_dropped():
    parts = parts_of(LONG, drop="torque")
    assert (parts.long_form.step, parts.long_form.channels) == (None, ["angle"])
    assert parts.table.cells.columns.tolist() == ["screw", "line", "result"]
    assert 'Not used: "torque" and "phase"' in parts.findings[0].message


def test_a_result_on_only_the_last_reading_counts_for_its_part():
    parts = parts_of(LONG.assign(result=LONG["result"].where(STEPS == 19, "")))
    assert parts.table.cells["result"].tolist() == ["ok", "nok", "ok"]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (LONG.assign(result=np.arange(60.0)), '"result" changes within 3 part'),
        (LONG.assign(screw=np.arange(60)), "one row for most values"),
        (LONG.assign(screw=LONG["screw"].where(STEPS == 0)), "Fill it in for every reading"),
        (LONG.drop(columns=["angle", "torque"]), "holds no curves"),
        (LONG.assign(angle=STEPS % 10), '"angle" starts again for each "phase"'),
    ],
)
def test_a_table_that_holds_no_curves_of_parts_is_refused(rows, message):
    with pytest.raises(AssayError, match=message):
        parts_of(rows)


def test_a_file_for_each_part_is_named_after_its_key(tmp_path):
    for screw, rows in LONG.groupby("screw"):
        rows[["angle", "torque"]].to_csv(tmp_path / f"{screw}.csv", index=False)
    given, source = settings(on="screw"), Source(str(tmp_path))
    parts = training.PartTables(RawTable(pd.DataFrame({"screw": ["c", "x", "a"]})), None)
    long = LongTable(source.name, source.chunks(given.reading))
    curves = training.attach_curves(parts, long, given.reading, given.ingestion).curves
    assert curves.lengths.tolist() == [20, 0, 20]
    np.testing.assert_array_equal(curves.readings[1, :20], LONG["torque"][40:].astype("float32"))


@pytest.mark.parametrize("name", ["T_mould", "sample_temp", "frequency"])
def test_a_sensor_that_is_named_like_a_step_stays_a_channel(name):
    form = parts_of(LONG.rename(columns={"torque": name})).long_form
    assert (form.step, form.channels) == (None, ["angle", name])


@pytest.mark.parametrize(
    ("duplicates", "change", "expected"), [("agree", 0, 0), ("agree", 9, None), ("last", 9, 9)]
)
def test_a_second_curve_of_a_part_is_never_mixed_into_the_first(duplicates, change, expected):
    rows = LONG.assign(step=STEPS)
    again = rows[:20].assign(torque=rows["torque"] + change)
    parts = parts_of(pd.concat([rows, again]), params={"ingestion.duplicates": duplicates})
    assert "1 part had the same steps twice" in parts.table.notes[0]
    torque = parts.curves.take(np.array([0])).readings[1]
    np.testing.assert_allclose(
        torque, [] if expected is None else rows["torque"][:20] + expected, rtol=1e-6
    )
