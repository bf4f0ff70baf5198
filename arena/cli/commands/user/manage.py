"""`arena user`, `login` and `logout`."""

import json
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.options import LARGEST, client, group, print_message, print_messages
from arena.cli.rendering.output import JsonFlag, note, print_table, say
from arena.games.errors import ArenaError

app = group("Manage accounts (admins).")

UserName = Annotated[str, typer.Argument(metavar="NAME")]


@app.command()
def add(
    name: UserName,
    admin: Annotated[bool, typer.Option("--admin", help="May run tournaments, and see every bot.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Add a user, and print their token. It is shown only this once."""
    with client() as arena:
        (user,) = arena.add_users([name], admin=admin)
        web = arena.server().web
    print_message(user) if as_json else say(
        f"Added {user.name}, who signs in with:\n  arena login {web} --token {user.token}"
    )


@app.command("import")
def import_roster(
    roster: Annotated[Path, typer.Argument(help="A CSV file, a course system's export, or a list of names.")],
    column: Annotated[
        str | None, typer.Option(help="The heading over the names. [default: the login, else the name, else the email]")
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="Of a file that is not Unicode, such as windows-1250.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List who would be added, and add nobody.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Add everyone on a roster who has no account yet, and print their tokens as CSV."""
    from arena.cli.commands.user import import_roster as rosters

    rosters.import_roster(roster, column, encoding, dry_run, as_json)


@app.command("list")
def list_users(as_json: JsonFlag = False) -> None:
    """List the users."""
    with client() as arena:
        users = arena.users()
    if as_json:
        print_messages(users)
        return
    rows = [(user.name, "admin" if user.admin else "user", "revoked" if user.revoked else "valid") for user in users]
    print_table("", ("Name", "Role", "Token"), rows)


@app.command()
def revoke(
    name: UserName,
    reissue: Annotated[bool, typer.Option("--reissue", help="Print a new token in place of the old.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """End a user's tokens. Their hosted bots play on until they are retired."""
    with client() as arena:
        user = arena.revoke_user(name, reissue=reissue)
    sequel = f" The new one is {user.token}" if user.token else ""
    print_message(user) if as_json else say(f"Revoked the tokens of {user.name}.{sequel}")


@app.command()
def invite(
    uses: Annotated[int, typer.Option(min=1, max=LARGEST, help="How many people may use it.")] = 1,
    days: Annotated[int, typer.Option(min=1, max=LARGEST, help="How long it lasts.")] = 7,
    as_json: JsonFlag = False,
) -> None:
    """Make a code with which people sign themselves up."""
    with client() as arena:
        made, web = arena.create_invite(uses=uses, days=days), arena.server().web
    command = f"arena login {web} --invite {made.code} --name NAME"
    print_message(made) if as_json else say(f"For {uses} sign-up(s) within {days} day(s):\n  {command}")


def login(
    url: Annotated[str, typer.Argument(help="The server's site, such as https://arena.example.org:8420.")],
    token: Annotated[str | None, typer.Option(help="[default: ARENA_TOKEN, or else ask]")] = None,
    invite: Annotated[str, typer.Option(help="Sign up with this invite code.")] = "",
    name: Annotated[str, typer.Option(help="With --invite: the name to take.")] = "",
    ca_file: Annotated[Path | None, typer.Option(help="The certificate to trust, if it is a private one.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Use this server from now on."""
    from arena.protocol.home import LOGIN_FILE, arena_home, write_private
    from arena_sdk.client import Client

    url, trusted = url.strip().rstrip("/"), str(ca_file.absolute()) if ca_file else os.environ.get("ARENA_CA_FILE")
    arena_home().mkdir(mode=0o700, parents=True, exist_ok=True)  # Before an invite is spent.
    with Client(url, "", ca_file=trusted) as stranger:
        stranger.server()
        token = stranger.sign_up(name or _ask("Name"), invite).token if invite else token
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
    from arena.protocol.home import LOGIN_FILE, arena_home

    (arena_home() / LOGIN_FILE).unlink(missing_ok=True)
    note("Logged out.")
