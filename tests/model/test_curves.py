import numpy as np
import pandas as pd
import pytest

from assay.errors import AssayError
from assay.tables.example import TARGET
from assay.tables.example_cell import weld_cell
from benchmarks.in_memory import settings
from tests.helpers import fitted

QUICK = {
    "modelling.candidates": {
        "pls": {"inputs": "trace"},
        "kernel_ridge": {"most_columns": 100},
    }
}


def cell(rows, seed):
    given = settings({"data_generation.rows": rows, "data_generation.failure_rate": 0.15})
    welds, lab, currents = weld_cell(given.data_generation, seed)
    return welds[["weld_id", "voltage", "material"]], lab, currents


def trained(welds, lab, currents, **options):
    return fitted(welds, join=[lab], curves=currents, target=TARGET, params=QUICK, **options)


@pytest.fixture(scope="module")
def result():
    return trained(*cell(500, 0))


@pytest.fixture(scope="module")
def new():
    welds, _, currents = cell(20, 1)
    return welds, currents


def test_the_stretches_that_hold_the_faults_are_found(result):
    assert result.verdict.passed
    assert result.training.explanation.importance["column"][0] == "curve of current"
    stretches = result.training.profiles.stretches
    for place in (0.44, 0.95):
        assert ((stretches["start"] < place + 0.05) & (stretches["end"] > place - 0.05)).any()


def test_a_part_scores_the_same_alone_in_a_batch_and_in_long_form(result, new):
    welds, currents = new
    batch = result.model.predict(welds, curves=currents.sample(frac=1, random_state=0))
    for row in (0, 7):
        own = currents[currents["weld_id"] == welds["weld_id"][row]]
        alone = result.model.predict(welds[row : row + 1], curves=own)
        pd.testing.assert_frame_equal(alone, batch[row : row + 1], rtol=1e-9)
    pd.testing.assert_frame_equal(result.model.predict(welds.merge(currents)), batch, rtol=1e-9)
    with pytest.raises(AssayError, match="Give them with --curves"):
        result.model.predict(welds)


def test_an_odd_or_missing_curve_is_unfamiliar(result, new):
    welds, currents = new
    part, at = currents["weld_id"].str[-2:].astype(int), currents["time_ms"]
    current = currents["current"].mask(part == 1, 180).mask((part == 2) & (at == 600), 400)
    odd = currents.assign(current=current)[(part != 4) & ((part != 3) | (at < 900))]
    with pytest.warns(UserWarning, match="1 row with no curve"):
        scored = result.model.predict(welds, curves=odd, explain=True)
    assert scored["unfamiliar"][:4].all() and scored["unfamiliar"][4:].mean() < 0.3
    assert "unfamiliar: it has no curve" in scored["reasons"][3]


def test_a_champion_with_other_curve_features_is_compared_on_the_same_parts(result):
    welds, lab, currents = cell(300, 2)
    shorter = trained(welds, lab, currents[currents["time_ms"] % 40 == 0], champion=result)
    assert shorter.model.schema.detail_names != result.model.schema.detail_names
    assert shorter.holdout.comparison.rows == len(shorter.holdout.scores)


def test_shuffled_labels_are_not_promoted():
    welds, lab, currents = cell(300, 3)
    shuffled = lab.assign(**{TARGET: np.random.default_rng(0).permutation(lab[TARGET])})
    assert not trained(welds, shuffled, currents).verdict.passed


def test_a_curve_that_gives_the_fault_away_is_one_question():
    welds, lab, currents = cell(200, 4)
    fails = currents["weld_id"].isin(lab["weld_id"][lab[TARGET] == "fail"])
    currents = currents.assign(flag=currents["current"] + 500 * fails)
    for keep, expected in [((), [["flag"]]), ("flag", [])]:
        findings = trained(welds, lab, currents, keep=keep).verdict.findings
        assert [each.columns for each in findings if each.severity == "blocking"] == expected


def test_lots_that_show_only_in_the_shape_of_their_curves_stay_whole():
    random = np.random.default_rng(0)
    lot, waves = (
        random.integers(0, 30, 300),
        np.sin(np.outer(np.arange(1, 7), np.linspace(0, 3, 40))),
    )
    readings = random.normal(size=(30, 6))[lot] @ waves + random.normal(0, 0.1, (300, 40))
    parts = pd.DataFrame({"part": np.arange(300), "result": random.normal(size=30)[lot]})
    curves = pd.DataFrame({"part": np.arange(300).repeat(40), "force": readings.ravel()})
    result = fitted(parts, curves=curves, params=QUICK)
    assert not set(lot[result.archive.test.table.rows.index]) & set(
        lot[result.archive.held.rows.table.rows.index]
    )
