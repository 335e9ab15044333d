from dataclasses import replace

import numpy as np
import pytest

from assay.errors import AssayError
from assay.thresholds.choice import choose_operating_point
from assay.thresholds.policy import Policy
from assay.thresholds.table import ValidationScores


def validation(rows=4000, seed=0):
    random = np.random.default_rng(seed)
    score = random.beta(0.3, 2, rows)
    return ValidationScores(
        (random.random(rows) < score) * 1.0, score, random.random(rows) < 0.01, np.arange(rows)
    )


def choose(policy, rows=None, defect_rate=None):
    point, table = choose_operating_point(
        rows or validation(), Policy.parse(policy), 0.9, defect_rate
    )
    return point, table[table["chosen"]].iloc[0]


def test_the_cost_policy_finds_the_lowest_cost_of_any_threshold():
    rows = validation()
    costs = [np.mean(np.where(rows.score >= cut, 1 - rows.y, 9 * rows.y)) for cut in rows.score]
    assert choose("cost:9,1")[1]["cost"] == pytest.approx(min(costs))


def test_capacity_counts_unfamiliar_rows_too():
    rows, (point, _) = validation(), choose("capacity:0.05")
    assert 0.045 < np.mean((rows.score >= point.threshold) | rows.unfamiliar) <= 0.05


def test_a_lower_defect_rate_equals_more_good_parts():
    rows = validation()
    indices = np.concatenate([np.arange(4000), *[np.flatnonzero(rows.y == 0)] * 3])
    more = ValidationScores(
        rows.y[indices], rows.score[indices], rows.unfamiliar[indices], np.arange(len(indices))
    )
    figures = ["precision", "share_flagged", "review_share"]
    corrected = choose("0.3", defect_rate=more.y.mean())[1][figures]
    assert corrected.tolist() == pytest.approx(choose("0.3", more)[1][figures].tolist())


def test_too_few_defects_make_no_promise_and_say_how_many_it_takes():
    assert "at least 59 defects" in choose("recall:0.95", validation(150))[0].shortfall


def test_defects_from_one_batch_promise_less():
    rows = validation()
    batched = replace(rows, units=np.argsort(np.argsort(rows.score)) // 20)
    assert choose("recall:0.8", batched)[1]["recall"] > choose("recall:0.8")[1]["recall"] > 0.8


@pytest.mark.parametrize("text", ["recall:95", "cost:5", "cost:0,1", "best", "1.5", "nan"])
def test_bad_policies_are_refused(text):
    with pytest.raises(AssayError, match="no threshold policy"):
        Policy.parse(text)


def test_an_escapes_promise_holds_as_often_as_its_confidence_says():
    fresh, held = validation(200_000), 0
    for seed in range(40):
        point, _ = choose("escapes:0.02", validation(1500, seed + 1))
        held += fresh.y[fresh.score < point.threshold].mean() <= 0.02
    assert held >= 36


def test_unfamiliar_defects_are_reviewed_and_so_do_not_escape():
    rows = validation()
    marked = replace(rows, unfamiliar=(rows.y == 1) & (np.arange(4000) % 2 == 0))
    assert choose("escapes:0.02", marked)[0].threshold > choose("escapes:0.02")[0].threshold


def test_too_few_rows_promise_no_escapes_and_say_how_many_it_takes():
    assert "at least 2,995 parts" in choose("escapes:0.001", validation(500))[0].shortfall


@pytest.mark.parametrize("goal", [0.12, 0.3])
def test_a_loose_promise_lets_no_likely_defect_skip(goal):
    assert choose(f"escapes:{goal}")[0].threshold < 0.51


def test_lots_without_a_defect_count_once_each():
    flawless = replace(validation(1200), y=np.zeros(1200), is_extrapolated=True)
    assert choose("escapes:0.01", flawless)[0].shortfall is None
    in_lots = replace(flawless, units=np.arange(1200) // 60)
    assert "one lot or period" in choose("escapes:0.01", in_lots)[0].shortfall
    assert "rests on 0 defects" in choose("escapes:0.01", flawless, 0.05)[0].shortfall
