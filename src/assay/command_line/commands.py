"""The `assay` command. It imports nothing heavy until a command has valid arguments."""

import atexit
import gc
from typing import Any

import click

import assay
from assay.command_line.exit_status import ALARM, GroupWithStatuses
from assay.command_line.options import (
    StrictCommand,
    address_options,
    audit_option,
    cluster_option,
    location_options,
    model_option,
    out_file_option,
    params_option,
    table_options,
    together,
    training_options,
    version_option,
)


@click.group(
    cls=GroupWithStatuses,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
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
@training_options
def train(**options: Any) -> None:
    """Train, test and register a model on TABLE.

    TABLE is a CSV, Excel or Parquet file, a folder or a 'glob' of them, or a database URL.
    """
    assay.train(**options)


@main.command()
@click.argument("table")
@training_options
def retrain(**options: Any) -> None:
    """Train on TABLE as the champion was trained, and compare the two.

    TABLE holds the earlier rows that still count, and then the new ones. Flags override the
    champion's settings.
    """
    assay.retrain(**options)


@main.command()
@click.argument("table")
@out_file_option
@click.option("--explain", is_flag=True, help="Add the top reasons for each flagged row.")
@together(
    table_options, audit_option, model_option, cluster_option, params_option, location_options
)
def predict(**options: Any) -> None:
    """Score TABLE, with the same kinds of table beside it as in training."""
    assay.predict(**options)


@main.command()
@click.argument("policy")
@together(version_option, params_option, location_options)
def threshold(**options: Any) -> None:
    """Register a version again with a new threshold, without retraining.

    \b
    max-f1                the highest F1
    0.25                  that very score
    cost:MISS,FALSE_CALL  the lowest expected cost
    capacity:0.05         review no more than that share
    recall:0.95           catch that share of new defects, with 90% confidence
    precision:0.8         that share of the flagged parts are defects, with 90% confidence
    escapes:0.01          at most that share of the parts that skip review are bad, likewise
    """
    assay.threshold(**options)


@main.command()
@click.argument("table")
@click.option("--out", metavar="FOLDER", help="By default monitoring/ in the workspace.")
@together(table_options, model_option, params_option, location_options)
def monitor(**options: Any) -> None:
    """Check TABLE for drift and, with labels, whether the model keeps its promise.

    The exit status is 1 on an alarm, and for nothing else.
    """
    if assay.monitor(**options)["alarms"]:
        click.get_current_context().exit(ALARM)


@main.command()
@click.option(
    "--adjust",
    metavar="COLUMN[=LOW:HIGH]",
    multiple=True,
    help="The settings that you can turn, with any bounds. A category takes COLUMN=A,B.",
)
@click.argument("more", nargs=-1, metavar="")
@click.option("--aim", metavar="AIM", help="min, max or a value. Of many classes, the good one.")
@click.option("--out", metavar="FOLDER", help="By default window/ in the workspace.")
@together(version_option, params_option, location_options)
def window(adjust: tuple[str, ...], more: tuple[str, ...], **options: Any) -> None:
    """Find ranges for the settings that give fewer defects.

    For example: assay window --adjust voltage=20:24 speed gas
    """
    assay.window([*adjust, *more], **options)


@main.command()
@click.argument("table")
@click.option(
    "--set",
    "changes",
    metavar="COLUMN=VALUE",
    multiple=True,
    help="The changes. A number also takes +=, -= and *=.",
)
@click.argument("more", nargs=-1, metavar="")
@together(out_file_option, table_options, model_option, params_option, location_options)
def whatif(table: str, changes: tuple[str, ...], more: tuple[str, ...], **options: Any) -> None:
    """Score TABLE before and after a change, and mark the rows that it takes out of the data.

    For example: assay whatif parts.csv --set gas=argon speed+=0.5 --out whatif.csv
    """
    assay.whatif(table, [*changes, *more], **options)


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
@together(address_options(8000), audit_option, model_option, location_options)
def serve(host: str, port: int, audit: float | None, **options: Any) -> None:
    """Answer POST /invocations with predictions."""
    from assay.command_line import servers

    servers.serve_model(assay.load(**options), host, port, audit)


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
