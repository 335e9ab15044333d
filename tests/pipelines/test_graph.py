"""The lineage tells the truth."""

import json
from pathlib import Path

import pytest

import assay
from assay.pipeline_registry import register_pipelines
from assay.pipelines.registration.pipeline import ARTIFACTS
from assay.project.configuration import LayeredConfigLoader
from assay.project.store_access import open_registry
from tests.helpers import KEDRO, command, inspections, output


@pytest.mark.parametrize(
    ("name", "test_rows"), [("__default__", "test_rows"), ("threshold", "version_test_rows")]
)
def test_the_test_rows_reach_the_verdict_but_neither_the_model_nor_its_threshold(name, test_rows):
    reached = register_pipelines()[name].from_inputs(test_rows).all_outputs()
    assert {"verdict", "promotion", "registered_model"} <= reached
    assert not {"candidates", "predictor", "model", "threshold_table"} & reached


def test_the_version_keeps_the_files_that_registration_takes(trained):
    registry = open_registry(trained, None, None)
    listed = registry.store.client.list_artifacts(registry.find("champion").run_id)
    catalog = LayeredConfigLoader(trained / "conf")["catalog"]
    inputs = {Path(catalog[name]["filepath"]).name for name in ARTIFACTS}
    assert {file.path for file in listed} == inputs | {"model", "run_meta.json"}


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"evaluation.threshold": "recall:95"}, "no threshold policy"),
        ({"evaluation.requirements.rmse.max": 1}, 'a binary model has no "rmse"'),
        ({"modelling.metric": "r2"}, "no metric of a binary task"),
        ({"modelling.extra_candidates.linear.alfa": 1}, 'Did you mean "alpha"'),
        ({"tuning.spaces.knn.neighbors": [1]}, 'Did you mean "neighbours"'),
    ],
)
def test_bad_settings_are_refused_before_any_fit(workspace, params, message):
    with pytest.raises(assay.AssayError, match=message):
        assay.train(inspections(), "result", params=params, workspace=workspace)
    assert not (workspace / "data" / "06_models" / "cache").exists()


@pytest.mark.slow
def test_a_later_stage_reports_what_the_time_limit_cut_in_an_earlier_one(copy):
    limit = "--params=compute.time_limit=0.01"
    command(*KEDRO, "run", limit, "--pipelines=modelling,tuning", cwd=copy)
    command(
        *KEDRO, "run", limit, "--pipelines=ensembles,evaluation,reporting,registration", cwd=copy
    )
    assert "4 tuning trials" in json.loads(output(copy, "run_meta.json").read_text())["cut"]
    assert "The time limit cut" in output(copy, "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("runner", ["ThreadRunner", "ParallelRunner"])
def test_concurrent_runners_are_refused(workspace, runner):
    refusal = command(*KEDRO, "run", "--runner", runner, cwd=workspace, status=2)
    assert f"takes no {runner}: leave out --runner" in refusal
