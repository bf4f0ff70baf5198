"""Turns records of games into examples to learn from."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from arena.games.actions import Action
from arena.games.checking import check_record
from arena.games.errors import ArenaError, MalformedError, unknown
from arena.games.game import Event
from arena.games.records import Record, read_record_file
from arena.games.replay import steps
from arena.protocol.faults import recorded_faults


class _Decision(NamedTuple):
    view: Any
    """All that the seat knew, as `turn.view` has it."""
    legal: list[Action]
    action: Action
    score: float


class Example(_Decision):
    """One decision, and how the game ended for the seat that made it."""

    _seen: tuple[list[Event], int]
    """The seat's events, which its examples share, and how many had happened."""

    @property
    def events(self) -> list[Event]:
        """All that the seat had seen happen in the game."""
        events, count = self._seen
        return events[:count]


def read_examples(file: str | os.PathLike[str], *, bot: str | None = None) -> Iterator[Example]:
    """Yield the decisions in a file of records, in the order played: every seat's, or only those of the named bot.

    Forced moves are left out, as no bot is asked for them. So are unfinished games, which have no score, and
    moves that the referee made for a bot after a strike or a forfeit.
    A record that cannot be read, or that breaks the rules, raises an ArenaError when it is reached.
    """
    return _examples(Path(file), read_record_file(Path(file)), bot)


def _examples(file: Path, records: Iterator[Record | ArenaError], bot: str | None) -> Iterator[Example]:
    names: set[str] = set()
    bot_played = False
    for number, record in enumerate(records, start=1):
        if isinstance(record, ArenaError):
            raise MalformedError(f"{file}, game {number}: {record}")
        names.update(record.bots or ())
        if not (seats := _seats(record, bot)):
            continue
        bot_played = True
        check = check_record(record)
        if check.error:
            raise MalformedError(f"{file}, game {number}: {check.error}")
        if check.scores is not None:
            yield from _decisions(record, check.actions, check.scores, seats)
    if bot is not None and not bot_played:
        cause = unknown("bot", bot, sorted(names)) if names else "its records name no bots, so leave out `bot`"
        raise ArenaError(f"{file}: {cause}")


def _seats(record: Record, bot: str | None) -> set[int]:
    if bot is None:
        return set(range(record.variant.players))
    return {seat for seat, name in enumerate(record.bots or ()) if name.casefold() == bot.casefold()}


def _decisions(record: Record, actions: list[Action], scores: list[float], seats: set[int]) -> Iterator[Example]:
    state = record.variant.start(record.deal())
    seen: dict[int, list[Event]] = {seat: [] for seat in seats}
    read = dict.fromkeys(seats, 0)
    faults = recorded_faults(record)
    seats, struck = seats - {each.seat for each in faults if each.forfeit}, {each.when for each in faults}
    for index, action in enumerate(steps(state, actions)):
        if (seat := state.to_move) in seats and index not in struck and len(legal := state.legal()) > 1:
            seen[seat] += state.events(seat, read[seat])
            read[seat] = len(state.log or ())
            example = Example(state.view(seat), legal, legal[legal.index(Action(action))], scores[seat])
            example._seen = seen[seat], len(seen[seat])
            yield example
