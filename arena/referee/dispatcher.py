"""Plays a batch of matches: one rotation of them all at a time, with many games in flight."""

import asyncio
from collections.abc import Coroutine, Iterable, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any

from arena.referee.agents import BotFaultError, HouseAgent, Reply
from arena.referee.game_pool import GamePool, Queue, forfeit
from arena.referee.matches import Match, Place, Player

GAMES_IN_FLIGHT = 1024
_GATHER_SECONDS = 0.05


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
    agents = {player: player.new_agent() for player in dict.fromkeys(playing)}

    async def open_agent(player: Player) -> None:
        try:
            await agents[player].open()
        except BotFaultError as fault:
            for match in matches:
                forfeit(player, match, fault.offence, Place(match.rotations[step]))

    try:
        await _together(open_agent(player) for player in agents)
        # A message holds the turns of one variant only.
        for _, same_variant in groupby(matches, key=lambda match: match.variant.spec):
            await Dispatcher(GamePool(list(same_variant), step, agents)).play(in_flight)
    finally:
        logs = await asyncio.gather(*(agent.close() for agent in agents.values()))
        for player, log in zip(agents, logs, strict=True):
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


class Dispatcher:
    """Carries a pool's waiting turns to its agents, and their replies back."""

    def __init__(self, pool: GamePool) -> None:
        self._pool = pool
        self._asking = 0

    async def play(self, in_flight: int) -> None:
        self._pool.open(in_flight)
        bots = (self._serve(player, queue) for player, queue in self._pool.queues.items())
        await _together([*bots, self._serve(None, self._pool.substitute)])

    async def _serve(self, player: Player | None, queue: Queue) -> None:
        """Put the waiting turns to one agent, a message at a time, until all games are over."""
        while self._pool.unfinished:
            if not queue.waiting:
                queue.changed.clear()
                await queue.changed.wait()
                continue
            try:
                reply = await self._ask(queue)
            except BotFaultError as fault:
                if player is None:
                    raise
                self._pool.dismiss(player, fault.offence)
                return
            self._pool.apply_reply(queue, reply)

    async def _ask(self, queue: Queue) -> Reply:
        """Send the queue's turns. A short queue first waits for more, as a message costs as much as twenty turns."""
        if not isinstance(queue.agent, HouseAgent) and self._may_grow(queue):
            with suppress(TimeoutError):
                async with asyncio.timeout(_GATHER_SECONDS):
                    while self._may_grow(queue):
                        queue.changed.clear()
                        await queue.changed.wait()
        self._asking += 1
        try:
            return await queue.agent.ask(queue.waiting)
        finally:
            self._asking -= 1
            for other in self._pool.queues.values():
                if other.waiting:
                    other.changed.set()

    def _may_grow(self, queue: Queue) -> bool:
        return self._asking > 0 and len(queue.waiting) * len(self._pool.queues) < self._pool.in_flight
