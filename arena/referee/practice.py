"""A remote bot's unrated games against the house."""

from collections.abc import Callable, Mapping
from functools import partial

from arena.games.deals import MatchDeals, new_key
from arena.games.game import Variant
from arena.protocol.conditions import Conditions
from arena.protocol.faults import fault_text
from arena.ratings.intervals import score_tallies
from arena.referee.fresh_tables import FreshTables
from arena.referee.house import FILLER, house_player
from arena.referee.linked import Link, LinkedAgent
from arena.referee.matches import Match, Player

MOST_PRACTICE_DEALS = 200
_DEFAULT_PRACTICE_DEALS = 10


async def practise(new_link: Callable[[], Link], ladders: Mapping[Variant, Conditions], deals: int) -> str:
    """Play a match of each variant under its conditions, and return the scores in words."""
    house, lines = house_player(FILLER), [f"Practice against {FILLER} is over."]
    for variant, conditions in ladders.items():
        players = [Player("you", partial(LinkedAgent, new_link(), conditions)), *[house] * (variant.players - 1)]
        fresh_deals = MatchDeals(new_key(), variant.players, fresh_attempt=1)
        match = Match(variant, players, fresh_deals, deals or _DEFAULT_PRACTICE_DEALS)
        await FreshTables([match]).play()
        if not match.finished:  # The bot has gone.
            break
        lines.append(_summary(match))
    return "\n".join(lines)


def _summary(match: Match) -> str:
    evidence = match.evidence_by_position()
    score, low, high = score_tallies(evidence)[0].interval()
    line = f"{match.variant.spec}: score {score:+.3f} (95%: {low:+.3f} to {high:+.3f}) in {match.games} games"
    return "\n  ".join([line, *map(fault_text, match.conduct[0].faults)])
