"""`arena bot review`: where a hosted bot lost most."""

from typing import Annotated

import typer

from arena.cli.options import LARGEST, BotName, JsonFlag, SaveOption
from arena.cli.rendering.losses import losses_as_json, print_losses, save_games
from arena.cli.rendering.output import print_json, say
from arena_sdk.client import Client


def review(
    name: BotName,
    variant: Annotated[str, typer.Option(metavar="SPEC", help="[default: that of its latest match]")] = "",
    version: Annotated[int | None, typer.Option(min=1, max=LARGEST, help="[default: the active one]")] = None,
    source: Annotated[
        str, typer.Option(metavar="BOT", help="Your copy of its code, to name in the printed commands.")
    ] = "BOT",
    save: SaveOption = None,
    as_json: JsonFlag = False,
) -> None:
    """List the recent deals on which your bot lost most against the others who held the same cards."""
    with Client() as arena:
        found = arena.review(name, version=version or 0, variant=variant)
    file = save_games(found.losses, [], save)
    losses = losses_as_json(found.losses, file, source)
    if as_json:
        scope = {key: getattr(found, key) for key in ("bot", "version", "variant", "matches", "deals")}
        print_json({**scope, "records": file and str(file), "losses": losses})
        return
    say(
        f"{found.bot} v{found.version} at {found.variant}: {found.deals:,} deals in its last {found.matches} match(es)."
    )
    if not losses:
        say("It lost no deal by choosing otherwise than a rival with the same cards.")
        return
    print_losses("Where it lost most", losses, file)
    if source == "BOT":
        say("BOT stands for your copy of its code; --source fills it in.")
