"""What a release stored opens in every later one. fixtures/make_release.py packs a release."""

import json
import re
import shutil
import tarfile
import zipfile

import numpy as np
import pandas as pd
import pytest

import assay
from assay.learning.families import FAMILIES
from assay.learning.training_data import TrainingData
from assay.pipelines import stages
from assay.project.workspace import Workspace
from assay.storage import archive, stored
from assay.storage.types import TYPE_OF_KEY
from tests.helpers import FAST, KEDRO, ROOT, command, output

TASKS = ["binary", "multiclass", "regression"]
NEWER_FAMILIES = {"kernel_ridge", "pls"}
# Types that no release has stored yet.
UNRELEASED = {"FitLog", "TrainingSummary", "TuningResult", "VersionSettings"} | {
    *("Bounds", "Exceedance", "ErrorDistribution", "LimitModel", "LimitRisk", "Tail"),
    *("Cause", "Condition", "Outcome", "ResponseMap", "Term"),
    *("Conformal", "RelativeSpread"),
    "Challenge",
    "CurveFeatures",
    "CurveProfiles",
    "CurveSet",
    "Estimate",
    "HistoryFeatures",
    "HistoryTerm",
    "Join",
    "JoinTimes",
    "LevelSet",
    "LongForm",
    "Refit",
    "Rival",
    "RowContext",
    "Segments",
    "TrackRecord",
    "Trial",
}


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("format_1")
    with tarfile.open(ROOT / "tests" / "fixtures" / "format_1.tar.xz") as packed:
        packed.extractall(folder, filter="data")
    return folder


@pytest.fixture
def plant(release, task, tmp_path):
    return shutil.copytree(release / task, tmp_path / task)


def assert_as_released(predictions, plant):
    expected = pd.read_csv(plant / "expected.csv")
    assert list(predictions) == [*expected, "model_name", "model_version"]
    pd.testing.assert_frame_equal(predictions[list(expected)], expected, rtol=1e-6)


def scored(plant, **options):
    out = plant / "scored.csv"
    return pd.read_csv(assay.predict(plant / "new.csv", out, explain=True, **options))


def test_every_stored_file_opens_and_together_they_hold_every_type(release):
    # Importing a type is what registers it.
    stages.training()

    keys = set()
    for path in release.rglob("*.assay"):
        archive.load(path)
        with zipfile.ZipFile(path) as file:
            keys.update(re.findall(r'"type": "(\w+)"', file.read("tree.json").decode()))
    assert keys == TYPE_OF_KEY.keys() - UNRELEASED


def test_every_family_gives_the_scores_that_it_stored(release):
    workspace = release / "binary" / "workspace"
    data = TrainingData.of(archive.load(output(workspace, "train_rows.assay")))
    candidates = archive.load(output(workspace, "candidates.assay"))
    assert {
        candidate.spec.family_name for candidate in candidates
    } == FAMILIES.keys() - NEWER_FAMILIES
    for candidate in candidates:
        for fit in candidate.fits:
            np.testing.assert_allclose(fit.model(data.x[fit.sample]), fit.sample_scores, atol=1e-6)


@pytest.mark.parametrize("task", TASKS)
def test_a_workspace_predicts_monitors_and_exports_as_it_did(plant):
    workspace = plant / "workspace"
    assert_as_released(scored(plant, workspace=workspace), plant)

    before = json.loads((workspace / "monitoring" / "monitor.json").read_text())
    now = assay.monitor(plant / "labelled.csv", workspace=workspace)
    assert now["alarms"] == before["alarms"]
    metrics = before["performance"]["metrics"]
    assert {name: now["performance"]["metrics"][name] for name in metrics} == pytest.approx(metrics)
    drift = pd.DataFrame(before["drift"])
    pd.testing.assert_frame_equal(pd.DataFrame(now["drift"])[list(drift)], drift)

    header_row = assay.load(workspace=workspace).reading.header_row
    for folder in (plant / "export", assay.export(plant / "again", workspace=workspace)):
        # An export of format 1 holds no reading settings.
        params = {"reading.header_row": header_row}
        assert_as_released(scored(plant, model=folder, params=params, workspace=plant), plant)


@pytest.mark.slow
@pytest.mark.parametrize("task", TASKS)
def test_a_workspace_takes_kedro_run_and_a_new_training(plant):
    workspace, table = plant / "workspace", plant / "parts.csv"
    versions = len(assay.runs(workspace=workspace))
    before = pd.read_csv(output(workspace, "split.csv"))
    # The saved flags name the table where it stood then. PyTorch is an extra.
    flags = Workspace(workspace).saved_flags()
    flags["table"]["path"] = str(table)
    flags["modelling"]["candidates"].pop("torch", None)
    Workspace(workspace).save_flags(flags)
    command(*KEDRO, "run", cwd=workspace)
    pd.testing.assert_frame_equal(pd.read_csv(output(workspace, "split.csv")), before)

    params = FAST | {"reading": flags.get("reading", {})}
    result = assay.train(plant / "labelled.csv", "result", params=params, workspace=workspace)
    assert int(result.version) == versions + 2
    assert (
        "test rows that are new to the champion" in output(workspace, "eval_summary.md").read_text()
    )


@pytest.mark.parametrize("task", ["binary"])
def test_a_new_threshold_starts_from_the_released_champions_settings(plant):
    """The latest training there was rejected, and had no requirement."""
    workspace = plant / "workspace"
    assert not assay.threshold(0.99, workspace=workspace).promoted
    assert "The recall must be at least 0.5" in output(workspace, "eval_summary.md").read_text()
    result = assay.threshold("cost:5,1", workspace=workspace)
    assert (result.promoted, result.version) == (True, "5")
    assert_as_released(scored(plant, workspace=workspace), plant)
    own_file = output(workspace, "holdout_input.csv")
    assert len(result.model.predict(own_file)) == result.metrics["rows"]


@pytest.mark.parametrize("task", ["binary"])
def test_a_version_without_its_last_file_still_has_its_settings(plant):
    for path in (plant / "workspace" / "mlflow").rglob("run_meta.json"):
        path.unlink()
    assert_as_released(scored(plant, workspace=plant / "workspace"), plant)


@pytest.mark.parametrize("task", ["regression"])
def test_a_released_regression_gives_a_window(plant):
    workspace = plant / "workspace"
    adjust = [each.name for each in assay.load(workspace=workspace).drivers][:2]
    found = assay.window(adjust, aim="min", workspace=workspace)
    assert found["expected"] < found["current"]


@pytest.mark.parametrize("task", TASKS[1:])
def test_a_threshold_is_refused_for_other_tasks(plant, task):
    with pytest.raises(assay.AssayError, match=f"A {task} model has no threshold"):
        assay.threshold(0.5, workspace=plant / "workspace")


def test_a_key_belongs_to_one_type():
    with pytest.raises(ValueError, match='"Model" already belongs'):
        stored("Model")(type("Other", (), {}))
