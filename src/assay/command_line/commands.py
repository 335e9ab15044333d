"""The `assay` command. It imports nothing heavy until a command has valid arguments."""

import atexit
import gc
import sys
from typing import Any

import click

import assay
from assay.command_line.options import (
    StrictCommand,
    address_options,
    cluster_option,
    column_option,
    location_options,
    model_option,
    params_option,
    together,
)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(assay.__version__)
def main() -> None:
    """From a table of inspection records to a tested, registered model and an honest report."""
    # The libraries make a million long-lived objects. Searching them for garbage again and
    # again, and once more at the exit, would take two seconds.
    gc.set_threshold(100_000, 50, 100)
    atexit.register(gc.freeze)


main.command_class = StrictCommand


@main.command()
@click.argument("table")
@column_option("--target", "What to predict.")
@click.option(
    "--positive", metavar="VALUE", multiple=True, help="The label to catch. Repeat to pool."
)
@click.option(
    "--negative", metavar="VALUE", multiple=True, help="A good label. Others are then left out."
)
@click.option("--task", type=click.Choice(["binary", "multiclass", "regression"]))
@column_option("--group", "Rows that share its value stay on one side of every split.")
@column_option("--time", "Orders the rows, so that the model is tested on later ones.")
@column_option(
    "--id", "Passed through to predictions, and not learned from. Repeatable.", multiple=True
)
@column_option("--drop", "Ignored. Repeat for several.", multiple=True)
@column_option(
    "--keep", "A feature, even if it looks like an ID or a leak. Repeatable.", multiple=True
)
@click.option("--split", type=click.Choice(["auto", "stratified", "grouped", "time"]))
@click.option(
    "--trust-split", is_flag=True, default=None, help="Keep the split, even if it seems to flatter."
)
@click.option("--test", metavar="TABLE", help="Your own test rows.")
@click.option("--metric", metavar="NAME", help="Ranks candidates. By default log_loss or rmse.")
@click.option("--threshold", metavar="POLICY", help="See `assay threshold --help`.")
@click.option("--effort", type=click.Choice(["quick", "standard", "thorough"]))
@click.option("--time-limit", type=float, metavar="SECONDS")
@click.option("--seed", type=int, metavar="N")
@together(cluster_option, params_option, location_options)
def train(**options: Any) -> None:
    """Train, test and register a model on TABLE (CSV, Excel or Parquet)."""
    assay.train(**options)


@main.command()
@click.argument("table")
@click.option("--out", metavar="FILE", required=True, help="A .csv, .xlsx or .parquet file.")
@click.option("--explain", is_flag=True, help="Add the top reasons for each flagged row.")
@together(model_option, cluster_option, params_option, location_options)
def predict(**options: Any) -> None:
    """Score TABLE, or a folder of Parquet files."""
    assay.predict(**options)


@main.command()
@click.argument("policy")
@together(params_option, location_options)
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
@together(model_option, params_option, location_options)
def monitor(**options: Any) -> None:
    """Check TABLE for drift. The exit status is 1 on an alarm."""
    sys.exit(1 if assay.monitor(**options)["alarms"] else 0)


@main.command()
@location_options
def runs(**options: Any) -> None:
    """List the registered versions."""
    versions = assay.runs(**options)
    click.echo(versions.to_string(index=False) if len(versions) else "No version is registered.")


@main.command()
@click.argument("version")
@location_options
def promote(**options: Any) -> None:
    """Make VERSION the champion, or roll back to it."""
    click.echo(assay.promote(**options))


@main.command()
@click.argument("folder")
@together(model_option, location_options)
def export(**options: Any) -> None:
    """Write a FOLDER that scores on another machine."""
    folder = assay.export(**options)
    click.echo(f"Wrote {folder}. There, run `pip install -r requirements.txt`, and see README.md.")


@main.command()
@together(address_options(8000), model_option, location_options)
def serve(host: str, port: int, **options: Any) -> None:
    """Answer POST /invocations with predictions."""
    from assay.command_line import servers

    servers.serve_model(assay.load(**options), host, port)


@main.command()
@together(address_options(4141), location_options)
def viz(host: str, port: int, workspace: str | None, env: str | None, name: str | None) -> None:
    """Show the latest run's lineage in kedro-viz."""
    from assay.command_line import servers

    servers.serve_lineage(workspace, env, host, port)


@main.command()
@together(address_options(5000), location_options)
def ui(host: str, port: int, **options: Any) -> None:
    """Open MLflow on the workspace's store."""

    from assay.command_line import servers
    from assay.project.store_access import open_registry

    servers.serve_store(open_registry(**options).store, host, port)


@main.command()
@location_options
def doctor(**options: Any) -> None:
    """Show cores, memory, GPUs, extras and whether the store is reachable."""
    from assay.command_line.doctor import examine

    for subject, state in examine(**options).items():
        click.echo(f"{subject:10}{state}")
