"""Unrated games for a remote bot, against the house heuristic."""

from collections.abc import Sequence

from arena.bots.house import heuristic
from arena.games.deals import MatchDeals, new_key
from arena.games.game import Variant
from arena.ratings.means import score_tallies
from arena.referee.clocks import TimeControl
from arena.referee.linked import Link, LinkedSeat
from arena.referee.matches import Match, Player
from arena.referee.seats import HouseSeat
from arena.referee.tables import play_matches

MOST_PRACTICE_DEALS = 200
_DEFAULT_DEALS = 10
_IN_FLIGHT = 64


async def practise(link: Link, variants: Sequence[Variant], deals: int, control: TimeControl) -> str:
    """Play a match of each variant, and return the scores in words."""
    bot, house = Player("you", lambda: LinkedSeat(link, control)), Player("house", lambda: HouseSeat(heuristic))
    matches = [
        Match(
            variant,
            [bot] + [house] * (variant.players - 1),
            MatchDeals(new_key(), variant.players, fresh_attempt=1),
            deals or _DEFAULT_DEALS,
        )
        for variant in variants
    ]
    for match in matches:
        await play_matches([match], _IN_FLIGHT)
    return "\n".join(["Practice against house:heuristic is over.", *map(_summary, matches)])


def _summary(match: Match) -> str:
    evidence = match.evidence(range(len(match.players)))
    score, low, high = score_tallies(evidence)[0].interval()
    line = f"{match.variant.spec}: score {score:+.3f} (95%: {low:+.3f} to {high:+.3f}) in {match.games} games"
    return "\n  ".join([line, *match.conduct[0].faults])
