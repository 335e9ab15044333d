"""Reaching the MLflow store: the workspace's own, or a team's server."""

import hashlib
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from assay.errors import AssayError, without_credentials
from assay.tracking import embedded

CONNECT_SECONDS = 4
OWNER_TAG, TEST_ROWS_TAG = "assay.workspace", "assay.test_rows"
_QUIET_AND_QUICK = {
    "MLFLOW_LOGGING_LEVEL": "ERROR",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
}


class Store:
    def __init__(self, folder: Path, uri: str | None, credentials: dict[str, str]) -> None:
        self.folder, self.uri, self.credentials = folder, uri, credentials

    def __str__(self) -> str:
        return without_credentials(self.uri or str(self.folder))

    @property
    def tracking_uri(self) -> str:
        return self.uri or embedded.database_uri(self.folder / embedded.DATABASE)

    @property
    def owner(self) -> str:
        """Tells this workspace's runs from those of others on the same server."""
        location = f"{platform.node()} {self.folder}" if self.uri else ""
        return hashlib.sha256(location.encode()).hexdigest()[:12]

    def prepare(self) -> None:
        """Before training: a server must answer now, while an own store has time to be made."""
        if self.uri:
            self.connect()
        else:
            embedded.begin_creating(self.folder)

    def connect(self) -> Any:
        return self.client

    @cached_property
    def client(self) -> Any:
        for name, value in _QUIET_AND_QUICK.items():
            os.environ.setdefault(name, value)
        for name, value in self.credentials.items():
            os.environ.setdefault(f"MLFLOW_TRACKING_{name.upper()}", str(value))
        from mlflow import MlflowClient

        if self.uri:
            self._check_server(self.uri)
        else:
            embedded.make_ready(self.folder)
        with self.explained():
            return MlflowClient(self.tracking_uri, self.tracking_uri)

    def _check_server(self, uri: str) -> None:
        from mlflow.utils.credentials import get_default_host_creds
        from mlflow.utils.rest_utils import http_request

        if not uri.startswith(("http://", "https://")):
            raise AssayError(
                f"tracking.uri must be an `mlflow server`'s http(s) address, not {uri}."
            )
        with self.explained():
            status = http_request(
                get_default_host_creds(uri),
                "/api/2.0/mlflow/experiments/search",
                "GET",
                max_retries=0,
                timeout=CONNECT_SECONDS,
                params={"max_results": 1},
            ).status_code
        if status != 200:
            remedy = "the credentials" if status in (401, 403) else "tracking.uri"
            raise AssayError(f"The MLflow server at {uri} answers with {status}. Check {remedy}.")

    @contextmanager
    def explained(self) -> Iterator[None]:
        from mlflow.exceptions import MlflowException

        try:
            yield
        except MlflowException as error:
            if self.uri and "API request to" in str(error):
                raise AssayError(
                    f"The MLflow server at {self} does not answer. Start it, or correct "
                    "tracking.uri."
                ) from None
            reason = " ".join(str(error).split())[:400].rstrip(".")
            raise AssayError(f"The MLflow store at {self} refused: {reason}.") from error

    def runs_tagged(self, condition: str) -> list[Any]:
        experiments = [each.experiment_id for each in self.client.search_experiments()]
        page = self.client.search_runs(experiments, condition)
        runs = list(page)
        while page.token:
            page = self.client.search_runs(experiments, condition, page_token=page.token)
            runs += page
        return runs

    def close_abandoned_runs(self) -> None:
        """Call this only while holding the workspace's lock: then no run of its own is alive."""
        for run in self.runs_tagged(f"tags.`{OWNER_TAG}` = '{self.owner}' AND status = 'RUNNING'"):
            self.client.set_terminated(run.info.run_id, "KILLED")
