"""The texts that a Hello can ask for."""

import pickle

from arena.protocol.v1 import referee_pb2 as pb
from arena_sdk import Bot, play_games
from arena_sdk.session import Session
from tests.sdk.local_play import real_messages


class Reader(Bot):
    def __init__(self):
        self.turns = []

    def act(self, turn):
        self.turns.append(turn)
        return turn.legal[0]


def turns_messages(text):
    return [each for each in map(pb.PlayResponse.FromString, real_messages(text)) if each.HasField("turns")]


def test_the_referee_and_the_sdk_make_the_same_texts_and_pickling_keeps_them():
    for message in turns_messages(text=True):
        session = Session(Reader)
        session.handle(message)
        for sent, turn in zip(message.turns.turns, session.bot.turns, strict=True):
            assert pickle.loads(pickle.dumps(turn)).text == turn.text == sent.text
            assert turn.variant.rules_text == message.turns.variant.rules_text


def test_a_bot_that_does_not_ask_is_sent_neither():
    for message in turns_messages(text=False):
        assert not message.turns.variant.rules_text
        assert not any(turn.text for turn in message.turns.turns)


def test_a_turn_kept_from_a_local_game_tells_its_own_moment():
    reader = Reader()
    play_games("sheepshead", [reader], seed=1)
    first = reader.turns[0]
    assert "Hand 1 of 5" in first.text
    assert first.text == pickle.loads(pickle.dumps(first)).text
