"""Plays a batch of matches: one rotation of them all at a time, with many games in flight."""

import asyncio
from collections.abc import Coroutine, Iterable, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any

from arena.referee.hall import Hall, Queue, forfeit
from arena.referee.matches import Match, Place, Player
from arena.referee.seats import BotFaultError, HouseSeat, Reply

GAMES_IN_FLIGHT = 1024
_LINGER_SECONDS = 0.05


async def play_matches(matches: Sequence[Match], in_flight: int = GAMES_IN_FLIGHT) -> None:
    """Fill in the results of matches that share no deal. Bots' faults are results; the host's are raised."""
    for step in range(max(len(match.rotations) for match in matches)):
        await _play_rotation([match for match in matches if step < len(match.rotations)], step, in_flight)


async def _play_rotation(matches: Sequence[Match], step: int, in_flight: int) -> None:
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
            for match in matches:
                forfeit(player, match, fault.offence, Place(match.rotations[step]))

    try:
        await _together(open_seat(player) for player in seats)
        # A message holds the turns of one variant only.
        for _, same_variant in groupby(matches, key=lambda match: match.variant.spec):
            await _Steward(Hall(list(same_variant), step, seats)).play(in_flight)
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


class _Steward:
    """Carries a hall's waiting turns to its seats, and their replies back."""

    def __init__(self, hall: Hall) -> None:
        self._hall = hall
        self._asking = 0

    async def play(self, in_flight: int) -> None:
        self._hall.open(in_flight)
        bots = (self._serve(player, queue) for player, queue in self._hall.queues.items())
        await _together([*bots, self._serve(None, self._hall.substitute)])

    async def _serve(self, player: Player | None, queue: Queue) -> None:
        """Put the waiting turns to one seat, a message at a time, until all games are over."""
        while self._hall.unfinished:
            if not queue.waiting:
                queue.stirred.clear()
                await queue.stirred.wait()
                continue
            try:
                reply = await self._ask(queue)
            except BotFaultError as fault:
                if player is None:
                    raise
                self._hall.dismiss(player, fault.offence)
                return
            self._hall.settle(queue, reply)

    async def _ask(self, queue: Queue) -> Reply:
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
            for other in self._hall.queues.values():
                if other.waiting:
                    other.stirred.set()

    def _may_grow(self, queue: Queue) -> bool:
        return self._asking > 0 and len(queue.waiting) * len(self._hall.queues) < self._hall.in_flight
