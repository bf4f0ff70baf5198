"""Plays a batch of matches: one rotation of them all at a time, with many games in flight."""

import asyncio
from collections import Counter
from collections.abc import Coroutine, Iterable, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any

from arena.bots.house import heuristic
from arena.games.actions import Action
from arena.referee.games import Chair, Game
from arena.referee.matches import Match, Player
from arena.referee.seats import BotFaultError, HouseSeat, Reply, Seat

GAMES_IN_FLIGHT = 1024
_LINGER_SECONDS = 0.05


async def play_matches(matches: Sequence[Match], in_flight: int = GAMES_IN_FLIGHT) -> None:
    """Fill in the results of matches that share no deal. Bots' faults are results; the host's are raised."""
    for rotation in range(max(match.rotations for match in matches)):
        await _play_rotation([match for match in matches if rotation < match.rotations], rotation, in_flight)


async def _play_rotation(matches: Sequence[Match], rotation: int, in_flight: int) -> None:
    playing = (
        player
        for match in matches
        for player, conduct in zip(match.players, match.conduct, strict=True)
        if not conduct.forfeited
    )
    seats = {player: player.new_seat() for player in dict.fromkeys(playing)}

    async def open_seat(player: Player) -> None:
        try:
            await seats[player].open()
        except BotFaultError as fault:
            _forfeit(player, matches, str(fault))

    try:
        await _together(open_seat(player) for player in seats)
        # A message holds the turns of one variant only.
        for _, same_variant in groupby(matches, key=lambda match: match.variant.spec):
            await _Hall(list(same_variant), rotation, seats).play(in_flight)
    finally:
        logs = await asyncio.gather(*(seat.close() for seat in seats.values()))
        for player, log in zip(seats, logs, strict=True):
            if log:
                player.logs.append(log)


async def _together(jobs: Iterable[Coroutine[Any, Any, None]]) -> None:
    """Run the jobs at once. The first failure cancels the others, and is raised as it is."""
    try:
        async with asyncio.TaskGroup() as group:
            for job in jobs:
                group.create_task(job)
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None


def _forfeit(player: Player, matches: Iterable[Match], cause: str) -> None:
    for match in matches:
        for seated, conduct in zip(match.players, match.conduct, strict=True):
            if seated is player:
                conduct.forfeit(cause)


class _Queue:
    """The turns that are waiting for one seat."""

    def __init__(self, seat: Seat) -> None:
        self.seat = seat
        self.waiting: list[Chair] = []
        self.stirred = asyncio.Event()


class _Hall:
    """All the games of one variant in one rotation."""

    def __init__(self, matches: Sequence[Match], rotation: int, seats: dict[Player, Seat]) -> None:
        self._queues = {player: _Queue(seat) for player, seat in seats.items()}
        self._substitute = _Queue(HouseSeat(heuristic))
        self._unfinished = Counter({match: match.deal_count for match in matches})
        self._in_flight = self._asking = 0
        # Events cost time, and house bots do not read them.
        logged = not all(isinstance(seat, HouseSeat) for seat in seats.values())
        self._unstarted = (Game(match, deal, rotation, logged) for match in matches for deal in range(match.deal_count))

    async def play(self, in_flight: int) -> None:
        for _, game in zip(range(in_flight), self._unstarted, strict=False):
            self._in_flight += 1
            self._advance(game, None)
        bots = (self._serve(player, queue) for player, queue in self._queues.items())
        await _together([*bots, self._serve(None, self._substitute)])

    async def _serve(self, player: Player | None, queue: _Queue) -> None:
        """Put the waiting turns to one seat, a message at a time, until all games are over."""
        while self._unfinished:
            if not queue.waiting:
                queue.stirred.clear()
                await queue.stirred.wait()
                continue
            try:
                reply = await self._ask(queue)
            except BotFaultError as fault:
                if player is None:
                    raise
                _forfeit(player, self._unfinished, str(fault))
                self._hand_over(queue)
                return
            del queue.waiting[: len(reply.chairs)]
            if player is not None:
                self._book(reply, queue)
            for chair, action in zip(reply.chairs, reply.actions, strict=True):
                chair.turns += 1
                self._advance(chair.game, action or self._stand_in(chair))

    async def _ask(self, queue: _Queue) -> Reply:
        """A message costs as much as twenty turns, so a short queue waits for the answers under way."""
        if not isinstance(queue.seat, HouseSeat) and self._may_grow(queue):
            with suppress(TimeoutError):
                async with asyncio.timeout(_LINGER_SECONDS):
                    while self._may_grow(queue):
                        queue.stirred.clear()
                        await queue.stirred.wait()
        self._asking += 1
        try:
            return await queue.seat.ask(queue.waiting)
        finally:
            self._asking -= 1
            for other in self._queues.values():
                if other.waiting:
                    other.stirred.set()

    def _may_grow(self, queue: _Queue) -> bool:
        return self._asking > 0 and len(queue.waiting) * len(self._queues) < self._in_flight

    def _book(self, reply: Reply, queue: _Queue) -> None:
        """Charge a reply's time and faults to the matches that it touched."""
        share = reply.seconds / len(reply.chairs)
        for chair in reply.chairs:
            conduct = chair.game.match.conduct[chair.position]
            conduct.decisions += 1
            conduct.seconds += share
        if not reply.cause:
            return
        for chair in reply.crashed:
            chair.game.match.conduct[chair.position].forfeit(reply.cause)
        unanswered = (chair for chair, action in zip(reply.chairs, reply.actions, strict=True) if not action)
        for match, position in {(chair.game.match, chair.position) for chair in unanswered}:
            if not match.conduct[position].forfeited:
                match.conduct[position].strike(reply.cause)
        self._hand_over(queue)

    def _stand_in(self, chair: Chair) -> Action:
        if chair.game.match.conduct[chair.position].forfeited:
            return heuristic(chair.view(), chair.game.legal, chair.rng())
        return chair.rng().choice(chair.game.legal)

    def _hand_over(self, queue: _Queue) -> None:
        """Move the turns of forfeited matches to the substitute."""
        waiting, queue.waiting = queue.waiting, []
        for chair in waiting:
            self._enqueue(chair)

    def _enqueue(self, chair: Chair) -> None:
        match = chair.game.match
        forfeited = match.conduct[chair.position].forfeited
        queue = self._substitute if forfeited else self._queues[match.players[chair.position]]
        if not queue.waiting:
            queue.stirred.set()
        queue.waiting.append(chair)

    def _advance(self, game: Game, action: Action | None) -> None:
        """Play on until a bot must decide. A game that ends makes room for the next."""
        while (chair := game.advance(action)) is None:
            self._finish(game)
            following = next(self._unstarted, None)
            if following is None:
                self._in_flight -= 1
                return
            game, action = following, None
        self._enqueue(chair)

    def _finish(self, game: Game) -> None:
        match = game.match
        match.add_game(game.deal, [chair.position for chair in game.chairs], game.state, game.actions)
        for chair in game.chairs:
            if queue := self._queues.get(match.players[chair.position]):
                queue.seat.tell(chair, match.conduct[chair.position].forfeited)
        game.chairs.clear()  # They point back to the game, which would then wait for the cycle collector.
        self._unfinished[match] -= 1
        if not self._unfinished[match]:
            del self._unfinished[match]
        if not self._unfinished:
            for queue in (*self._queues.values(), self._substitute):
                queue.stirred.set()
