import os
import shutil
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest
import sqlalchemy

from assay.errors import AssayError
from assay.project.workspace import Workspace
from assay.tables.sources.source import Source
from benchmarks.in_memory import settings
from benchmarks.processes import background, free_port
from tests.helpers import FAST_FLAG, command, inspections, run_assay

s3fs = pytest.importorskip("s3fs")
pytest.importorskip("moto")
INITDB = shutil.which("initdb") or next(Path("/usr/lib/postgresql").glob("*/bin/initdb"), None)
pytestmark = [pytest.mark.slow, pytest.mark.skipif(not INITDB, reason="needs PostgreSQL")]


@pytest.fixture
def database():
    # PostgreSQL refuses to run as root.
    user, port = "postgres" if os.geteuid() == 0 else None, free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        command(
            INITDB, "-D", folder, "-U", "assay", "--auth=trust", "--no-sync", user=user, cwd=folder
        )
        server = Path(INITDB).with_name("postgres")
        with background(
            server,
            "-D",
            folder,
            "-h",
            "127.0.0.1",
            "-p",
            port,
            "-k",
            folder,
            "-F",
            port=port,
            user=user,
            cwd=folder,
        ):
            yield f"postgresql+psycopg2://assay@127.0.0.1:{port}/postgres"


@pytest.fixture
def team(database, tmp_path):
    words = [
        sys.executable,
        "-m",
        "mlflow",
        "server",
        "--backend-store-uri",
        database,
        "--workers=1",
    ]
    words += ["--artifacts-destination", tmp_path / "artifacts", "--port", port := free_port()]
    with background(
        *words, port=port, env=os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    ):
        yield os.environ | {
            "MLFLOW_TRACKING_URI": f"http://127.0.0.1:{port}",
            "KEDRO_ENV": "production",
        }


@pytest.fixture
def bucket():
    with background(
        sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", port := free_port(), port=port
    ):
        credentials = {
            "key": "plant",
            "secret": "hunter2",
            "endpoint_url": f"http://127.0.0.1:{port}",
        }
        storage = s3fs.S3FileSystem(**credentials)
        storage.mkdir("plant")
        storage.pipe("plant/parts.csv", inspections().to_csv(index=False).encode())
        yield credentials


def test_a_query_is_read_without_writing_and_its_password_is_stored_nowhere(database, workspace):
    rows = inspections()
    engine = sqlalchemy.create_engine(database, poolclass=sqlalchemy.NullPool)
    rows.to_sql("parts", engine, index=False, dtype={"sensor_0": sqlalchemy.Numeric})
    url = database.replace("+psycopg2", "").replace("assay@", "assay:hunter2@")
    query = "SELECT * FROM parts WHERE serial LIKE '%x' AND 1::int = 1"
    printed = run_assay("train", url, "--query", query, "--target=result", FAST_FLAG, cwd=workspace)
    assert "600 rows" in printed and "is the champion" in printed
    files = [path for path in workspace.rglob("*") if path.is_file()]
    assert [path for path in files if b"hunter2" in path.read_bytes()] == []

    with pytest.raises(AssayError, match="cannot be read") as refusal:
        Source(url, "DELETE FROM parts RETURNING *").read(settings().reading)
    assert "hunter2" not in str(refusal.value)
    assert len(Source(f"{url}#parts").read(settings().reading).cells) == len(rows)


def test_two_workspaces_train_at_once_and_an_empty_one_predicts(team, bucket, tmp_path):
    def train(name):
        Workspace(tmp_path / name).create()
        (tmp_path / name / "conf" / "local").mkdir()
        (tmp_path / name / "conf" / "local" / "credentials.yml").write_text(f"storage: {bucket}")
        return run_assay(
            "train",
            "s3://plant/parts.csv",
            "--target=result",
            FAST_FLAG,
            cwd=tmp_path / name,
            env=team,
        )

    with ThreadPoolExecutor() as pool:
        printed = "".join(pool.map(train, "ab"))
    assert (
        "`assay promote 1` puts it to use" in printed
        and "`assay promote 2` puts it to use" in printed
    )
    assert not list(tmp_path.glob("*/mlflow/mlflow.db"))
    stored = [
        path for path in (tmp_path / "artifacts").rglob("*") if path.suffix in (".json", ".html")
    ]
    assert stored and not any("hunter2" in path.read_text() for path in stored)

    (empty := tmp_path / "empty").mkdir()
    inspections(9, 1).drop(columns="result").to_csv(empty / "new.csv", index=False)
    run_assay("promote", "2", cwd=empty, env=team)
    run_assay("predict", "new.csv", "--out", "out.csv", cwd=empty, env=team)
    assert len(pd.read_csv(empty / "out.csv")) == 9
