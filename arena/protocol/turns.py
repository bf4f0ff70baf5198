"""Serialises turns and results for the referee.

Serialised protobuf fields may be concatenated. Events and actions recur endlessly, so each is
serialised once, and a turn is mostly a join of cached bytes: several times faster than building messages.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Final

from arena.games.actions import Action
from arena.games.game import NOBODY, Event, Variant, View
from arena.protocol.families import codec_for, variant_message
from arena.protocol.v1 import referee_pb2 as pb
from arena.protocol.wire import header

_TURN_FIELD: Final[int] = pb.Turns.TURNS_FIELD_NUMBER


def _nested(field: int, message: bytes) -> bytes:
    return header(field, len(message)) + message


def _event_message(event: Event) -> pb.Event:
    seat = None if event.seat == NOBODY else event.seat
    return pb.Event(kind=event.kind, seat=seat, cards=event.cards, numbers=event.numbers)


def decode_event(message: pb.Event) -> Event:
    seat = message.seat if message.HasField("seat") else NOBODY
    return Event(message.kind, seat, tuple(message.cards), tuple(message.numbers))


@lru_cache(maxsize=32768)
def encode_event(event: Event) -> bytes:
    """Return the event as a field of a Turn or, which is the same, of a Result."""
    return pb.Turn(events=[_event_message(event)]).SerializeToString()


@lru_cache(maxsize=4096)
def _turn_action(action: Action) -> bytes:
    return pb.Turn(legal=[pb.Action(text=action, kind=action.kind, args=action.args)]).SerializeToString()


class TurnEncoder:
    """Makes the Turns and Results messages of one variant, as serialised PlayResponses."""

    def __init__(self, variant: Variant) -> None:
        codec = codec_for(variant)
        self._variant = variant_message(variant)
        self._encode_view = codec.encode_view
        self._turn_head = pb.Turn()  # Filling one in is three times quicker than making one.
        self._view_field = pb.Turn.DESCRIPTOR.fields_by_name[codec.field].number

    def turn(self, turn_id: int, game: int, seed: int, view: View, events: bytes, legal: list[Action]) -> bytes:
        encoded_view = self._encode_view(view)
        head = self._turn_head
        head.id, head.game, head.seed, head.seat = turn_id, game, seed, view.seat
        parts = [head.SerializeToString(), header(self._view_field, len(encoded_view)), encoded_view, events]
        for action in legal:
            parts.append(_turn_action(action))
        return _nested(_TURN_FIELD, b"".join(parts))

    def turns(self, message_id: int, clock: pb.Clock, turns: Iterable[bytes]) -> bytes:
        head = pb.Turns(id=message_id, variant=self._variant, clock=clock).SerializeToString()
        return _nested(pb.PlayResponse.TURNS_FIELD_NUMBER, head + b"".join(turns))

    def result(self, game: int, seat: int, scores: Sequence[float], events: bytes, forfeited: bool) -> bytes:
        head = pb.Result(game=game, seat=seat, scores=scores, forfeited=forfeited).SerializeToString()
        return _nested(pb.Results.RESULTS_FIELD_NUMBER, head + events)

    def results(self, results: Iterable[bytes]) -> bytes:
        head = pb.Results(variant=self._variant).SerializeToString()
        return _nested(pb.PlayResponse.RESULTS_FIELD_NUMBER, head + b"".join(results))
