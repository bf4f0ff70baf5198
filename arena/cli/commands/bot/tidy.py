"""`arena bot rename`, `prune` and `delete`."""

from typing import Annotated

import typer

from arena.cli.confirming import confirm_and_do
from arena.cli.options import BotName, JsonFlag, Preview, Reason, Yes
from arena.cli.rendering.messages import print_message
from arena.cli.rendering.output import say
from arena_sdk.client import Client


def rename(name: BotName, new_name: str, reason: Reason = "", as_json: JsonFlag = False) -> None:
    """Rename a bot, in its results too. Once it has entered a tournament, only an organiser can."""
    with Client(reason=reason) as arena:
        bot = arena.rename_bot(name, new_name)
    print_message(bot) if as_json else say("\n".join([f"It is now called {bot.bot}.", *bot.notes]))


def prune(
    name: Annotated[str, typer.Argument(metavar="[NAME]", help="[default: all your bots]")] = "",
    everyone: Annotated[bool, typer.Option("--all", help="Every owner's bots (organisers).")] = False,
    played: Annotated[
        bool, typer.Option("--played", help="Also versions that played a tournament (organisers).")
    ] = False,
    yes: Yes = False,
    dry_run: Preview = False,
    reason: Reason = "",
    as_json: JsonFlag = False,
) -> None:
    """Delete the code of failed and superseded versions. Their results stay."""
    with Client(reason=reason) as arena:
        confirm_and_do(
            lambda sure: arena.prune(name, all=everyone, played=played, confirmed=sure), yes, dry_run, as_json
        )


def delete(
    name: BotName, yes: Yes = False, dry_run: Preview = False, reason: Reason = "", as_json: JsonFlag = False
) -> None:
    """Delete a bot's name, code and logs. Once it has entered a tournament, only an organiser can."""
    with Client(reason=reason) as arena:
        confirm_and_do(lambda sure: arena.delete_bot(name, confirmed=sure), yes, dry_run, as_json)
