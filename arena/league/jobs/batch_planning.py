"""Chooses which of a tournament's waiting matches a worker takes.

A process plays one rotation of any number of matches, so a batch costs one start for each bot and rotation, however
large it is. Batches are therefore large, within the worker's memory and its share of the work.
"""

import heapq
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from arena.league.tournaments.costs import Cost, batch_count
from arena.referee.dispatcher import GAMES_IN_FLIGHT

_SLOW = 10
_IN_FLIGHT_A_BOT = 72
"""A whole rotation of a default round, if that can be. Games that are left for a second wave double the messages."""
IN_FLIGHT_SECONDS = 10.0
"""The most work that the games in flight should come to. A pause waits for them, and a killed worker loses them."""
_IN_FLIGHT_SECONDS_A_BOT, _MOST_IN_FLIGHT_SECONDS = 0.4, 60.0
"""Many bots need more, or their messages would be nearly empty. Starting them again costs about as much."""


class Candidate(NamedTuple):
    id: int
    players: Sequence[int]
    games: float
    """Those that are left."""


class Room(NamedTuple):
    """What a worker can take."""

    memory_mb: float
    processes: int
    batch_seconds: float
    workers: int
    """How many are free to share the work, itself among them."""
    machines: int = 1
    """On how many machines those are."""


def play_seconds(match: Candidate, costs: Mapping[int, Cost]) -> float:
    return match.games * sum(costs[player].seconds_a_game for player in match.players)


def choose_batch(waiting: Sequence[Candidate], costs: Mapping[int, Cost], room: Room) -> list[Candidate]:
    """Return at least one of the matches, which are in planned order."""
    seconds = {match.id: play_seconds(match, costs) for match in waiting}
    # A slow bot's matches come last, so that no quick one waits for them.
    a_game = {match.id: seconds[match.id] / match.games for match in waiting}
    slow = _SLOW * min(a_game.values())
    quick = [match for match in waiting if a_game[match.id] <= slow or seconds[match.id] <= room.batch_seconds]
    fitting = within_memory(quick, costs, room)

    play = sum(seconds[match.id] for match in fitting)
    start = len(waiting[0].players) * sum(costs[player].start_seconds for player in _players(fitting))
    # Matches that did not fit are there for the other workers.
    sharing = (room.workers, room.machines) if len(fitting) == len(quick) else (1, 1)
    share = play / batch_count(play, start, room.batch_seconds, *sharing)
    taken, spent = 0, 0.0
    for match in fitting:
        if taken and spent + seconds[match.id] / 2 > share:
            break
        taken, spent = taken + 1, spent + seconds[match.id]
    return fitting[:taken]


def games_in_flight(batch: Sequence[Candidate], costs: Mapping[int, Cost]) -> int:
    """Return enough games to fill every bot's messages, or fewer if they would take too long to finish."""
    a_game = sum(play_seconds(match, costs) for match in batch) / sum(match.games for match in batch)
    bots = len(_players(batch))
    wanted = max(GAMES_IN_FLIGHT, _IN_FLIGHT_A_BOT * bots)
    seconds = max(IN_FLIGHT_SECONDS, min(_IN_FLIGHT_SECONDS_A_BOT * bots, _MOST_IN_FLIGHT_SECONDS))
    return max(min(wanted, int(seconds / a_game) if a_game else wanted), 1)


def _players(matches: Sequence[Candidate]) -> set[int]:
    return {player for match in matches for player in match.players}


def within_memory(matches: list[Candidate], costs: Mapping[int, Cost], room: Room) -> list[Candidate]:
    """Return the matches among a set of bots that fits. Each step adds the match that needs the least more memory."""
    hosted = {player for player in _players(matches) if costs[player].memory_mb}
    if sum(costs[player].memory_mb for player in hosted) <= room.memory_mb and len(hosted) <= room.processes:
        return matches
    absent = [hosted.intersection(match.players) for match in matches]
    tables_of = defaultdict(list)
    for index, players in enumerate(absent):
        for player in players:
            tables_of[player].append(index)

    def more_memory(index: int) -> float:
        return sum(costs[player].memory_mb for player in absent[index])

    queue = [(0.0, 0), *((more_memory(index), index) for index in range(1, len(matches)))]
    heapq.heapify(queue)
    chosen: set[int] = set()
    memory, processes = 0.0, 0
    while queue:
        _, index = heapq.heappop(queue)
        memory_then, processes_then = memory + more_memory(index), processes + len(absent[index])
        if chosen and absent[index] and (memory_then > room.memory_mb or processes_then > room.processes):
            continue
        chosen.add(index)
        memory, processes = memory_then, processes_then
        for player in list(absent[index]):
            for other in tables_of[player]:
                absent[other].discard(player)
                heapq.heappush(queue, (more_memory(other), other))
    return [matches[index] for index in sorted(chosen)]
