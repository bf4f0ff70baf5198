"""The `arena` command: gathers the subcommands, and turns errors into messages."""

import os
import sys

import typer

from arena.cli.output import note
from arena.games.errors import ArenaError

app = typer.Typer()


@app.callback()
def root() -> None:
    """Card Arena."""


def main() -> None:
    try:
        app()
    except ArenaError as error:
        note(f"Error: {error}")
        sys.exit(1)
