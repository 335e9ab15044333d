"""What a scheduler can tell from the exit status. Bad input is 2, as click has it."""

import traceback
from typing import Any

import click

from assay.errors import AssayError

ALARM, CRASH = 1, 3
INTERRUPTED = 130  # as shells report Ctrl-C


class GroupWithStatuses(click.Group):
    """Python and click both exit with 1 on a crash and on Ctrl-C, which would read as an alarm."""

    def main(self, *args: Any, **options: Any) -> Any:
        # On Windows click would turn a glob, which names one table, into many arguments.
        options["windows_expand_args"] = False
        return super().main(*args, **options)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (AssayError, click.UsageError, click.exceptions.Exit):
            raise
        except (KeyboardInterrupt, click.Abort):
            click.echo("\nInterrupted.", err=True)
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            ctx.exit(CRASH)
        except SystemExit as stop:
            # rich, for one, exits so when its reader has gone.
            ctx.exit(CRASH if stop.code else 0)
        except Exception:
            traceback.print_exc()
            ctx.exit(CRASH)
