"""The `arena` command: runs a subcommand, and turns errors into messages."""

import io
import os
import sys
from typing import Annotated

import typer

from arena import __version__
from arena.cli.command_table import RootGroup
from arena.cli.rendering.output import note
from arena.games.errors import ArenaError
from arena.games.families import game_fault

app = typer.Typer(
    cls=RootGroup,
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"max_content_width": 120},
)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"card-arena {__version__}")
        raise typer.Exit


@app.callback()
def root(
    _version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """A tournament and ladder server for bots that play card games. Start with `arena demo`."""


def main() -> None:
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")  # Its failures reach the user as our own errors.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # A terminal that lacks a letter is no reason to fail.
    try:
        app(prog_name="arena")  # It ends by raising SystemExit.
    except ArenaError as error:
        note(f"Error: {error}")
    except OSError as error:
        note(f"Error: {error.strerror or error}" + (f": {error.filename}" if error.filename else ""))
    except MemoryError:
        note("Error: out of memory. Allow this command more, or give it a smaller file.")
    except UnicodeError:
        note("Error: an argument or a file name is not valid UTF-8.")
    except Exception as error:
        if (fault := game_fault(error)) is None:
            raise
        note(f"Error: {fault}: {error}")
    sys.exit(1)
