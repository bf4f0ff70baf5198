"""`arena login` and `logout`: choose the server that commands use."""

import json
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.options import JsonFlag
from arena.cli.rendering.messages import print_message
from arena.cli.rendering.output import note, say
from arena.games.errors import ArenaError
from arena.protocol.home import LOGIN_FILE, arena_home, write_private
from arena_sdk.client import Client


def login(
    url: Annotated[str, typer.Argument(help="The server's site, such as https://arena.example.org:8420.")],
    token: Annotated[str | None, typer.Option(help="[default: ARENA_TOKEN, or else ask]")] = None,
    invite: Annotated[str, typer.Option(help="Sign up with this invite code.")] = "",
    name: Annotated[str, typer.Option(help="With --invite: the name to take.")] = "",
    ca_file: Annotated[Path | None, typer.Option(help="The certificate to trust, if it is a private one.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Use this server from now on."""
    url, trusted = url.strip().rstrip("/"), str(ca_file.absolute()) if ca_file else os.environ.get("ARENA_CA_FILE")
    arena_home().mkdir(mode=0o700, parents=True, exist_ok=True)  # Before an invite is spent.
    with Client(url, "", ca_file=trusted) as anonymous:
        anonymous.server()
        token = anonymous.sign_up(name or _ask("Name"), invite).token if invite else token
    token = token or os.environ.get("ARENA_TOKEN") or _ask("Token", hidden=True)
    with Client(url, token, ca_file=trusted) as arena:
        user = arena.account()
    user.token = token.strip()
    write_private(arena_home() / LOGIN_FILE, json.dumps({"url": url, "token": user.token, "ca_file": trusted}))
    print_message(user) if as_json else say(f"Logged in to {url} as {user.name}.")


def _ask(what: str, hidden: bool = False) -> str:
    answer = typer.prompt(what, hide_input=hidden, err=True) if sys.stdin.isatty() else sys.stdin.readline()
    if not answer.strip():
        raise ArenaError(f"No {what.lower()} was given. Pass --{what.lower()}.")
    return str(answer).strip()


def logout() -> None:
    """Forget the login, so that commands use this machine's own server again."""
    (arena_home() / LOGIN_FILE).unlink(missing_ok=True)
    note("Logged out.")
