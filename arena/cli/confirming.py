"""Says what a command will destroy, and asks before it does."""

import sys
from collections.abc import Callable

import typer

from arena.cli.rendering.messages import print_message
from arena.cli.rendering.output import note, say
from arena.games.errors import ArenaError
from arena.protocol.v1 import league_pb2 as pb


def confirm_and_do(request: Callable[[bool], pb.Consequences], yes: bool, dry_run: bool, as_json: bool) -> None:
    """Make the request unconfirmed, show what it would do, and make it again once that is agreed to."""
    planned = request(False)
    show = note if as_json else say
    show("\n  ".join(["What this does:", *planned.effects]))
    if dry_run:
        print_message(planned) if as_json else say("Nothing was changed.")
        return
    require_consent(yes)
    done = request(True)
    show("\n".join([*(effect for effect in done.effects if effect not in planned.effects), "Done."]))
    if as_json:
        print_message(done)


def require_consent(yes: bool) -> None:
    if not (yes or (sys.stdin.isatty() and typer.confirm("This cannot be undone. Go ahead?", err=True))):
        raise ArenaError("Nothing was changed. To go ahead without being asked, add --yes.")
