"""The command line. Each command imports what it needs, so that `--help` and searches start at once."""

import sys

import typer

from ..core.errors import SplatpickError
from . import batch, building, editing, engine, finding, install, searching, writing

app = typer.Typer(
    help="Photos in, named Gaussian-splat objects out.",
    epilog="Exit status: 0 done, 1 some text matched nothing, 2 bad input, 3 any other failure.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _commands in building, searching, finding, writing, editing, batch, engine, install:
    app.add_typer(_commands.app)


def main() -> None:
    try:
        app()
    except SplatpickError as error:
        print(error, file=sys.stderr)
        sys.exit(error.status)
    except (OSError, MemoryError) as error:
        print(str(error) or "There is not enough memory.", file=sys.stderr)
        sys.exit(SplatpickError.status)
    except Exception:  # Python's own status for these, 1, would read as "no match"
        sys.excepthook(*sys.exc_info())
        sys.exit(SplatpickError.status)
