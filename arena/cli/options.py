"""Arguments that several commands take, and their way to the server."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.rendering.output import print_json

if TYPE_CHECKING:
    from google.protobuf.message import Message

    from arena_sdk import Client

LARGEST = 2**31 - 1

Spec = Annotated[
    str,
    typer.Argument(metavar="SPEC", help="A variant: sheepshead, shithead:players=3, a TOML file or a ladder's name."),
]
BotSource = Annotated[str, typer.Argument(metavar="BOT", help="A folder, a .py file, a zip or a tar.gz.")]
BotName = Annotated[str, typer.Argument(metavar="NAME", help="The bot's name on the server.")]
Id = Annotated[int, typer.Argument(metavar="ID", min=1, max=LARGEST)]
VersionNumber = Annotated[
    int | None, typer.Option("--version", min=1, max=LARGEST, help="The version's number. [default: the newest]")
]
Variants = Annotated[
    list[str] | None, typer.Option("--variant", help="A variant that it plays; repeatable. [default: as in bot.toml]")
]
Deals = Annotated[int | None, typer.Option(min=1, max=LARGEST, help="Deals in a match. [default: the variant's]")]
Seed = Annotated[str | None, typer.Option(help="Fixes the deals, so that the same bots play the same games.")]
Rounds = Annotated[int, typer.Option(min=1, max=LARGEST, help="Round robins to play.")]
Title = Annotated[str, typer.Option("--name", help="A name for the tournament.")]
Chosen = Annotated[list[str] | None, typer.Option("--bot", help="Enter only the named bots; repeatable.")]
Unrated = Annotated[bool, typer.Option("--unrated", help="Leave the ladder as it is.")]


def group(summary: str) -> typer.Typer:
    return typer.Typer(help=summary, no_args_is_help=True)


def client() -> "Client":
    from arena_sdk.client import Client

    return Client()


def print_message(message: "Message") -> None:
    from arena.protocol.plain import to_plain

    print_json(to_plain(message))


def print_messages(messages: Iterable["Message"]) -> None:
    from arena.protocol.plain import to_plain

    print_json([to_plain(message) for message in messages])
