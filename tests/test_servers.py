import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import assay
from benchmarks.processes import ASSAY, background, free_port
from tests.helpers import ask, inspections


def post(port, rows, form="records"):
    return ask(port, "/invocations", f'{{"dataframe_{form}": {rows.to_json(orient=form)}}}')


@pytest.fixture(scope="module", params=["assay", pytest.param("mlflow", marks=pytest.mark.slow)])
def port(request, trained, tmp_path_factory):
    port = free_port()
    words = [*ASSAY, "serve", "--workspace", trained]
    if request.param == "mlflow":
        folder = assay.export(tmp_path_factory.mktemp("export"), workspace=trained)
        words = [
            sys.executable,
            "-m",
            "mlflow",
            "models",
            "serve",
            "-m",
            folder,
            "--env-manager=local",
        ]
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    with background(*words, "--port", port, port=port, env=os.environ | {"PATH": path}):
        yield port


@pytest.fixture
def rows():
    rows = (
        inspections(6, 1)
        .drop(columns="result")
        .assign(serial=[f"00{n}" for n in range(6)], sensor_5=1)
    )
    rows.loc[0, "sensor_0"], rows.loc[1, "line"], rows.loc[2, "line"] = np.nan, "new", None
    return rows


def test_the_server_answers_as_predict_does(port, rows, trained):
    expected = assay.load(workspace=trained).predict(rows)
    assert expected[["model_name", "model_version"]].values.tolist() == [["result", 1]] * 6
    answers = [post(port, rows), post(port, rows, "split"), post(port, rows.head(1))]
    for status, answer in answers:
        assert status == 200, answer
        served = pd.DataFrame(answer["predictions"])
        pd.testing.assert_frame_equal(served, expected.head(len(served)))
    served = pd.DataFrame(
        ask(port, "/invocations", rows.to_csv(index=False), "text/csv")[1]["predictions"]
    )
    pd.testing.assert_frame_equal(served.drop(columns="serial"), expected.drop(columns="serial"))


def test_bad_input_gets_a_400_with_the_message_of_predict(port, rows):
    for bad, message in [
        (rows.drop(columns="sensor_1"), 'lacks the column "sensor_1"'),
        (rows.assign(sensor_1="hot"), "should hold numbers"),
        (rows.assign(result="pass"), "holds the target column"),
    ]:
        status, answer = post(port, bad)
        assert status == 400
        assert message in answer["message"]
    assert ask(port, "/invocations", "{not json")[0] == 400


@pytest.mark.slow
def test_the_server_draws_the_same_audit_as_a_file(trained, tmp_path):
    rows = inspections(200, 1).drop(columns="result")
    rows.to_csv(tmp_path / "new.csv", index=False)
    out = assay.predict(tmp_path / "new.csv", tmp_path / "out.csv", audit=0.2, workspace=trained)
    words = [*ASSAY, "serve", "--audit", "0.2", "--workspace", trained]
    with background(*words, "--port", port := free_port(), port=port):
        served = pd.DataFrame(post(port, rows)[1]["predictions"])
    assert served["audit"].any()
    assert served["audit"].equals(pd.read_csv(out)["audit"])


def test_kedro_viz_shows_layers_stages_previews_and_the_last_run(trained):
    with background(
        *ASSAY, "viz", "--workspace", trained, "--port", port := free_port(), port=port
    ):
        graph = ask(port, "/api/main")[1]
        assert (graph["layers"][0], graph["layers"][-1]) == ("raw data", "registry")
        assert {"ingestion", "tuning", "registration"} <= graph["modular_pipelines"].keys()
        for node in graph["nodes"]:
            if node["name"] in (
                "own_table",
                "typed_table",
                "leaderboard",
                "holdout_metrics",
                "leaderboard_plot",
            ):
                assert ask(port, f"/api/nodes/{node['id']}")[1]["preview"], node["name"]
        assert ask(port, "/api/run-status")[1]["pipeline"]["status"] == "success"


@pytest.mark.slow
def test_the_mlflow_pages_open_on_the_workspaces_store(trained):
    with background(*ASSAY, "ui", "--workspace", trained, "--port", port := free_port(), port=port):
        model = ask(port, "/api/2.0/mlflow/registered-models/get?name=result")[1][
            "registered_model"
        ]
        assert model["aliases"] == [{"alias": "champion", "version": "1"}]
