"""`arena tournament void`, `unvoid` and `rematch`."""

from functools import partial
from typing import Annotated

import typer

from arena.cli.confirming import require_consent
from arena.cli.options import LARGEST, JsonFlag, Preview, Reason, Yes
from arena.cli.rendering.messages import print_message
from arena.cli.rendering.output import note, say
from arena.protocol.formatting import counted
from arena.protocol.v1 import league_pb2 as pb
from arena_sdk.client import Client

Match = Annotated[int | None, typer.Option(metavar="ID", min=1, max=LARGEST, help="One match.")]
Bot = Annotated[str, typer.Option(metavar="NAME", help="This bot's matches, in all its versions.")]
Tournament = Annotated[
    int | None, typer.Option(metavar="ID", min=1, max=LARGEST, help="Only this tournament's matches.")
]


def void(
    match: Match = None,
    bot: Bot = "",
    tournament: Tournament = None,
    reason: Annotated[str, typer.Option(help="Shown beside the matches.")] = "",
    dry_run: Preview = False,
    as_json: JsonFlag = False,
) -> None:
    """Strike out results, and rebuild the standings and ratings without them (organisers)."""
    with Client() as arena:
        made = arena.correct(
            "void", match=match or 0, bot=bot, tournament=tournament or 0, reason=reason, dry_run=dry_run
        )
    _report(made, "Would void {}." if dry_run else "Voided {}, and rebuilt the ratings.", as_json)


def unvoid(
    match: Match = None,
    bot: Bot = "",
    tournament: Tournament = None,
    reason: Reason = "",
    dry_run: Preview = False,
    as_json: JsonFlag = False,
) -> None:
    """Let void matches count again (organisers)."""
    with Client() as arena:
        made = arena.correct(
            "restore", match=match or 0, bot=bot, tournament=tournament or 0, reason=reason, dry_run=dry_run
        )
    _report(made, "Would restore {}." if dry_run else "Restored {}, and rebuilt the ratings.", as_json)


def rematch(
    match: Match = None,
    bot: Bot = "",
    tournament: Tournament = None,
    reason: Reason = "",
    yes: Yes = False,
    dry_run: Preview = False,
    as_json: JsonFlag = False,
) -> None:
    """Play void and failed matches again, on the same deals (organisers)."""
    with Client() as arena:
        request = partial(arena.correct, "replay", match=match or 0, bot=bot, tournament=tournament or 0, reason=reason)
        made = request(dry_run=True)
        if made.voided and not dry_run:
            note("\n".join(made.effects))
            require_consent(yes)
            made = request()
            del made.effects[:]
    _report(made, "Would play {} again." if dry_run else "Playing {} again.", as_json)


def _report(made: pb.VoidMatchesResponse, headline: str, as_json: bool) -> None:
    size = counted(made.voided, "match", "matches")
    print_message(made) if as_json else say("\n".join([headline.format(size), *made.effects]))
