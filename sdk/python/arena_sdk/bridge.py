"""Plays for a program that speaks JSON lines on its standard input and output.

Hosting runs `python -m arena_sdk.bridge [--text] -- COMMAND...` when bot.toml has protocol = "json-lines".
"""

import json
import os
import re
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from typing import Any

from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor
from google.protobuf.message import Message

from arena.games.actions import clean_note
from arena.protocol.v1 import referee_pb2 as pb
from arena_sdk.bot import choice_index
from arena_sdk.piped import PipedProgram, ProgramError
from arena_sdk.runner import play_hosted
from arena_sdk.session import NO_CHOICE, RulesCheck, game_of

_dumps = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class Bridge:
    def __init__(self, command: Sequence[str]) -> None:
        self._program: PipedProgram | None = None
        self._failure = ""
        self._rules = RulesCheck()
        try:
            self._program = PipedProgram(command)
            self._program.wait_until_started()
        except ProgramError as error:
            self._fail(error)

    def handle(self, message: pb.PlayResponse) -> pb.Answers | None:
        kind = message.WhichOneof("message")
        if kind == "turns":
            return self._answer(message.turns)
        if kind == "results" and self._program and message.results.variant.HasField("rules"):
            try:
                self._program.exchange(result_lines(message.results), 0)
            except ProgramError as error:
                self._fail(error)
        elif kind == "strike":
            print(f"Strike: {message.strike.cause}", file=sys.stderr)
        return None

    def _answer(self, message: pb.Turns) -> pb.Answers:
        mismatch = self._rules.mismatch(message.variant)
        if not message.variant.HasField("rules"):  # A later release's family, whose views cannot be read.
            return _crashed(message, mismatch or "")
        if self._program:
            lines, seconds = turn_lines(message), message.clock.allowance_seconds + message.clock.bank_seconds
            try:
                return _answers(message, self._program.exchange(lines, len(lines), seconds))
            except ProgramError as error:
                for line in lines[len(self._program.answers) :][:1]:
                    print(f"The first turn that the program did not answer:\n{line}", end="", file=sys.stderr)
                self._fail(error)
        # The bridge lives on, so that each match's fault report gives the cause.
        return _crashed(message, self._failure)

    def _fail(self, error: ProgramError) -> None:
        if error.status:
            _exit_with(error.status)
        if self._program:
            self._program.kill()
        self._program, self._failure = None, str(error)
        print(f"The program can play no more: {error}.", file=sys.stderr)

    def close(self) -> None:
        if self._program:
            self._program.close()


def _crashed(message: pb.Turns, note: str) -> pb.Answers:
    turn_ids = [turn.id for turn in message.turns]
    return pb.Answers(id=message.id, choices=[NO_CHOICE] * len(turn_ids), crashed_turns=turn_ids, note=note)


def _answers(message: pb.Turns, lines: Sequence[str]) -> pb.Answers:
    answers, chosen = pb.Answers(id=message.id), lines
    if "#" in "".join(lines):
        parts = [_split_note(turn, line) for turn, line in zip(message.turns, lines, strict=True)]
        chosen = [choice.rstrip() for choice, _ in parts]
        answers.turn_notes.extend(clean_note(note.lstrip()) for _, note in parts)
    choices = [_choice(message.variant, turn, line) for turn, line in zip(message.turns, chosen, strict=True)]
    answers.choices.extend(choices)
    if NO_CHOICE in choices:
        wrong = choices.index(NO_CHOICE)
        legal = [action.text for action in message.turns[wrong].legal]
        answers.note = (
            f"it printed {lines[wrong]!r:.100}, which is neither an index from 0 to {len(legal) - 1} "
            f"nor one of {', '.join(legal)}"
        )
    return answers


def _split_note(turn: pb.Turn, line: str) -> tuple[str, str]:
    """Split a line at the first # that is no part of the action."""
    starts = [text for action in turn.legal if "#" in action.text for text in (action.text, _dumps(action.text))]
    start = max(filter(line.startswith, starts), key=len, default="")
    rest, _, note = line[len(start) :].partition("#")
    return start + rest, note


def _choice(variant: pb.Variant, turn: pb.Turn, line: str) -> int:
    """Read an index, or an action's text with or without JSON's quotation marks."""
    with suppress(ValueError):
        if line.isdecimal():
            return int(line) if int(line) < len(turn.legal) else NO_CHOICE
        legal = tuple(action.text for action in turn.legal)
        text = json.loads(line) if line.startswith('"') and line not in legal else line
        if (choice := choice_index(game_of(variant, None)[0], legal, text)) is not None:
            return choice
    return NO_CHOICE


