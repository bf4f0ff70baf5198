"""`arena user add`, `list`, `revoke` and `invite`."""

from typing import Annotated

import typer

from arena.cli.options import LARGEST, JsonFlag
from arena.cli.rendering.messages import print_message, print_messages
from arena.cli.rendering.output import say
from arena.cli.rendering.tables import print_table
from arena_sdk.client import Client

UserName = Annotated[str, typer.Argument(metavar="NAME")]


def add(
    name: UserName,
    admin: Annotated[bool, typer.Option("--admin", help="May run tournaments, and see every bot.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """Add a user, and print their token. It is shown only this once."""
    with Client() as arena:
        (user,) = arena.add_users([name], admin=admin)
        web = arena.server().web
    print_message(user) if as_json else say(
        f"Added {user.name}, who signs in with:\n  arena login {web} --token {user.token}"
    )


def list_users(as_json: JsonFlag = False) -> None:
    """List the users."""
    with Client() as arena:
        users = arena.users()
    if as_json:
        print_messages(users)
        return
    rows = [(user.name, "admin" if user.admin else "user", "revoked" if user.revoked else "valid") for user in users]
    print_table("", ("Name", "Role", "Token"), rows)


def revoke(
    name: UserName,
    reissue: Annotated[bool, typer.Option("--reissue", help="Print a new token in place of the old.")] = False,
    as_json: JsonFlag = False,
) -> None:
    """End a user's tokens. Their hosted bots play on until they are retired."""
    with Client() as arena:
        user = arena.revoke_user(name, reissue=reissue)
    ending = f" The new one is {user.token}" if user.token else ""
    print_message(user) if as_json else say(f"Revoked the tokens of {user.name}.{ending}")


def invite(
    uses: Annotated[int, typer.Option(min=1, max=LARGEST, help="How many people may use it.")] = 1,
    days: Annotated[int, typer.Option(min=1, max=LARGEST, help="How long it lasts.")] = 7,
    as_json: JsonFlag = False,
) -> None:
    """Make a code with which people sign themselves up."""
    with Client() as arena:
        made, web = arena.create_invite(uses=uses, days=days), arena.server().web
    command = f"arena login {web} --invite {made.code} --name NAME"
    print_message(made) if as_json else say(f"For {uses} sign-up(s) within {days} day(s):\n  {command}")
