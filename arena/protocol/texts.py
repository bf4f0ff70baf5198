"""Adds the texts that a Hello can ask for to messages that are already serialised, so that other bots pay nothing."""

from arena.games.game import Variant, View
from arena.games.turn_text import turn_text
from arena.protocol.turns import decode_event
from arena.protocol.v1 import referee_pb2 as pb


def with_text(encoded: bytes, variant: Variant, view: View) -> bytes:
    """Return what `TurnEncoder.turn` made of this view, with its text."""
    turns = pb.Turns.FromString(encoded)
    turn = turns.turns[0]
    events = [decode_event(event) for event in turn.events]
    turn.text = turn_text(variant, view, events, [action.text for action in turn.legal])
    return turns.SerializeToString()


def with_rules_text(encoded: bytes, variant: Variant) -> bytes:
    """Return what `TurnEncoder.turns` made, with the text of the rules."""
    message = pb.PlayResponse.FromString(encoded)
    message.turns.variant.rules_text = variant.rules_text
    return message.SerializeToString()
