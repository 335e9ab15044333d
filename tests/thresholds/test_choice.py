from dataclasses import replace

import numpy as np
import pytest

from assay.errors import AssayError
from assay.thresholds.choice import choose_operating_point
from assay.thresholds.policy import Policy
from assay.thresholds.table import ValidationScores


def validation(rows=4000):
    random = np.random.default_rng(0)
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
