"""The pipeline in docs/extending.md, made as that page says."""

import json
import re
import shutil
from urllib.request import urlopen

import pandas as pd
import pytest

from benchmarks.processes import ASSAY, background, free_port
from tests.helpers import KEDRO, ROOT, command, output, run_assay

pytestmark = pytest.mark.slow

PAGE = (ROOT / "docs" / "extending.md").read_text(encoding="utf-8")
# Each block that follows a line which ends with its file's path.
FILES = dict(re.findall(r"`([\w/]+\.\w+)`:\n\n```\w+\n(.*?)```", PAGE, re.DOTALL))


@pytest.fixture(scope="module")
def extended(trained, tmp_path_factory):
    workspace = shutil.copytree(trained, tmp_path_factory.mktemp("team") / "workspace")
    command(*KEDRO, "pipeline", "create", "spc", cwd=workspace)
    for path, text in FILES.items():
        if "spc" in path:
            (workspace / path).write_text(text, encoding="utf-8")
    return workspace


@pytest.fixture
def plant(extended, tmp_path):
    return shutil.copytree(extended, tmp_path / "workspace")


def test_it_runs_alone_and_with_a_training(plant):
    command(*KEDRO, "run", "--pipelines=spc", cwd=plant)
    usual = pd.read_csv(output(plant, "control_limits.csv"), index_col="column")
    values = pd.read_csv(output(plant, "holdout_input.csv"))["sensor_0"]
    assert usual.loc["sensor_0", "upper"] == pytest.approx(values.mean() + 3 * values.std())
    printed = command(
        *KEDRO, "run", "--pipelines=__default__,spc", "--params=spc.sigmas=2", cwd=plant
    )
    assert "is the champion" in printed
    narrow = pd.read_csv(output(plant, "control_limits.csv"), index_col="column")
    assert (narrow["upper"] < usual["upper"]).all()


def test_kedro_viz_shows_it(extended):
    port = free_port()
    with (
        background(*ASSAY, "viz", "--workspace", extended, "--port", port, port=port),
        urlopen(f"http://127.0.0.1:{port}/api/pipelines/spc") as response,
    ):
        names = {node["name"] for node in json.load(response)["nodes"]}
    assert {"holdout_input", "control_limits"} <= names


def test_its_parameters_may_stand_in_any_file_and_misspellings_are_still_refused(plant):
    (plant / "conf" / "base" / "parameters_spc.yml").write_text("")
    pipeline = plant / "assay" / "pipelines" / "spc" / "pipeline.py"
    pipeline.write_text(pipeline.read_text().replace("params:spc.sigmas", "params:width"))
    local = plant / "conf" / "local" / "parameters.yml"
    local.write_text("width: 3")
    command(*KEDRO, "run", "--pipelines=spc", cwd=plant)
    local.write_text("width: 3\nmodeling: {effort: quick}")
    assert 'Did you mean "modelling"' in run_assay("runs", "--workspace", plant, status=2)


def test_a_fault_in_its_code_does_not_stop_predictions(plant, tmp_path):
    (plant / "assay" / "pipelines" / "spc" / "nodes.py").write_text("import nothing_like_this")
    rows = output(plant, "holdout_input.csv")
    assert "Scored" in run_assay("predict", rows, "--out", tmp_path / "out.csv", cwd=plant)
    printed = command(*KEDRO, "run", "--pipelines=spc", cwd=plant, status=1, traceback=True)
    assert "nothing_like_this" in printed


def test_it_cannot_hide_one_of_assays(workspace):
    command(*KEDRO, "pipeline", "create", "reporting", cwd=workspace)
    assert "of its own. Rename" in command(*KEDRO, "run", cwd=workspace, status=2)
