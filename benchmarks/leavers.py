"""Part of `forfeits`: does it pay a remote bot to go away when a match is going badly? On the real tables."""

import asyncio
from collections.abc import Sequence
from functools import partial
from math import sqrt
from statistics import fmean, stdev

from arena.games.deals import MatchDeals, new_key
from arena.games.game import Variant
from arena.games.variants import parse_spec
from arena.league.results.checkpoints import SavedMatch
from arena.protocol.faults import FaultKind
from arena.referee.agents import BotAwayError, HouseAgent, Reply
from arena.referee.fresh_tables import FreshTables
from arena.referee.games import Seat
from arena.referee.house import FILLER, house_player
from arena.referee.matches import Match, Offence, Player
from arena.referee.pace import Pace
from benchmarks.pools import noisy

MATCHES = 100
RETURNS, KEEPS_LEAVING, STAYS_AWAY = "returns", "leaves again and again", "never returns"


class Leaver(HouseAgent):
    """Goes away, with turns unanswered, if it is behind after a third of the games."""

    def __init__(self, may_leave: bool) -> None:
        super().__init__(noisy(0.1))
        self._may_leave, self.pace = may_leave, Pace(0.1, max_turns=4)
        self.pace.turns, self.pace.quickest = 4, 0.0

    async def ask(self, waiting: Sequence[Seat]) -> Reply:
        match = waiting[0].game.match
        is_due = self._may_leave and match.games_played >= match.games / 3
        if is_due and sum(game[0] for deal in match.scores for game in deal) < 0:
            away = BotAwayError(saw_turns=True)
            away.unanswered = list(waiting)
            raise away
        return await super().ask(waiting)


async def score(variant: Variant, seed: int, habit: str | None) -> float:
    saved: list[bytes] = []
    may_leave = habit is not None
    while True:
        players = [Player("far", partial(Leaver, may_leave)), *[house_player(FILLER)] * (variant.players - 1)]
        match = Match(variant, players, MatchDeals(new_key(str(seed)), variant.players, 1), variant.match_deals)
        saving = SavedMatch(match)
        for data in saved:
            saving.resume(data)
        tables = FreshTables([match])
        if saved and habit == STAYS_AWAY:
            tables.give_up_on(players[0], Offence(FaultKind.DISCONNECTED))
        await tables.play()
        if match.finished:
            return match.evidence_by_position().means()[0]
        saved, may_leave = [*saved[:-1], saving.take_news(), saving.suspension() or b""], habit == KEEPS_LEAVING


def report(spec: str) -> str:
    async def scores(habit: str | None) -> list[float]:
        return await asyncio.gather(*(score(parse_spec(spec), seed, habit) for seed in range(MATCHES)))

    steady, lines = asyncio.run(scores(None)), [f"{spec}: the gain in score of a bot that leaves when behind, and then"]
    for habit in (RETURNS, KEEPS_LEAVING, STAYS_AWAY):
        gains = [left - stayed for left, stayed in zip(asyncio.run(scores(habit)), steady, strict=True)]
        lines.append(f"  {habit:25}{fmean(gains):+.3f} ± {1.96 * stdev(gains) / sqrt(MATCHES):.3f}")
    return "\n".join(lines)
