import os
import sys

import pandas as pd
import pytest

from tests.helpers import FAST_FLAG, ROOT, command, inspections


@pytest.mark.slow
def test_the_wheel_trains_and_predicts_in_an_empty_folder(tmp_path):
    site, folder = tmp_path / ".hidden" / "site", tmp_path / "empty"
    command(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    command(
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--target",
        site,
        *tmp_path.glob("*.whl"),
    )
    folder.mkdir()
    inspections().to_csv(folder / "parts.csv", index=False)
    inspections(9, 1).drop(columns="result").to_csv(folder / "new.csv", index=False)
    there = {"cwd": folder, "env": os.environ | {"PYTHONPATH": str(site)}}
    assert str(site) in command(
        sys.executable, "-c", "import assay.project.workspace as w; print(w.PACKAGED_CONF)", **there
    )
    printed = command(
        site / "bin" / "assay", "train", "parts.csv", "--target", "result", FAST_FLAG, **there
    )
    assert '1 of "result" is the champion' in printed
    assert "Warning" not in printed and "INFO" not in printed
    command(site / "bin" / "assay", "predict", "new.csv", "--out", "scored.csv", **there)
    assert len(pd.read_csv(folder / "scored.csv")) == 9
