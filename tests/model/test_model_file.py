import json
import zipfile

import numpy as np
import pandas as pd
import pytest

from assay.errors import AssayError
from assay.model.model_file import load_model
from assay.storage.migrations import FORMAT_VERSION
from tests.helpers import ROOT

FIXTURES = ROOT / "tests" / "fixtures"
MODEL = FIXTURES / "format_1.assay"


def test_a_stored_model_of_format_1_still_gives_its_scores():
    expected = pd.read_csv(FIXTURES / "format_1.csv")
    np.testing.assert_allclose(
        load_model(MODEL).predict(expected)["score"], expected["score"], atol=1e-6
    )


def altered(path, change):
    with zipfile.ZipFile(MODEL) as old, zipfile.ZipFile(path, "w") as new:
        for name in old.namelist():
            new.writestr(
                name, change(old.read(name).decode()) if name == "tree.json" else old.read(name)
            )
    return path


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            lambda tree: json.dumps(json.loads(tree) | {"format": FORMAT_VERSION + 1}),
            "Install a newer Assay",
        ),
        (lambda tree: tree.replace('"Predictor"', '"os.system"'), "damaged or is not Assay's"),
        (
            lambda tree: tree.replace('"from_logits": true', '"from_logits": false'),
            "no longer gives|damaged",
        ),
        (
            lambda tree: tree.replace('"matern"', '"laplace"').replace(
                '["numpy", "', '["numpy", "0.'
            ),
            "pip install numpy==0",
        ),
    ],
)
def test_a_newer_foreign_or_moved_model_is_refused(tmp_path, change, message):
    with pytest.raises(AssayError, match=message):
        load_model(altered(tmp_path / "model.assay", change))


def test_a_file_that_is_cut_short_is_refused(tmp_path):
    (tmp_path / "model.assay").write_bytes(MODEL.read_bytes()[:5000])
    with pytest.raises(AssayError, match="damaged"):
        load_model(tmp_path / "model.assay")
