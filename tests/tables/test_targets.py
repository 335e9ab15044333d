"""Which task a target is, which label is caught, and which labels are no outcome."""

import numpy as np
import pandas as pd
import pytest

import assay
from assay.errors import AssayError
from benchmarks.in_memory import train
from tests.helpers import FAST, inspections, run_assay, typed_from_frame

SHUFFLED = np.random.default_rng(0).permutation(15)


def labelled(counts, name="result"):
    labels = np.repeat(np.array(list(counts), object), list(counts.values()))
    return (
        inspections(len(labels), kind="plain")
        .drop(columns="result")
        .assign(**{name: labels})
        .infer_objects()
    )


@pytest.mark.parametrize(
    ("name", "counts", "caught"),
    [
        ("passed", {1: 50, 0: 50}, "0"),
        ("in_spec", {"yes": 30, "no": 70}, "no"),
        ("defect_free", {True: 55, False: 45}, "False"),
        ("bestanden", {1: 90, 0: 10}, "0"),
        ("out_of_spec", {"yes": 70, "no": 30}, "yes"),
        ("failed", {1: 80, 0: 20}, "1"),
        ("Ausschuss", {1: 45, 0: 55}, "1"),
    ],
)
def test_the_fault_is_caught_whichever_way_the_column_asks(name, counts, caught):
    assert typed_from_frame(labelled(counts, name), target=name).schema.labels[1] == caught


@pytest.mark.parametrize(
    ("counts", "flags", "labels", "left_out"),
    [
        ({"pass": 899, "fail": 100, "fial": 1}, {}, ["pass", "fail"], 1),
        ({"gut": 880, "Ausschuss": 115, "Auschuss": 5}, {}, ["gut", "Ausschuss"], 5),
        (
            {"pass": 80, "fail": 20, "failed": 9, "pending": 11},
            {"positive": "fail"},
            ["pass", "fail"],
            20,
        ),
        (
            {"pass": 80, "fail": 20, "rework": 11},
            {"positive": "fail", "negative": ["pass", "rework"]},
            ["pass or rework", "fail"],
            0,
        ),
        ({0: 80, 1: 20, -999: 10}, {"positive": "1"}, ["0", "1"], 10),
        ({"ok": 200, "dent": 30, "crack": 4}, {}, ["crack", "dent", "ok"], 0),
        ({"type A": 200, "type B": 90, "type C": 5}, {}, ["type A", "type B", "type C"], 0),
    ],
)
def test_labels_that_are_no_outcome_are_left_out_and_named(counts, flags, labels, left_out):
    typed = typed_from_frame(labelled(counts), **flags)
    assert (typed.schema.labels, np.isnan(typed.y).sum()) == (labels, left_out)
    assert bool(typed.findings) == bool(left_out)


@pytest.mark.parametrize(
    ("name", "values", "task"),
    [
        ("fault_count", lambda signal: (signal + 1).clip(0, 3), "regression"),
        ("solid_state_hardness", lambda signal: 50 + 5 * signal, "regression"),
        ("Poren", lambda signal: np.exp(signal / 2).clip(0, 7), "regression"),
        (
            "fault",
            lambda signal: SHUFFLED[np.round(3 * signal).clip(-7, 7).astype(int)],
            "multiclass",
        ),
        ("Ursache", lambda signal: (3 * np.round(2 * signal).clip(-3, 3)) % 7, "multiclass"),
    ],
)
def test_whole_numbers_are_classes_only_if_they_have_no_order(name, values, task):
    table = inspections(1000, kind="plain", classes=0)
    table[name] = values(table.pop("result")).round()
    assert typed_from_frame(table, target=name).schema.task.name == task


def test_what_only_the_test_table_holds_changes_no_output():
    table, test = inspections(kind="plain", classes=3), inspections(200, 1, "plain", 3)
    changed = test.copy()
    changed.loc[:5, ["result", "line"]] = "a new one"
    one, other = (train(table, rows, FAST, target="result") for rows in (test, changed))
    new = test.drop(columns="result")
    pd.testing.assert_frame_equal(
        one.model.predict(new), other.model.predict(new), check_exact=True
    )
    assert "only in the test table" in str(other.verdict.findings)
    with pytest.raises(AssayError, match="Spell its labels as in"):
        typed_from_frame(table, test.assign(result="other"))


@pytest.mark.parametrize("dtype", [bool, int, "boolean", "str"])
def test_in_python_predictions_equal_the_labels(dtype):
    table = inspections(300, kind="plain")
    table["result"] = (table["result"] == "fail").astype(int).astype(dtype)
    model = train(table, params=FAST, target="result").model
    assert (
        model.predict(table.drop(columns="result"))["prediction"] == table["result"]
    ).mean() > 0.8


def test_a_stored_model_keeps_its_labels_type(workspace):
    table = inspections(kind="plain")
    table["result"] = (table["result"] == "fail").astype(object).mask(table.index < 3)
    assay.train(table, "result", params=FAST, workspace=workspace)
    assert (
        assay.load(workspace=workspace).predict(table.drop(columns="result"))["prediction"].dtype
        == bool
    )


def test_a_second_target_is_refused():
    printed = run_assay("train", "parts.csv", "--target", "a", "--target=b", status=2)
    assert "--target takes one value" in printed
