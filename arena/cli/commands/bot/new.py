"""`arena bot new`: writes a starter."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.local.starters import write_starter
from arena.cli.options import JsonFlag
from arena.cli.rendering.output import print_json, say
from arena.install.starters import language_name


def new(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    language: Annotated[str, typer.Option(help="python, javascript, c, cpp (or c++), java or rust.")] = "python",
    as_json: JsonFlag = False,
) -> None:
    """Write a starter that plays every game at once."""
    write_starter(folder, language)
    if as_json:
        print_json({"folder": str(folder), "language": language_name(language)})
        return
    path = shlex.quote(str(folder))
    say(f"Wrote {folder}. Next:\n  arena play sheepshead {path}\n  arena bot submit {path} --wait")
