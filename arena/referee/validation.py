"""The short matches that a new version must get through without a fault."""

from collections.abc import Sequence

from arena.bots.house import heuristic, random_action
from arena.games.deals import MatchDeals, new_key
from arena.games.game import Variant
from arena.protocol.v1 import league_pb2 as pb
from arena.referee.clocks import TimeControl
from arena.referee.matches import Match, Player
from arena.referee.seats import HouseSeat
from arena.referee.tables import play_matches

_DEALS = 8


async def validate(bot: Player, variants: Sequence[Variant], control: TimeControl) -> pb.Submission:
    """Play each variant against house bots, and report the checks, the log and any error.

    Nothing is rated, so one rotation and one process will do.
    """
    # Random play leads to positions that sensible play never reaches.
    house = [Player("random", lambda: HouseSeat(random_action)), Player("heuristic", lambda: HouseSeat(heuristic))]
    matches = []
    for variant in variants:
        opponents = [house[index % 2] for index in range(variant.players - 1)]
        matches.append(Match(variant, [bot, *opponents], MatchDeals(new_key(), variant.players), _DEALS, rotations=1))
        matches[-1].conduct[0].out_at_first_strike = True  # It has failed by then, and others are waiting.
    if matches:
        await play_matches(matches)
    checks = [
        pb.Check(
            variant=match.variant.spec,
            decisions=match.conduct[0].decisions,
            seconds=match.conduct[0].seconds,
            allowed_seconds=match.conduct[0].decisions * control.turn_seconds + control.bank_seconds,
            faults=match.conduct[0].faults,
        )
        for match in matches
    ]
    return pb.Submission(checks=checks, log="\n".join(bot.logs), error=_failure(checks))


def _failure(checks: Sequence[pb.Check]) -> str:
    """Say why the bot failed; empty if it passed."""
    faulty = [check for check in checks if check.faults]
    if not faulty:
        return ""
    cause = faulty[0].faults[0].partition(": ")[2]
    passed = [check.variant for check in checks if not check.faults]
    hint = f" If it is meant for {', '.join(passed)} only, say so in bot.toml or with --variant." if passed else ""
    return f"On {faulty[0].variant} the bot {cause}.{hint}"