def turn_lines(message: pb.Turns) -> list[str]:
    shared, view = _variant_fields(message.variant), _view_writer(message.variant)
    seconds = message.clock.allowance_seconds / len(message.turns)
    clock = _dumps({"seconds": round(seconds, 6), "bank_seconds": round(message.clock.bank_seconds, 6)})
    rules_text = _dumps(message.variant.rules_text)

    def texts(turn: pb.Turn) -> str:
        return f',"text":{_dumps(turn.text)},"rules_text":{rules_text}' if turn.text else ""

    return [
        f'{{"type":"turn","legal":{_dumps([action.text for action in turn.legal])},{shared},"game":{turn.game},'
        f'"seat":{turn.seat},"seed":{turn.seed},"clock":{clock},"view":{view(turn)},'
        f'"events":{_events(turn)}{texts(turn)}}}\n'
        for turn in message.turns
    ]


def result_lines(message: pb.Results) -> list[str]:
    shared = _variant_fields(message.variant)
    return [
        f'{{"type":"result",{shared},"game":{result.game},"seat":{result.seat},'
        f'"scores":{_dumps(list(map(_number, result.scores)))},"forfeited":{_dumps(result.forfeited)},'
        f'"events":{_events(result)}}}\n'
        for result in message.results
    ]


def _view_writer(variant: pb.Variant) -> Callable[[pb.Turn], str]:
    if (field := str(variant.WhichOneof("rules"))) != "plain":
        return lambda turn: _dumps(_plain(getattr(turn, field)))
    game, codec = game_of(variant, None)
    assert codec
    return lambda turn: turn.plain.data or _dumps(codec.decode_view(turn.plain, game).to_dict())


def _variant_fields(variant: pb.Variant) -> str:
    if (family := str(variant.WhichOneof("rules"))) == "plain":
        family, rules = variant.plain.family, json.loads(variant.plain.options)
    else:
        rules = _plain(getattr(variant, family))
    return _dumps({"family": family, "variant": variant.spec, "rules": rules})[1:-1]


def _events(message: pb.Turn | pb.Result) -> str:
    return f"[{','.join([_event(event.SerializeToString()) for event in message.events])}]"


@lru_cache(maxsize=32768)
def _event(serialised: bytes) -> str:
    """Return an event as JSON. It is cached, as the same few events recur endlessly."""
    return _dumps(_plain(pb.Event.FromString(serialised)))


def _plain(message: Message) -> dict[str, Any]:
    """Return every field under its .proto name; an absent one is None."""
    blank, converters = _layout(message.DESCRIPTOR)
    data = blank.copy()
    for field, value in message.ListFields():
        name, convert = converters[field]
        data[name] = convert(value)
    return data


@cache
def _layout(descriptor: Descriptor) -> tuple[dict[str, Any], dict[FieldDescriptor, tuple[str, Callable[[Any], Any]]]]:
    converters = {field: (field.name, _converter(field)) for field in descriptor.fields}
    blank = {
        name: None if field.has_presence else convert(field.default_value)
        for field, (name, convert) in converters.items()
    }
    return blank, converters


def _converter(field: FieldDescriptor) -> Callable[[Any], Any]:
    convert: Callable[[Any], Any]
    if field.message_type:
        convert = _plain
    elif field.enum_type:
        convert = _spellings(field.enum_type).get
    elif field.type == field.TYPE_DOUBLE:
        convert = _number
    else:  # Slicing is the quickest way to make a list of a repeated field.
        return (lambda values: values[:]) if field.is_repeated else (lambda value: value)
    return (lambda values: [convert(value) for value in values]) if field.is_repeated else convert


def _spellings(enum: EnumDescriptor) -> dict[int, str]:
    """Spell GAME_PHASE_RE_DEAL, of the enum GamePhase, as "re-deal"."""
    prefix_words = len(re.findall("[A-Z]", enum.name))
    return {value.number: "-".join(value.name.lower().split("_")[prefix_words:]) for value in enum.values}


def _number(value: float) -> float:
    """Write 3 for 3.0, which a shell could not count with."""
    return int(value) if value.is_integer() else value


def _exit_with(status: int) -> None:
    """End as the program did, so that the referee reports its exit status or signal."""
    if status < 0:
        with suppress(OSError):  # SIGKILL has no handler to reset.
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    sys.exit(status)


def main(arguments: Sequence[str]) -> None:
    address = os.environ.get("ARENA_REFEREE")
    if text := list(arguments[:1]) == ["--text"]:
        arguments = arguments[1:]
    if len(arguments) < 2 or arguments[0] != "--" or not address:
        sys.exit(
            "The arena starts this bridge, as `python -m arena_sdk.bridge -- COMMAND...`.\n"
            'Put protocol = "json-lines" and run = "COMMAND" in bot.toml, then try `arena play GAME FOLDER`.'
        )
    bridge = Bridge(arguments[1:])
    try:
        play_hosted(address, pb.Hello(text=text), bridge.handle)
    finally:
        bridge.close()


if __name__ == "__main__":
    main(sys.argv[1:])
