"""Importance, interactions and rules find what was built into a table."""

import numpy as np
import pandas as pd

from assay.statistics.importance import HeldOut, screen
from assay.statistics.responses import interaction_strengths
from assay.tasks import Regression
from tests.helpers import fitted


def machines(rows=4000):
    random = np.random.default_rng(0)
    columns = {"torque": (40, 10), "wear": (110, 60), "air": (300, 2), "speed": (1500, 150)}
    table = pd.DataFrame(
        {name: np.abs(random.normal(*usual, rows)) for name, usual in columns.items()}
    )
    return table.assign(
        coolant=table["air"] + random.normal(10, 1, rows),
        kind=random.choice(["L", "M", "H"], rows),
    ).round(1)


def with_result(table, fails):
    slips = np.random.default_rng(1).random(len(table)) < 0.01
    return table.assign(result=np.where(fails ^ slips, "fail", "pass"))


def test_rules_recover_the_causes_and_are_counted_on_the_test_rows():
    def overstrained(rows):
        return rows["torque"] * rows["wear"] > 9000

    def overheated(rows):
        return (rows["coolant"] - rows["air"] < 9) & (rows["kind"] == "L")

    table = machines()
    result = fitted(with_result(table, overstrained(table) | overheated(table)))
    rules, test = result.holdout.rules, result.archive.test.table.rows
    assert len(rules) == 2
    assert rules["borne_out"].all()
    for words, cause in [("wear × torque over", overstrained), ("coolant − air up to", overheated)]:
        (rule,) = rules[rules["rule"].str.contains(words)].itertuples()
        assert abs(rule.rows - cause(test).sum()) <= 0.15 * rule.rows
        assert rule.low < 0.99 <= rule.high + 0.03
    assert {"torque", "wear"} in [set(each.columns) for each in result.training.explanation.maps]


def test_noise_gives_no_rule():
    table = machines(1500)
    fails = np.random.default_rng(2).random(1500) < 0.1
    assert fitted(with_result(table, fails)).holdout.rules.empty


def test_screening_keeps_a_column_that_matters_only_with_another():
    x = np.random.default_rng(0).normal(size=(70, 900))

    def score(x):
        return (x[:, 700] * x[:, 701] + 0.3 * x[:, :40].sum(axis=1))[:, None]

    kept = screen(Regression([]), [HeldOut(score, x, score(x)[:, 0])], [[i] for i in range(900)])
    assert {700, 701} <= set(kept)


def test_a_column_that_tells_one_class_of_many_is_found_and_twins_are_grouped():
    random = np.random.default_rng(0)
    fault = random.integers(12, size=1500)
    table = pd.DataFrame(random.normal(size=(1500, 40))).add_prefix("tag_")
    table.iloc[:, :30] += 0.25 * random.normal(size=(12, 30))[fault]
    table["tag_39"] += 5 * (fault == 11)
    table["echo"] = table["tag_39"] + random.normal(0, 0.2, 1500)
    params = {"modelling.candidates": {"linear": {}}}
    result = fitted(table.assign(result=[f"fault {n}" for n in fault]), params=params)
    importance = result.training.explanation.importance
    strongest = importance.loc[importance["group_loss_increase"].idxmax()]
    assert set(strongest["group"].split(" + ")) == {"tag_39", "echo"}
    assert strongest["group_loss_increase"] > strongest["loss_increase"]


def test_a_sum_has_no_interaction_and_a_product_has_its_share_of_the_variance():
    x = np.random.default_rng(0).normal(size=(20_000, 3))
    strengths = interaction_strengths(
        lambda x: (x[:, 0] * x[:, 1] + x[:, 2])[:, None], x, [0, 1, 2]
    )
    np.testing.assert_allclose(list(strengths.values()), [0.5, 0, 0], atol=0.03)
