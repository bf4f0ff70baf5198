"""Puts a recorded turn to a bot again, in this process, so that debuggers work."""

import runpy
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import chdir, contextmanager
from itertools import count
from pathlib import Path
from typing import NamedTuple

from arena.games.actions import Action
from arena.games.checking import check_record
from arena.games.errors import ArenaError, MalformedError
from arena.games.game import State
from arena.games.records import Record, read_record_file
from arena.games.replay import choices, state_after
from arena_sdk.bot import Bot, Turn
from arena_sdk.runner import run_instead
from arena_sdk.training import LocalSeat, LocalTurn, as_bot, decide, is_house


class ReplayedTurn(NamedTuple):
    turn: Turn
    answer: Action
    """What the bot chooses now."""
    recorded: Action
    """What was played in the record."""
    earlier_turns: int
    earlier_changed: int
    """How many of the seat's earlier turns the bot now answers otherwise. The game follows the record regardless."""


def replay_turn(
    file: str | Path, bot: Bot | type[Bot] | str | Path, *, game: int = 1, hand: int = 1, action: int
) -> ReplayedTurn:
    """Ask a bot for one decision of a file of records. Games, hands, and actions within a hand count from 1.

    `bot` is a Bot, its class, a house bot's name, or the path of a script that calls `run`. It is first given the
    seat's earlier turns of that game, with `breakpoint()` switched off, so that `turn.memory` is as it was.
    Its exceptions pass through. The clock, whatever the bot kept from other games, and the other turns of its batch
    are not restored.
    """
    turns = _turns_until(_read(Path(file), game), hand, action)
    if isinstance(bot, Path) or (isinstance(bot, str) and not is_house(bot)):
        return _with_script_bot(Path(bot), lambda found: _ask_each(found, turns))
    return _ask_each(as_bot(bot), turns)


def recorded_state(file: str | Path, *, game: int = 1, hand: int | None = None, action: int | None = None) -> State:
    """Return a recorded game as it stood before an action, counted as for `replay_turn`.

    With only a `hand`, that is before its first action. With neither, it is where the record stops.
    """
    record = _read(Path(file), game)
    if hand is None and action is None:
        check = check_record(record)
        if check.error:
            raise ArenaError(f"the game cannot be replayed that far: {check.error}")
        if check.scores is None and len(check.hands) == len(record.hands):
            raise ArenaError(f"the record stops before hand {len(record.hands) + 1}, whose cards it does not list")
        actions = check.actions
    else:
        actions = _actions_until(record, 1 if hand is None else hand, 1 if action is None else action)[:-1]
    state = record.variant.start(record.deal())
    for each in actions:
        state.apply(each)
    return state


def _read(file: Path, game: int) -> Record:
    number = 0
    for number, record in enumerate(read_record_file(file), start=1):
        if number == game:
            if isinstance(record, ArenaError):
                raise MalformedError(f"game {game}: {record}")
            return record
    raise ArenaError(f"there is no game {game}: {file} holds {number}")


def _actions_until(record: Record, hand: int, action: int) -> list[Action]:
    """Return the game's actions up to and including this one."""
    check = check_record(record)
    if not 1 <= hand <= len(record.hands):
        raise ArenaError(f"there is no hand {hand}: the game has hands 1 to {len(record.hands)}")
    index = sum(len(earlier.actions) for earlier in record.hands[: hand - 1]) + action - 1
    if action < 1 or index >= len(record.actions()):
        raise ArenaError(f"there is no action {action}: hand {hand} has {len(record.hands[hand - 1].actions)}")
    if index >= len(check.actions):
        raise ArenaError(f"the game cannot be replayed that far: {check.error}")
    return check.actions[: index + 1]


def _turns_until(record: Record, hand: int, action: int) -> list[tuple[Turn, Action]]:
    """Return the turns of the seat that made the decision, up to that one, each with what it played."""
    actions = _actions_until(record, hand, action)
    state = state_after(record.variant, record.deal(), actions[:-1])
    if len(state.legal()) == 1:
        raise ArenaError(f"hand {hand}, action {action} ({actions[-1]}) was forced, so no bot was asked")
    return list(_turns_of(record, state.to_move, actions))


def _turns_of(record: Record, seat: int, actions: Sequence[Action]) -> Iterator[tuple[Turn, Action]]:
    game_id, seeds = _ids(record, seat)
    state = record.variant.start(record.deal())
    local_seat = LocalSeat(record.variant, state, game_id, seat)
    for choice in choices(state, actions, seat):
        seed = next(seeds, None)
        if seed is None:
            raise MalformedError('the record\'s "turns" has too few "seeds"; save it again, or remove "turns"')
        yield LocalTurn(local_seat, choice.legal, seed), Action(choice.played)


def _ids(record: Record, seat: int) -> tuple[int, Iterator[int]]:
    """Return the seat's id for the game and its seed for each turn, which `compare` and `review` save as "turns"."""
    match record.extra.get("turns"):
        case {"seat": int(holder), "game": int(game_id), "seeds": [*seeds]} if all(type(s) is int for s in seeds):
            if holder == seat:
                return game_id, iter(seeds)
        case None:
            pass
        case _:
            raise MalformedError('the record\'s "turns" must hold a "seat", a "game" and "seeds", in whole numbers')
    warnings.warn(f"The record has no seeds for seat {seat}, so turn.rng is not as it was in the game.", stacklevel=1)
    return 0, count()


def _ask_each(bot: Bot, turns: Sequence[tuple[Turn, Action]]) -> ReplayedTurn:
    *earlier, (turn, recorded) = turns
    hook, sys.breakpointhook = sys.breakpointhook, lambda *_, **__: None
    try:
        changed = sum(decide(bot, [past]) != [played] for past, played in earlier)
    finally:
        sys.breakpointhook = hook
    return ReplayedTurn(turn, decide(bot, [turn])[0], recorded, len(earlier), changed)


def _with_script_bot(script: Path, use: Callable[[Bot], ReplayedTurn]) -> ReplayedTurn:
    """Run the script as the arena would, and take over where it calls `run`."""
    if not script.is_file() or script.suffix.lower() != ".py":
        raise ArenaError(f"{script} is not a Python file; give the bot's main script, or its class")
    replayed: list[ReplayedTurn] = []
    script = script.resolve()
    token = run_instead.set(lambda bot: replayed.append(use(as_bot(bot))))
    try:
        with _as_if_started_in(script.parent):
            runpy.run_path(str(script), run_name="__main__")
    except SystemExit as ending:
        if ending.code and not replayed:
            raise ArenaError(f"{script.name} called sys.exit({ending.code!r}) before it had answered") from None
    finally:
        run_instead.reset(token)
    if not replayed:
        raise ArenaError(f"{script.name} ended without an answer; it must call arena_sdk.run(YourBot)")
    return replayed[0]


@contextmanager
def _as_if_started_in(folder: Path) -> Iterator[None]:
    """Afterwards the folder's modules are forgotten, since another version of the bot has modules of the same names."""
    argv, path, known = sys.argv, sys.path.copy(), set(sys.modules)
    sys.argv = argv[:1]
    sys.path.insert(0, str(folder))
    try:
        with chdir(folder):
            yield
    finally:
        sys.argv, sys.path[:] = argv, path
        for name in set(sys.modules) - known:
            top = name.partition(".")[0]
            if top not in known and ((folder / top).is_dir() or (folder / f"{top}.py").is_file()):
                del sys.modules[name]
