"""Writes turns and results as the JSON lines that the bridge sends to a program."""

import json
import re
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

from google.protobuf.descriptor import Descriptor, EnumDescriptor, FieldDescriptor
from google.protobuf.message import Message

from arena.protocol.v1 import referee_pb2 as pb

_dumps = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def turn_lines(message: pb.Turns) -> list[str]:
    shared, family = _variant_fields(message.variant), _family(message.variant)
    seconds = message.clock.allowance_seconds / len(message.turns)
    clock = _dumps({"seconds": round(seconds, 6), "bank_seconds": round(message.clock.bank_seconds, 6)})
    return [
        f'{{"type":"turn","legal":{_dumps([action.text for action in turn.legal])},{shared},"game":{turn.game},'
        f'"seat":{turn.seat},"seed":{turn.seed},"clock":{clock},"view":{_dumps(_plain(getattr(turn, family)))},'
        f'"events":{_events(turn)}}}\n'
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


def _family(variant: pb.Variant) -> str:
    return str(variant.WhichOneof("rules"))


def _variant_fields(variant: pb.Variant) -> str:
    family = _family(variant)
    return _dumps({"family": family, "variant": variant.spec, "rules": _plain(getattr(variant, family))})[1:-1]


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
    """Spell SHEEPSHEAD_PHASE_RE_RAP as "re-rap"."""
    prefix_words = len(re.findall("[A-Z]", enum.name))
    return {value.number: "-".join(value.name.lower().split("_")[prefix_words:]) for value in enum.values}


def _number(value: float) -> float:
    """Write 3 for 3.0, which a shell could not count with."""
    return int(value) if value.is_integer() else value
