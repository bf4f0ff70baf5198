"""Answers the referee's messages on behalf of a Bot, and says when the server's rules are not this SDK's."""

import re
import sys
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache
from typing import Any

from arena import __version__
from arena.games.actions import action, clean_note
from arena.games.errors import ArenaError, GameError
from arena.games.families import game_fault
from arena.games.game import Event, Variant
from arena.games.variants import parse_spec
from arena.protocol.families import Codec, codec_for, plain_codec
from arena.protocol.turns import decode_event
from arena.protocol.v1 import referee_pb2 as pb
from arena_sdk.bot import (
    Bot,
    PlainTurn,
    Result,
    Turn,
    ask_many,
    choice_index,
    illegal_answer,
    instance_of,
    outcomes,
    tell_results,
)

NO_CHOICE = 2**32 - 1
_REMEDY = "Install the SDK that the server's home page offers."
_MOST_TRACEBACKS = 3


@lru_cache(maxsize=8192)
def _event(serialised: bytes) -> Event:
    return decode_event(pb.Event.FromString(serialised))


def _events(message: pb.Turn | pb.Result) -> list[Event]:
    # The same events recur, and looking one up by its bytes is three times quicker than reading its fields.
    return [_event(event.SerializeToString()) for event in message.events[:]]


@lru_cache(maxsize=256)
def load_game(spec: str) -> tuple[Variant, Codec] | None:
    """Return a variant and its codec, or None if its game is missing or broken here."""
    try:
        variant = parse_spec(spec)
        return variant, codec_for(variant)
    except ArenaError:
        return None


def game_of(message: pb.Variant, mismatch: str | None) -> tuple[Variant | None, Codec | None]:
    """A game whose views are plain data can be played without its code, though not searched."""
    if game := load_game(message.spec):
        return game
    if not message.HasField("plain"):
        return None, None
    from arena.protocol.plain_games import outline_of

    return outline_of(message, mismatch or ""), plain_codec()


def rules_mismatch(spec: str, rules_version: int | None = None) -> str | None:
    """Return how a variant of the server's differs from what this SDK knows, and the remedy."""
    try:
        own = parse_spec(spec).rules_version
    except GameError as error:
        return f"The server plays {spec:.200}, but here {error}. {_REMEDY}"
    except ArenaError:
        return f"The server's rules are newer than this SDK, which does not know {spec:.200}. {_REMEDY}"
    if not rules_version or rules_version == own:
        return None
    return (
        f"The server's rules differ from this SDK's: it plays {spec:.200} by rules version {rules_version}, "
        f"and the SDK has version {own}. {_REMEDY}"
    )


def release_mismatch(server_version: str) -> str | None:
    """Return a warning if the server is of a later release."""
    if _numbers(server_version) <= _numbers(__version__):
        return None
    return f"The server ({server_version}) is newer than this SDK ({__version__}), and its rules may be too. {_REMEDY}"


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


class RulesCheck:
    """Checks the variant of each message, and prints each mismatch once.

    The bot plays on regardless: the legal actions come from the server, and other variants may not have changed.
    """

    def __init__(self) -> None:
        self._seen: dict[tuple[str, int], str | None] = {}

    def mismatch(self, variant: pb.Variant) -> str | None:
        key = variant.spec, variant.rules_version
        if key not in self._seen:
            self._seen[key] = rules_mismatch(*key)
            if self._seen[key]:
                print(self._seen[key], file=sys.stderr)
        return self._seen[key]


class _Batch:
    """What the turns of one message share."""

    def __init__(self, message: pb.Turns, memories: dict[int, dict[Any, Any]], mismatch: str | None) -> None:
        self.spec, self.mismatch = message.variant.spec, mismatch
        self.variant, self.codec = game_of(message.variant, mismatch)
        self.seconds = message.clock.allowance_seconds / max(len(message.turns), 1)
        self.bank_seconds = message.clock.bank_seconds
        self.memories = memories
        self.notes: dict[int, str] = {}
        """By turn id."""


