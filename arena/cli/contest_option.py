"""`--contest NAME`, which every command takes, before or after its own name."""

import os
from typing import Annotated, Any

import typer

HELP = "The contest to work in. [default: ARENA_CONTEST, else that of the last login]"


def choose_contest(name: str | None) -> None:
    """Pass the choice on as ARENA_CONTEST, so that every way of reaching the server finds it."""
    if name is not None:
        os.environ["ARENA_CONTEST"] = name.strip() or "default"


def contest_option() -> Any:
    """Return the option for one command. Only `arena --help` lists it."""
    app = typer.Typer(add_completion=False)

    @app.command()
    def only_option(
        contest: Annotated[str | None, typer.Option(hidden=True, expose_value=False, callback=choose_contest)] = None,
    ) -> None: ...

    return typer.main.get_command(app).params[0]
