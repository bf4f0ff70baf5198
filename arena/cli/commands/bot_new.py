"""`arena bot new`: copies a language's starter bot into a new folder."""

import shlex
import shutil
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.options import JsonFlag
from arena.cli.rendering.output import print_json, say
from arena.games.errors import ArenaError
from arena.install.resources import language_name, starter_files


def bot_new(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    language: Annotated[
        str,
        typer.Option(
            "--language",
            "--starter",
            help="python, javascript, c, cpp (or c++), java, rust, or llm for a language model.",
        ),
    ] = "python",
    as_json: JsonFlag = False,
) -> None:
    """Write a starter that plays every game at once."""
    write_starter(folder, language)
    if as_json:
        print_json({"folder": str(folder), "language": language_name(language)})
        return
    path = shlex.quote(str(folder))
    steps = [f"arena play GAME {path}  # `arena variants` lists the games", f"arena bot submit {path} --wait"]
    if language_name(language) == "llm":
        steps = [
            "export OPENAI_BASE_URL=http://127.0.0.1:8080/v1 OPENAI_MODEL=NAME  # and OPENAI_API_KEY, if it needs one",
            f"arena play GAME {path} --deals 2 --turn-seconds 60",
            f"arena bot connect {path} --variant LADDER  # one whose clock is slow enough",
        ]
    say("\n  ".join([f"Wrote {folder}. Next:", *steps]))


def write_starter(folder: Path, language: str) -> None:
    files = starter_files(language)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ArenaError(f"{folder} already exists and is not an empty folder. Choose another name.")
    for name, source in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(source, folder / name)