class _ReceivedTurn(Turn):
    """Decodes only what the bot looks at."""

    def __init__(self, message: pb.Turn, batch: _Batch) -> None:
        self._message = message
        self._batch = batch
        if batch.variant:
            self.variant = batch.variant
        self.game = message.game
        self.seat = message.seat
        self.seed = message.seed
        self.legal = [action(legal.text) for legal in message.legal[:]]
        self.seconds = batch.seconds
        self.bank_seconds = batch.bank_seconds

    @cached_property
    def view(self) -> Any:
        codec = self._batch.codec
        if not codec:
            raise ArenaError(self._batch.mismatch)
        return codec.decode_view(getattr(self._message, codec.field), self.variant)

    @cached_property
    def events(self) -> list[Event]:
        return _events(self._message)

    @property
    def memory(self) -> dict[Any, Any]:
        return self._batch.memories.setdefault(self.game, {})

    def attach_note(self, note: str | Mapping[Any, Any]) -> None:
        self._batch.notes[self._message.id] = _note_text(note)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle the turn's own values, without the message and the other games' memories."""
        said = {name: value for name, value in vars(self).items() if name not in ("_message", "_batch")}
        return PlainTurn, (), said | {"view": self.view, "events": self.events, "memory": self.memory}


class _UnknownTurn(_ReceivedTurn):
    """A turn of a variant that this SDK does not know. It fails only a bot that asks for the variant or the view."""

    @cached_property
    def variant(self) -> Variant:  # type: ignore[override]
        raise ArenaError(self._batch.mismatch)

    def __repr__(self) -> str:
        return f"Turn({self._batch.spec}, seat {self.seat}, legal={self.legal})"


class Session:
    def __init__(self, bot: Bot | type[Bot]) -> None:
        self.bot = instance_of(bot)
        self._memories: dict[int, dict[Any, Any]] = {}
        self._last: pb.Answers | None = None
        self._tracebacks = 0
        self._rules = RulesCheck()

    def handle(self, message: pb.PlayResponse) -> pb.Answers | None:
        kind = message.WhichOneof("message")
        if kind == "turns":
            # After a dropped stream the same turns come again, and memory must not see them twice.
            if self._last is None or self._last.id != message.turns.id:
                self._last = self._answer(message.turns)
            return self._last
        if kind == "results":
            self._report(message.results)
        elif kind == "strike":
            print(f"Strike: {message.strike.cause}", file=sys.stderr)
        return None

    def _answer(self, message: pb.Turns) -> pb.Answers:
        batch = _Batch(message, self._memories, self._rules.mismatch(message.variant))
        kind = _ReceivedTurn if batch.variant else _UnknownTurn
        turns = [kind(turn, batch) for turn in message.turns[:]]
        offered = [tuple(turn.legal) for turn in turns]
        answers = pb.Answers(id=message.id)
        choices = []
        for index, (legal, answer) in enumerate(zip(offered, self._decide(turns), strict=True)):
            choice = choice_index(batch.variant, legal, answer)
            if isinstance(answer, _Crash) and answer.is_the_games:
                choice = turns[index].seed % len(legal)
                batch.notes[message.turns[index].id] = f"A random move, since {answer.summary}"
            elif isinstance(answer, _Crash):
                answers.crashed_turns.append(message.turns[index].id)
                answers.note = answer.summary
            elif choice is None and not answers.note:
                answers.note = illegal_answer(legal, answer)
            choices.append(NO_CHOICE if choice is None else choice)
        answers.choices.extend(choices)
        if batch.notes:
            answers.turn_notes.extend(batch.notes.get(turn.id, "") for turn in message.turns)
        if answers.note and batch.mismatch and batch.mismatch not in answers.note:
            answers.note = f"{batch.mismatch} {answers.note}"
        return answers

    def _decide(self, turns: Sequence[Turn]) -> list[object]:
        """Ask the bot. An exception costs only the matches of the turns that it was deciding."""
        if type(self.bot).act_many is not Bot.act_many:
            try:
                return ask_many(self.bot, turns)
            except Exception as error:
                return [self._crash(error)] * len(turns)
        decided: list[object] = []
        for turn in turns:
            try:
                decided.append(self.bot.act(turn))
            except Exception as error:
                decided.append(self._crash(error))
        if (awaited := outcomes(self.bot, decided)) is decided:
            return decided
        return [self._crash(each) if isinstance(each, BaseException) else each for each in awaited]

    def _crash(self, error: BaseException) -> "_Crash":
        self._tracebacks += 1
        if self._tracebacks <= _MOST_TRACEBACKS:
            import traceback  # Few bots need it, and it slows every start.

            # The first frame is the SDK's.
            traceback.print_exception(type(error), error, error.__traceback__ and error.__traceback__.tb_next)
        if fault := game_fault(error):
            return _Crash(str(fault), is_the_games=True)
        return _Crash(f"{type(error).__name__}: {error}".encode(errors="replace").decode()[:500])

    def _report(self, message: pb.Results) -> None:
        listening = type(self.bot).game_over is not Bot.game_over
        variant, _ = game_of(message.variant, self._rules.mismatch(message.variant))
        ended = []
        for result in message.results:
            memory = self._memories.pop(result.game, {})
            if listening and variant:
                events = _events(result)
                scores = tuple(result.scores)
                ended.append(Result(variant, result.game, result.seat, scores, events, memory, result.forfeited))
        tell_results(self.bot, ended)


class _Crash:
    def __init__(self, summary: str, is_the_games: bool = False) -> None:
        self.summary = summary
        self.is_the_games = is_the_games
        """The game's own code failed in the bot's search. That costs the bot its choice, and not its match."""


def _note_text(note: object) -> str:
    """Return a note as it is sent. A dict has a line for each entry, and the highest first if all are numbers."""
    if not isinstance(note, Mapping):
        return "" if note is None else clean_note(str(note))
    values = {key: _number(value) for key, value in note.items()}
    numbers = {key: value for key, value in values.items() if value is not None}
    if len(numbers) < len(note):
        return clean_note("\n".join(f"{key}: {value}" for key, value in note.items()))
    best_first = sorted(numbers, key=numbers.__getitem__, reverse=True)
    return clean_note("\n".join(f"{key}: {numbers[key]:.6g}" for key in best_first))


def _number(value: Any) -> float | None:
    """Return the float of whatever has one, as NumPy's and PyTorch's numbers do."""
    try:
        return None if isinstance(value, str | bool) else float(value)
    except (TypeError, ValueError, OverflowError, RuntimeError):
        return None
