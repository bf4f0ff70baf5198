"""Unrated games for a remote bot, against the house heuristic."""

import asyncio
from collections.abc import Sequence

from arena.bots.house import heuristic
from arena.games.deals import MatchDeals, new_key
from arena.games.game import Variant
from arena.protocol.v1 import referee_pb2 as pb
from arena.ratings.means import score_tallies
from arena.referee.clocks import TimeControl
from arena.referee.linked import LinkedSeat
from arena.referee.matches import Match, Player
from arena.referee.remote import RemoteBot
from arena.referee.seats import HouseSeat
from arena.referee.streams import BotStream
from arena.referee.tables import play_matches

MOST_PRACTICE_DEALS = 200
_DEFAULT_DEALS = 10
_IN_FLIGHT = 64


async def practise(stream: BotStream, variants: Sequence[Variant], deals: int, control: TimeControl) -> None:
    """Play a match of each variant, and report the scores in the Goodbye."""
    link = RemoteBot(control, away_since=0.0)
    stream.welcome(pb.Welcome())
    link.attach(stream)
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

    async def play() -> None:
        for match in matches:
            await play_matches([match], _IN_FLIGHT)
        stream.finish("\n".join(["Practice against house:heuristic is over.", *map(_summary, matches)]))

    playing = asyncio.create_task(play())
    playing.add_done_callback(lambda _: stream.finish("The server failed."))  # Unheard if it has said goodbye.
    try:
        await stream.run()
    finally:
        playing.cancel()
    stream.raise_any_fault()


def _summary(match: Match) -> str:
    evidence = match.evidence(range(len(match.players)))
    score, low, high = score_tallies(evidence)[0].interval()
    line = f"{match.variant.spec}: score {score:+.3f} (95%: {low:+.3f} to {high:+.3f}) in {match.games} games"
    return "\n  ".join([line, *match.conduct[0].faults])
