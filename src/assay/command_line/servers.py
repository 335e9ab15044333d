"""Starting the three servers: the model's, kedro-viz and MLflow's pages."""

import os
import socket
import sys
import warnings

import click

from assay.errors import AssayError
from assay.model.model import Model
from assay.project.workspace import Workspace
from assay.tracking.store import Store


def _announce(what: str, host: str, port: int) -> None:
    try:
        family, *_ = socket.getaddrinfo(host, port)[0]
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        raise AssayError(f"Cannot listen on {host}:{port}: {error}. Use another --port.") from None
    click.echo(f"{what} at http://{host}:{port}. Ctrl-C stops it.")


def serve_model(model: Model, host: str, port: int, audit: float | None) -> None:
    import uvicorn

    from assay.serving.app import scoring_app

    _announce(f"{model.registration} answers POST /invocations", host, port)
    uvicorn.run(scoring_app(model, audit), host=host, port=port, log_level="warning")


def serve_lineage(workspace: str | None, env: str | None, host: str, port: int) -> None:
    # `kedro viz run` would first ask the internet for a newer version.
    from kedro_viz.server import run_server

    warnings.simplefilter("ignore")
    home = Workspace.trained(workspace, env)
    _announce("kedro-viz starts", host, port)
    os.chdir(home.path)
    run_server(host, port, env=env, project_path=str(home.path))


def serve_store(store: Store, host: str, port: int) -> None:
    store.connect()
    if store.uri:
        click.echo(f"The runs are on the team's server. Open {store} in a browser.")
        return
    _announce("MLflow starts", host, port)
    command = [sys.executable, "-m", "mlflow", "server", "--host", host, "--port", str(port)]
    command += ["--backend-store-uri", store.tracking_uri, "--workers", "1", "--no-serve-artifacts"]
    command += ["--uvicorn-opts", "--log-level warning"]
    # MLflow's job runner starts several more processes, and only its LLM features use them.
    quiet = {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false", "PYTHONWARNINGS": "ignore"}
    os.execve(sys.executable, command, os.environ | quiet)
