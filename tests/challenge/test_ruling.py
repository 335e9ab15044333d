"""What follows from a failed challenge, and which rows it may read."""

import numpy as np
import pandas as pd
import pytest

import assay
from benchmarks.in_memory import train
from tests.helpers import FAST, challenged, inspections, output


def lots(rows=600, sample=0):
    """A real signal, inflated by a lot effect."""
    table, random = inspections(rows, sample, "plain", classes=0), np.random.default_rng(sample)
    lot = random.integers(60, size=rows)
    table["result"] += random.normal(0, 0.8, size=60)[lot]
    return table.assign(
        Auftrag=[f"A{sample}{number:02}" for number in lot], crate=np.arange(rows) // 10
    )


def severities(split):
    return {finding.code: finding.severity for finding in split.findings}


def test_a_partial_fall_is_adopted_reported_and_carried_by_the_model(workspace):
    result = assay.train(lots(), "result", params=FAST, workspace=workspace)
    assert result.promoted
    (message,) = (each["message"] for each in result.findings if each["code"] == "stricter_split")
    rival = pd.read_csv(output(workspace, "rival_splits.csv")).iloc[0]
    for words in (f"{rival['usual_skill']:.0%}", f"{rival['skill']:.0%}", "--keep Auftrag"):
        assert words in message
    assert "with new values of &#34;Auftrag&#34;" in result.report.read_text(encoding="utf-8")
    assert len(result.model.predict(lots(5, 1).drop(columns=["result", "Auftrag"]))) == 5


@pytest.mark.parametrize(
    "choice", [{"split": "stratified"}, {"group": "crate"}, {"params": {"ingestion.group": False}}]
)
def test_a_chosen_split_is_kept_and_blocks_until_it_is_answered(choice):
    _, split, rows, _ = challenged(lots(), **choice)
    assert severities(split)["split_flatters"] == "blocking"
    assert "Auftrag" in rows.table.schema.input_names
    assert "blocking" not in severities(challenged(lots(), trust_split=True, **choice)[1]).values()
    assert not challenged(lots(), keep=["Auftrag"], **choice)[0].upheld


def test_the_gate_stops_a_split_that_flatters():
    verdict = train(lots(), params=FAST, target="result", split="stratified").verdict
    assert [check.name for check in verdict.checks if not check.passed] == [
        "The split does not flatter"
    ]


def test_a_test_table_changes_no_choice_and_blocks_if_it_shares_the_lots():
    table = lots(800)
    shared, split_if_shared, _, _ = challenged(table[:600], table[600:])
    apart, split_if_apart, _, _ = challenged(table[:600], lots(200, 1))
    assert shared == apart
    assert severities(split_if_shared)["split_flatters"] == "blocking"
    assert "split_flatters" not in severities(split_if_apart)


def test_a_test_table_that_shares_a_named_lot_blocks_too():
    table = lots(800).rename(columns={"Auftrag": "lot"})
    table["carbon"] = np.sin(table["lot"].str[1:].astype(int) ** 2).round(4)
    assert "split_flatters" in severities(challenged(table[:600], table[600:])[1])


def test_the_provisional_test_rows_labels_change_nothing():
    table = lots().assign(made=pd.date_range("2026-01-01", periods=600, freq="h"))
    table["Auftrag"] = np.sort(table["Auftrag"])
    changed = table.copy()
    changed.loc[540:, "result"] = 100 * np.random.default_rng(0).normal(size=60)
    assert challenged(table)[0] == challenged(changed)[0]


def test_a_column_may_be_asked_to_order_the_rows_and_be_a_feature():
    table = inspections(kind="plain").assign(age=np.random.default_rng(0).permutation(600))
    _, _, rows, test = challenged(table, time="age", keep=["age"])
    assert "age" in rows.table.schema.input_names
    assert rows.table.rows["age"].max() < test.table.rows["age"].min()
