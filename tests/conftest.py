import gc
import os
import shutil

import pytest
from hypothesis import settings

import assay
from assay.tracking import embedded
from tests.helpers import FAST, inspections, new_workspace

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    """The libraries' objects live to the end, so the garbage collector need not search them."""
    gc.freeze()
    gc.set_threshold(100_000, 50, 100)


def pytest_configure():
    """Test processes already fill the cores, and the libraries' idle threads would spin on them."""
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    embedded.make_ready(folder)
    return folder


@pytest.fixture
def workspace(tmp_path, empty_store):
    return new_workspace(tmp_path / "workspace", empty_store)


@pytest.fixture(scope="session")
def trained(tmp_path_factory, empty_store):
    """A workspace with one champion. Tests that change it take `copy` instead."""
    folder = tmp_path_factory.mktemp("trained")
    inspections().to_csv(folder / "parts.csv", index=False)
    path = new_workspace(folder / "workspace", empty_store)
    params = FAST | {"tuning.trials": 4}
    assert assay.train(folder / "parts.csv", "result", params=params, workspace=path).promoted
    return path


@pytest.fixture
def copy(trained, tmp_path):
    return shutil.copytree(trained, tmp_path / "Prüfung 2 (copie é)")
