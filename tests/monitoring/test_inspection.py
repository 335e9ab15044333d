"""Labels that depend on the model's own flags, and the audit that makes up for them."""

import numpy as np
import pytest

import assay
from assay.report import pages
from benchmarks.in_memory import in_use
from tests.helpers import checked, fitted, inspections

ROWS = inspections(20_000, 1, "plain")
INPUTS, IS_BAD = ROWS.drop(columns="result"), ROWS["result"] == "fail"


@pytest.fixture(scope="module")
def result():
    return fitted(inspections(3000, 0, "plain"))


@pytest.fixture(scope="module")
def scored(result):
    return in_use(result).predict(INPUTS, audit=0.05)


@pytest.mark.parametrize("others", ["empty", "passed", "passed but for a return", "left out"])
def test_labels_of_flagged_parts_give_only_the_precision(result, scored, others):
    rows = ROWS.assign(result=ROWS["result"].where(scored["review"]))
    if others.startswith("passed"):
        rows = rows.fillna({"result": "pass"})
    if others.endswith("return"):
        rows.loc[(IS_BAD & ~scored["review"]).idxmax(), "result"] = "fail"
    if others == "left out":
        rows = rows.dropna()
    check = checked(result, rows)
    assert (check.performance.coverage, check.alarms) == ("selective", [])
    assert list(check.performance.estimates) == ["precision"]
    assert check.performance.estimates["precision"].value == pytest.approx(
        IS_BAD[scored["prediction"] == "fail"].mean()
    )
    assert any("--audit" in note or "empty label" in note for note in check.notes)


def test_the_page_is_not_green_while_the_labels_cannot_show_the_promise():
    promising = fitted(inspections(3000, 0, "plain"), threshold="recall:0.85")
    rows = ROWS.head(3000)
    sent = in_use(promising).predict(INPUTS.head(3000))["review"]
    for labels, tone in [(rows["result"], "good"), (rows["result"].where(sent), "warn")]:
        page = pages.monitor(checked(promising, rows.assign(result=labels)), trend=[])
        assert f'"verdict {tone}"><b>No alarm' in page


@pytest.mark.parametrize("others", ["empty", "passed", "left out"])
@pytest.mark.parametrize("marks", [{True: "WAHR", False: "FALSCH"}, None])
def test_an_audit_shows_the_recall_and_the_escapes(result, scored, marks, others):
    rows = ROWS.assign(result=ROWS["result"].where(scored["review"] | scored["audit"]))
    if marks:
        rows = rows.join(scored[["review", "audit"]].map(marks.get))
    rows = {"empty": rows, "passed": rows.fillna({"result": "pass"}), "left out": rows.dropna()}
    performance = checked(result, rows[others]).performance
    recall, escapes = performance.estimates["recall"], performance.escapes.count
    assert performance.coverage == "audited"
    assert recall.low < (scored["prediction"] == "fail")[IS_BAD].mean() < recall.high < 0.9
    assert escapes.low < (IS_BAD & ~scored["review"]).sum() < escapes.high < 2 * escapes.low


def test_an_audit_that_finds_nothing_does_not_prove_a_high_recall(result, scored):
    audit = scored["audit"] & ~IS_BAD
    rows = ROWS.assign(result=ROWS["result"].where(scored["review"] | audit), audit=audit)
    recall = checked(result, rows.head(2000)).performance.estimates["recall"]
    assert recall.low < 0.8 < 0.95 < recall.value


def test_rows_that_all_go_to_review_as_unfamiliar_are_no_selection(result):
    check = checked(result, ROWS.head(2000).assign(line="D"))
    assert (check.performance.coverage, check.status) == ("even", "alarm")


def test_a_log_of_defects_alone_shows_the_recall(result, scored):
    recall = checked(result, ROWS.assign(result=ROWS["result"].where(IS_BAD))).figures["recall"]
    assert recall == pytest.approx((scored["prediction"] == "fail")[IS_BAD].mean())


def test_a_sample_that_ignores_the_flags_counts_as_it_is(result):
    rows = ROWS.assign(result=ROWS["result"].where(np.arange(len(ROWS)) % 10 == 0))
    assert checked(result, rows).performance.coverage == "even"


def test_the_audit_draws_a_share_of_the_others_whatever_is_scored_with_them(result, scored):
    assert not (scored["audit"] & scored["review"]).any()
    assert scored["audit"][~scored["review"]].mean() == pytest.approx(0.05, abs=0.005)
    some = INPUTS.sample(2000, random_state=0)
    assert in_use(result).predict(some, audit=0.05)["audit"].equals(scored["audit"][some.index])
    with pytest.raises(assay.AssayError, match="between 0 and 1"):
        in_use(result).predict(some, audit=2)


def test_parts_with_equal_values_need_an_id_or_a_batch_for_an_audit():
    rounded = inspections(3000, 0, "plain").round()[["sensor_0", "sensor_1", "result"]]
    model, rows = fitted(rounded).model, rounded.drop(columns="result")
    assert model.predict(rows, audit=0.05)["audit"].mean() == pytest.approx(0.04, abs=0.015)
    with pytest.raises(assay.AssayError, match="--id"):
        model.predict(rows.head(1), audit=0.05)
