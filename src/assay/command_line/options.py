"""The options that several commands share."""

from collections.abc import Callable
from typing import Any

import click

from assay.errors import AssayError
from assay.parameters.flags import parse_params

Command = Callable[..., Any]
LOOPBACK = "127.0.0.1"


class StrictCommand(click.Command):
    """click lets the last of a repeated option win, so a first --target would become a feature."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option in given:
            takes_one = isinstance(option, click.Option) and not (option.multiple or option.is_flag)
            if takes_one and given.count(option) > 1:
                raise AssayError(f"{option.opts[0]} takes one value, and is given twice. Keep one.")
        return super().parse_args(ctx, args)


def together(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def column_option(flag: str, text: str, multiple: bool = False) -> Callable[[Command], Command]:
    return click.option(flag, metavar="COLUMN", multiple=multiple, help=text)


def address_options(port: int) -> Callable[[Command], Command]:
    return together(
        click.option("--host", default=LOOPBACK, show_default=True),
        click.option("--port", default=port, type=click.IntRange(1, 65535), show_default=True),
    )


location_options = together(
    click.option("--name", metavar="MODEL", help="The model's name. By default its target's."),
    click.option("--workspace", metavar="DIR", help="By default this one, or ./assay-workspace."),
    click.option("--env", metavar="NAME", help="Also apply the settings in conf/NAME."),
)
params_option = click.option(
    "--params",
    metavar="KEY=VALUE,...",
    multiple=True,
    callback=lambda context, option, texts: parse_params(texts),
    help="Any setting, such as splitting.folds=10.",
)
model_option = click.option(
    "--model",
    default="champion",
    show_default=True,
    help="champion, latest, a version or a folder.",
)
version_option = click.option(
    "--model", default="champion", show_default=True, help="Or latest, or a version."
)
out_file_option = click.option(
    "--out", metavar="FILE", required=True, help="A .csv, .xlsx or .parquet file."
)
cluster_option = click.option("--cluster", metavar="ADDRESS", help="A Dask scheduler, or slurm.")
audit_option = click.option(
    "--audit",
    metavar="SHARE",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="Mark this share of the parts that skip review for inspection, such as 0.02.",
)
table_options = together(
    click.option("--query", metavar="SQL", help="Reads TABLE from a database."),
    click.option(
        "--join", metavar="TABLE", multiple=True, help="More columns for each row. Repeatable."
    ),
    click.option("--curves", metavar="TABLE", help="Many readings for each row, in long form."),
)
training_options = together(
    column_option("--target", "What to predict."),
    table_options,
    column_option("--on", "The key of --join and --curves. Repeatable.", multiple=True),
    click.option(
        "--within", metavar="AGE", help="Join the latest earlier row, at most this old, such as 2h."
    ),
    column_option("--per", "TABLE is in long form, with one part for each of its values."),
    click.option(
        "--history/--no-history", default=None, help="Let a row use the inputs of earlier rows."
    ),
    column_option("--unit", "The machine or run whose earlier rows count."),
    click.option(
        "--spec",
        metavar="LOW:HIGH",
        help="The limits of a measured target. 450: and :12.5 have one.",
    ),
    click.option(
        "--positive", metavar="VALUE", multiple=True, help="The label to catch. Repeat to pool."
    ),
    click.option(
        "--negative", metavar="VALUE", multiple=True, help="A good label. Others are then left out."
    ),
    click.option("--task", type=click.Choice(["binary", "multiclass", "regression"])),
    column_option("--group", "Rows that share its value stay on one side of every split."),
    column_option("--time", "Orders the rows, so that the model is tested on later ones."),
    column_option(
        "--id", "Passed through to predictions, and not learned from. Repeatable.", multiple=True
    ),
    column_option("--drop", "Ignored. Repeat for several.", multiple=True),
    column_option(
        "--keep", "A feature, even if it looks like an ID or a leak. Repeatable.", multiple=True
    ),
    click.option("--split", type=click.Choice(["auto", "stratified", "grouped", "time"])),
    click.option(
        "--trust-split",
        is_flag=True,
        default=None,
        help="Keep the split, even if it seems to flatter.",
    ),
    click.option("--test", metavar="TABLE", help="Your own test rows."),
    click.option("--metric", metavar="NAME", help="Ranks candidates. By default log_loss or rmse."),
    click.option("--threshold", metavar="POLICY", help="See `assay threshold --help`."),
    click.option(
        "--coverage", type=float, metavar="SHARE", help="Of a regression's ranges. By default 0.9."
    ),
    click.option(
        "--refit-all/--no-refit-all",
        default=None,
        help="After the test, learn from the test rows too.",
    ),
    click.option("--effort", type=click.Choice(["quick", "standard", "thorough"])),
    click.option("--time-limit", type=float, metavar="SECONDS"),
    click.option("--seed", type=int, metavar="N"),
    cluster_option,
    params_option,
    location_options,
)
