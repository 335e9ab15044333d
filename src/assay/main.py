"""The `assay` command. It imports nothing heavy until a command has valid arguments."""

import atexit
import gc
import sys
from collections.abc import Callable
from typing import Any

import click

import assay
from assay.flags import parse_params

Command = Callable[..., Any]
LOOPBACK = "127.0.0.1"


def _several(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _column(flag: str, text: str, multiple: bool = False) -> Callable[[Command], Command]:
    return click.option(flag, metavar="COLUMN", multiple=multiple, help=text)


def _address(port: int) -> Callable[[Command], Command]:
    return _several(
        click.option("--host", default=LOOPBACK, show_default=True),
        click.option("--port", default=port, type=click.IntRange(1, 65535), show_default=True),
    )


_where = _several(
    click.option("--name", metavar="MODEL", help="The model's name. By default its target's."),
    click.option("--workspace", metavar="DIR", help="By default this one, or ./assay-workspace."),
    click.option("--env", metavar="NAME", help="Also apply the settings in conf/NAME."),
)
_params = click.option(
    "--params",
    metavar="KEY=VALUE,...",
    multiple=True,
    callback=lambda context, option, texts: parse_params(texts),
    help="Any setting, such as splitting.folds=10.",
)
_model = click.option(
    "--model",
    default="champion",
    show_default=True,
    help="champion, latest, a version or a folder.",
)
_cluster = click.option("--cluster", metavar="ADDRESS", help="A Dask scheduler, or slurm.")


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(assay.__version__)
def main() -> None:
    """From a table of inspection records to a tested, registered model and an honest report."""
    # The libraries make a million long-lived objects. Searching them for garbage again and
    # again, and once more at the exit, would take two seconds.
    gc.set_threshold(100_000, 50, 100)
    atexit.register(gc.freeze)


@main.command()
@click.argument("table")
@_column("--target", "What to predict.")
@click.option(
    "--positive", metavar="VALUE", multiple=True, help="The label to catch. Repeat to pool."
)
@click.option("--task", type=click.Choice(["binary", "multiclass", "regression"]))
@_column("--group", "Rows that share its value stay on one side of every split.")
@_column("--time", "Orders the rows, so that the model is tested on later ones.")
@_column("--id", "Passed through to predictions, and not learned from. Repeatable.", multiple=True)
@_column("--drop", "Ignored. Repeat for several.", multiple=True)
@_column("--keep", "A feature, even if it looks like an ID or a leak. Repeatable.", multiple=True)
@click.option("--split", type=click.Choice(["auto", "stratified", "grouped", "time"]))
@click.option("--test", metavar="TABLE", help="Your own test rows.")
@click.option("--metric", metavar="NAME", help="Ranks candidates. By default log_loss or rmse.")
@click.option("--threshold", metavar="POLICY", help="See `assay threshold --help`.")
@click.option("--effort", type=click.Choice(["quick", "standard", "thorough"]))
@click.option("--time-limit", type=float, metavar="SECONDS")
@click.option("--seed", type=int, metavar="N")
@_several(_cluster, _params, _where)
def train(**options: Any) -> None:
    """Train, test and register a model on TABLE (CSV, Excel or Parquet)."""
    assay.train(**options)


@main.command()
@click.argument("table")
@click.option("--out", metavar="FILE", required=True, help="A .csv, .xlsx or .parquet file.")
@click.option("--explain", is_flag=True, help="Add the top reasons for each flagged row.")
@_several(_model, _cluster, _params, _where)
def predict(**options: Any) -> None:
    """Score TABLE, or a folder of Parquet files."""
    assay.predict(**options)


@main.command()
@click.argument("policy")
@_several(_params, _where)
def threshold(**options: Any) -> None:
    """Register the champion with a new threshold, without retraining.

    \b
    max-f1                the highest F1
    0.25                  that very score
    cost:MISS,FALSE_CALL  the lowest expected cost
    capacity:0.05         review no more than that share
    recall:0.95           catch that share of new defects, with 90% confidence
    precision:0.8         that share of the flagged parts are defects, with 90% confidence
    """
    assay.threshold(**options)


@main.command()
@click.argument("table")
@click.option("--out", metavar="FOLDER", help="By default monitoring/ in the workspace.")
@_several(_model, _params, _where)
def monitor(**options: Any) -> None:
    """Check TABLE for drift. The exit status is 1 on an alarm."""
    sys.exit(1 if assay.monitor(**options)["alarms"] else 0)


@main.command()
@_where
def runs(**options: Any) -> None:
    """List the registered versions."""
    versions = assay.runs(**options)
    click.echo(versions.to_string(index=False) if len(versions) else "No version is registered.")


@main.command()
@click.argument("version")
@_where
def promote(**options: Any) -> None:
    """Make VERSION the champion, or roll back to it."""
    click.echo(assay.promote(**options))


@main.command()
@click.argument("folder")
@_several(_model, _where)
def export(**options: Any) -> None:
    """Write a FOLDER that scores on another machine."""
    folder = assay.export(**options)
    click.echo(f"Wrote {folder}. There, run `pip install -r requirements.txt`, and see README.md.")


@main.command()
@_several(_address(8000), _model, _where)
def serve(host: str, port: int, **options: Any) -> None:
    """Answer POST /invocations with predictions."""
    from assay import servers

    servers.serve_model(assay.load(**options), host, port)


@main.command()
@_several(_address(4141), _where)
def viz(host: str, port: int, workspace: str | None, env: str | None, name: str | None) -> None:
    """Show the latest run's lineage in kedro-viz."""
    from assay import servers

    servers.serve_lineage(workspace, env, host, port)


@main.command()
@_several(_address(5000), _where)
def ui(host: str, port: int, **options: Any) -> None:
    """Open MLflow on the workspace's store."""
    from assay import api, servers

    servers.serve_store(api.open_registry(**options).store, host, port)


@main.command()
@_where
def doctor(**options: Any) -> None:
    """Show cores, memory, GPUs, extras and whether the store is reachable."""
    from assay.doctor import examine

    for subject, state in examine(**options).items():
        click.echo(f"{subject:10}{state}")
