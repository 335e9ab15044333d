import assay
from assay.project.store_access import open_registry
from tests.helpers import inspections


def test_each_check_is_kept_and_the_page_shows_the_trend(copy, tmp_path):
    for month, name in enumerate(["january.csv", "february.csv"], 1):
        inspections(300, month).to_csv(tmp_path / name, index=False)
        found = assay.monitor(tmp_path / name, workspace=copy)
    page = (copy / "monitoring" / "monitor.html").read_text()
    assert (found["model_name"], found["model_version"]) == ("result", 1)
    assert all(words in page for words in ("version 1", found["checked"][:10], "january.csv"))

    client = open_registry(copy, None, None).store.client
    experiment = client.get_experiment_by_name("result: monitoring")
    kept = client.search_runs([experiment.experiment_id])
    assert len(kept) == 2
    for run in kept:
        files = {file.path for file in client.list_artifacts(run.info.run_id)}
        assert (files, "recall" in run.data.metrics) == ({"monitor.html", "monitor.json"}, True)
    assert len(assay.runs(workspace=copy)) == 1
