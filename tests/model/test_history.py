import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from assay.errors import AssayError
from assay.tables.formats.layout import RawTable
from assay.tables.linking import scoring
from assay.tables.linking.scoring import Linker, NewSources
from assay.tables.sources.source import Source
from tests.helpers import checked, fitted, refusals

LINEAR = {"modelling.candidates": {"linear": {}, "alone": {"family": "linear", "inputs": "row"}}}
DELAY = 12


def oven_log(rows=900, seed=0, delay=DELAY):
    """Two ovens in turn. The result follows the feed of some rows before."""
    random, logs = np.random.default_rng(seed), []
    for oven in "AB":
        feed, heat = lfilter([1], [1, -0.7], random.normal(size=(2, rows // 2)))
        result = np.roll(feed, delay) + 0.3 * heat + random.normal(0, 0.3, rows // 2)
        at = pd.date_range("2026-01-13", periods=rows // 2, freq="h") + pd.Timedelta(days=99 * seed)
        logs.append(
            pd.DataFrame({"at": at, "machine": oven, "feed": feed, "heat": heat, "result": result})
        )
    return pd.concat(logs).sort_values("at", kind="stable", ignore_index=True)


def trained(rows, **options):
    return fitted(rows, params=LINEAR, **{"history": True, "unit": "machine"} | options)


def messages(result):
    return {finding.code: finding.message for finding in result.verdict.findings}


@pytest.fixture(scope="module")
def result():
    return trained(oven_log())


def test_the_delay_is_found_and_used(result):
    assert result.model.schema.history.delays == {"feed": DELAY}
    assert "feed, about 12 samples earlier" in messages(result)["history"]
    assert result.verdict.passed and result.holdout.metrics["rmse"] < 0.45


def test_rows_with_too_little_history_are_marked_and_a_pause_starts_anew(result):
    rows = oven_log(200, 1).drop(columns="result")
    rows.loc[100:, "at"] += pd.Timedelta(days=3)
    with pytest.warns(UserWarning, match="too few earlier rows"):
        scored, later = result.model.predict(rows), result.model.predict(rows[100:])
    pd.testing.assert_frame_equal(scored[100:], later)
    needed = result.model.schema.contract()["history"]["earlier_rows"]
    assert later["short_history"].tolist() == [row < 2 * needed for row in range(100)]
    assert later["unfamiliar"][:2].all()


def test_streamed_scoring_equals_scoring_in_one_piece(result, monkeypatch, tmp_path):
    model, rows = result.model, oven_log(200, 1).drop(columns="result")
    linker = Linker(model.schema, model.reading)
    whole = linker.whole(NewSources(RawTable(rows))).details
    monkeypatch.setattr(scoring, "UNORDERED_CELLS", 1)
    for start in range(0, 200, 30):
        rows[start : start + 30].to_parquet(tmp_path / f"{start}.parquet")
    pieces = list(linker.stream(NewSources(Source(str(tmp_path)))))
    assert len(pieces) == 7
    np.testing.assert_array_equal(np.vstack([each.details for each in pieces]), whole)


def test_monitoring_takes_the_first_rows_only_as_history(result):
    check = checked(result, oven_log(300, 1))
    assert not check.alarms and check.rows < 300


def test_the_test_labels_change_no_choice_and_a_champion_with_history_is_compared(result):
    rows = oven_log()
    rows.loc[result.archive.test.table.rows.index, "result"] *= -1
    again = trained(rows, champion=result)
    assert again.model.schema.history == result.model.schema.history
    assert again.holdout.comparison.same_scores


def test_shuffled_labels_are_not_promoted():
    rows = oven_log()
    shuffled = trained(rows.assign(result=np.random.default_rng(0).permutation(rows["result"])))
    assert not shuffled.verdict.passed and not shuffled.model.schema.history.delays


def test_history_is_never_tested_on_rows_dealt_out_at_random():
    undated = oven_log(400).drop(columns="at")
    assert trained(undated).training.data.split.method == "time"
    assert "The split does not flatter" in refusals(trained(undated, split="stratified"))
    in_turn = undated.assign(product=[f"P{row // 2 % 25}" for row in range(400)])
    grouped = trained(in_turn, split="grouped", group="product")
    assert "share their history" in refusals(grouped)["The split does not flatter"]


def test_without_the_flag_a_finding_says_whether_history_would_pay():
    advice = messages(trained(oven_log(), history=None, unit=None))["history_would_pay"]
    assert "--history" in advice
    assert "history_would_pay" not in messages(trained(oven_log(delay=0), history=None, unit=None))


def test_a_model_without_history_does_not_replace_a_better_champion_that_has_it(result):
    for split in ("time", "stratified"):
        plain = trained(oven_log(400, 1), history=None, unit=None, split=split, champion=result)
        comparison = plain.holdout.comparison
        assert comparison.obstacle or comparison.theirs["rmse"] < 0.45
        assert not plain.verdict.passed


def test_overlapping_exports_change_nothing_and_another_pace_is_unfamiliar(result):
    rows = oven_log(200, 1).drop(columns="result")
    with pytest.warns(UserWarning, match="too few earlier rows"):
        once, twice = (result.model.predict(each) for each in (rows, pd.concat([rows, rows[50:]])))
        thinned = result.model.predict(rows[rows["at"].dt.hour % 2 == 0])
    pd.testing.assert_frame_equal(twice, pd.concat([once, once[50:]]))
    assert thinned["unfamiliar"].all() and once["unfamiliar"].mean() < 0.3


def test_an_effect_that_is_spread_over_many_rows_is_learned_whole():
    random = np.random.default_rng(0)
    feed = pd.Series(random.normal(size=1500))
    mixed = 3 * feed.rolling(8).mean().shift(5) + random.normal(0, 0.2, len(feed))
    result = trained(pd.DataFrame({"feed": feed, "result": mixed}), unit=None)
    assert result.model.schema.history.delays["feed"] in (8, 9)
    assert result.holdout.metrics["rmse"] < 0.3


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows.sort_values("machine", kind="stable"), "name their column with --unit"),
        (lambda rows: rows.drop(columns="at").assign(row_no=-rows.index + 500), "counts down"),
    ],
)
def test_a_log_whose_order_is_in_doubt_is_refused(change, message):
    with pytest.raises(AssayError, match=message):
        trained(change(oven_log(400)), unit=None)
