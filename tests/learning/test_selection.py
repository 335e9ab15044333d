import json
import time

import pytest

from assay.errors import AssayError
from assay.learning.fitter import Fitter
from assay.learning.planning.portfolio import plan
from assay.learning.specs import CandidateSpec
from assay.learning.training_data import TrainingData
from benchmarks.in_memory import train
from tests.helpers import FAST, inspections, split_frame

TREES = FAST | {"modelling.candidates": {"decision_tree": {}}}


def summary(params, **flags):
    return train(inspections(), params=params, target="result", **flags).training


@pytest.mark.parametrize("sampler", ["tpe", "random"])
def test_search_prunes_and_the_untuned_candidate_stays(sampler):
    found = summary(TREES | {"tuning.trials": 12, "tuning.sampler": sampler})
    board = found.selection.leaderboard.set_index("candidate")["fold_mean"]
    assert set(found.trials["state"]) == {"complete", "pruned"}
    assert board.filter(like="trial").min() < board["decision_tree"]


def test_grid_search_tries_every_point_once():
    space = {"max_depth": [2, 3], "min_samples_leaf": {"low": 10, "high": 30, "step": 10}}
    trials = summary(
        TREES
        | {"tuning.trials": None, "tuning.sampler": "grid", "tuning.spaces.decision_tree": space}
    ).trials
    tried = sorted(
        (each["max_depth"], each["min_samples_leaf"])
        for each in map(json.loads, trials["settings"])
    )
    assert tried == [(depth, leaf) for depth in (2, 3) for leaf in (10, 20, 30)]


def test_a_failed_candidate_is_shown_with_its_reason():
    board = summary(
        FAST | {"modelling.extra_candidates": {"svm": {"kernel": "cubic"}}}
    ).selection.leaderboard
    assert "rbf kernel only" in board.set_index("candidate").loc["svm", "status"]
    assert {"baseline", "blend", "stack"} <= set(board["candidate"])


def test_the_choice_follows_the_metric_a_name_or_simplicity():
    best = summary(FAST, metric="average_precision").selection
    assert best.name == best.leaderboard.set_index("candidate")["fold_mean"].idxmax()
    assert summary(FAST | {"ensembles.choose": "lightgbm"}).selection.name == "lightgbm"
    twins = {"modelling.candidates": {"linear": {}, "other": {"family": "linear", "alpha": 2}}}
    assert summary(FAST | twins | {"ensembles.choose": "simplest"}).selection.name in (
        "linear",
        "other",
    )
    with pytest.raises(AssayError, match='Did you mean "linear"'):
        summary(FAST | {"ensembles.choose": "liner"})


def test_more_effort_plans_more_and_a_passed_deadline_still_gives_one_model():
    data = TrainingData.of(split_frame(inspections())[1])
    sizes = [len(plan(data.shape, effort, None)) for effort in ("quick", "standard", "thorough")]
    assert sizes[0] < sizes[1] < sizes[2]
    fitter = Fitter(deadline=time.time())
    (first, second), log = fitter.candidates(
        data, [CandidateSpec("a", "linear"), CandidateSpec("b", "mlp")], 0, required=1
    )
    assert (first.failure, second.was_cut, log.cuts) == (None, True, ["b"])
