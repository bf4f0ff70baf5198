"""What `arena play` and `arena league` share: playing matches, and giving their records and standings."""

import asyncio
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from arena.cli.rendering.losses import watch_command
from arena.cli.rendering.output import say
from arena.cli.rendering.tables import print_table
from arena.games.records import record_game
from arena.protocol.formatting import interval, signed
from arena.protocol.game_faults import GameFault, add_faults, faults_in_game
from arena.referee.dispatcher import play_matches
from arena.referee.matches import Match


async def play_with_progress(matches: Sequence[Match], advance: Callable[[float, float], None]) -> None:
    async def watch() -> None:
        while True:
            advance(sum(match.games_played for match in matches), sum(match.games for match in matches))
            await asyncio.sleep(0.1)

    watcher = asyncio.create_task(watch())
    try:
        await play_matches(matches)
    finally:
        watcher.cancel()


def write_records(match: Match, file: IO[str]) -> None:
    for deal, rotations in enumerate(match.actions):
        for rotation, actions in enumerate(rotations):
            names = [match.players[position].name for position in match.deals.seating(deal, rotation)]
            game = record_game(
                match.variant, match.deals.deal(deal, rotation), actions, names, match.notes_by_action(deal, rotation)
            )
            add_faults(game, _faults_by_seat(match, deal, rotation))
            file.write(json.dumps(game.to_json()) + "\n")


def _faults_by_seat(match: Match, deal: int, rotation: int) -> Iterator[GameFault]:
    for seat, position in enumerate(match.deals.seating(deal, rotation)):
        yield from faults_in_game(seat, match.conduct[position].faults, deal, rotation)


def print_way_to_watch(record: Path | None) -> None:
    command = watch_command(record) if record else "add --record FILE, then run `arena watch FILE`."
    say(f"To watch the games: {command}")


def print_standings(title: str, standings: Sequence[Mapping[str, Any]]) -> None:
    rows = [
        (
            row["rank"],
            row["bot"] + (" (forfeited)" if row["forfeited"] else ""),
            signed(row["score"]),
            interval(row["low"], row["high"]),
            row["faults"],
            f"{row['milliseconds_a_decision']:.2f} ms",
        )
        for row in standings
    ]
    print_table(title, ("#", "Bot", "Score", "95% interval", "Faults", "A decision"), rows)
