import os
import sys

import numpy as np
import pytest

import assay
from assay.learning.fitter import Fitter
from assay.learning.specs import CandidateSpec
from assay.learning.training_data import TrainingData
from assay.storage import archive
from benchmarks.processes import free_port
from tests.helpers import FAST, command, inspections, output, run_assay, split_frame

pytest.importorskip("torch")
pytestmark = pytest.mark.slow
SMALL = {"width": 24, "members": 4, "learning_rate": 0.01, "patience": 4}


@pytest.mark.parametrize("classes", [2, 3, 0])
def test_it_learns_repeatably_and_keeps_its_best_epoch(classes):
    data = TrainingData.of(
        split_frame(inspections(classes=classes), params={"splitting.folds": 2})[1]
    )
    specs = [CandidateSpec("baseline", "baseline"), *[CandidateSpec("torch", "torch", SMALL)] * 2]
    (baseline, first, second), _ = Fitter().candidates(data, specs, 0)
    y = data.y[data.validated]
    assert (
        data.task.losses(y, first.scores).mean() < 0.8 * data.task.losses(y, baseline.scores).mean()
    )
    np.testing.assert_array_equal(first.scores, second.scores)
    epochs, _, validation = np.transpose(first.fits[0].history)
    assert first.fits[0].rounds == epochs[validation.argmin()] == epochs[-1] - SMALL["patience"]


def test_two_ranks_train_a_candidate_that_the_next_run_takes(copy, trained):
    from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

    settings = ",".join(f"{key}={value}" for key, value in SMALL.items())
    launch = [
        sys.executable,
        "-m",
        "torch.distributed.run",
        "--nproc_per_node=2",
        "--master_addr=127.0.0.1",
        f"--master_port={free_port()}",
    ]
    printed = command(
        *launch,
        "-m",
        "assay.torchrun",
        "--workspace",
        copy,
        "--settings",
        settings,
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo"},
    )
    assert printed.count("2 rank(s) ended with the same weights") == 1
    params = FAST | {"modelling.extra_candidates": {"torch": SMALL}, "ensembles.choose": "torchrun"}
    result = assay.train(trained.parent / "parts.csv", "result", params=params, workspace=copy)
    losses = result.leaderboard.set_index("candidate")["fold_mean"]
    assert losses["torchrun"] == pytest.approx(losses["torch"], rel=0.1)
    history = archive.load(output(copy, "candidates.assay"))[-1].fits[0].history
    events = EventAccumulator(str(output(copy, "tensorboard") / "torchrun" / "fold_0")).Reload()
    assert [event.value for event in events.Scalars("loss/validation")] == pytest.approx(
        [row[2] for row in history]
    )


def test_the_doctor_sees_the_extra_and_the_store(trained):
    printed = run_assay("doctor", "--workspace", trained)
    assert "torch yes" in printed and "is reachable, with 1 model" in printed
