import json
import shutil

import pandas as pd
import pytest
import yaml

from assay.pipeline_registry import register_pipelines
from tests.helpers import KEDRO, ROOT, command, inspections, output


def kedro(workspace, *words, status=0):
    return command(*KEDRO, "run", *words, cwd=workspace, status=status)


@pytest.mark.slow
def test_the_textbook_example_is_reproduced_by_configuration_alone(workspace):
    shutil.copytree(ROOT / "conf" / "textbook", workspace / "conf" / "textbook")
    kedro(workspace, "--env", "textbook")
    table = pd.read_csv(output(workspace, "weld_inspections.csv"))
    assert table.loc[0, "voltage"] == pytest.approx(24.106358)
    parts = pd.read_csv(output(workspace, "split.csv")).assign(
        fails=table["inspection_result"] == "fail"
    )
    counts = parts.fillna({"fold": -1}).groupby(["part", "fold"])["fails"].agg(["size", "sum"])
    assert counts.to_numpy().tolist() == [[150, 9], [700, 43], [150, 10]]
    board = pd.read_csv(output(workspace, "leaderboard.csv"), index_col="candidate")
    expected = {
        "logistic_regression": 0.842,
        "random_forest": 0.824,
        "hist_gradient_boosting": 0.824,
        "baseline": 0,
    }
    assert board["fold_mean"].round(3).to_dict() == expected
    assert board["chosen"].idxmax() == "logistic_regression"
    metrics = json.loads(output(workspace, "holdout_metrics.json").read_text())
    assert [metrics[name] for name in ("threshold", "tn", "fp", "fn", "tp")] == [
        0.25,
        128,
        13,
        2,
        7,
    ]


@pytest.mark.slow
def test_stages_run_alone_and_refuse_stale_inputs(copy, trained):
    before = output(copy, "holdout_predictions.csv").read_bytes()
    shutil.rmtree(copy / "data" / "06_models" / "cache")
    kedro(copy, "--pipelines", "reporting")
    assert not (copy / "data" / "06_models" / "cache").exists()
    assert "None was registered" in kedro(copy, "--pipelines", "ensembles,evaluation")
    assert output(copy, "holdout_predictions.csv").read_bytes() == before
    refusal = kedro(copy, "--pipelines", "tuning", "--params", "splitting.folds=4", status=2)
    assert "--pipelines challenge,splitting,modelling,tuning" in refusal
    other = copy / "other.csv"
    other.write_text((trained.parent / "parts.csv").read_text().replace("pass", "fail", 1))
    assert "What ingestion saved" in kedro(
        copy, "--pipelines", "reporting", "--params", "table.path=other.csv", status=2
    )


@pytest.mark.slow
def test_kedro_run_monitors_and_retrains(copy):
    inspections(600, 1).to_csv(copy / "new.csv", index=False)
    said = kedro(copy, "--pipelines", "monitoring", "--params", "inference.table=new.csv")
    assert "no alarm" in said
    assert "Compared" in kedro(copy, "--params", "retrain=true,table.path=new.csv")


def test_a_misspelled_key_suggests_the_right_one(workspace):
    assert 'Did you mean "folds"?' in kedro(workspace, "--params", "splitting.fold=3", status=2)
    assert not (workspace / "data" / "01_raw").exists()


def test_every_catalog_entry_and_every_section_of_settings_is_used():
    used = set().union(*(pipeline.datasets() for pipeline in register_pipelines().values()))
    text = (ROOT / "conf" / "base" / "catalog.yml").read_text()
    assert {name for name in yaml.safe_load(text) if name[0].isalpha()} <= used
    for file in (ROOT / "conf" / "base").glob("parameters*.yml"):
        # These two say how the others are put together.
        for section in yaml.safe_load(file.read_text()).keys() - {"use_saved_flags", "retrain"}:
            assert f"params:{section}" in used or f"setting:{section}" in text
