"""`new_turn` and `recorded_state`, with which an author tests a bot on a chosen position."""

import json
import pickle
from random import Random

import pytest

from arena.conformance.trials import deal_of, played_game
from arena.games.records import record_game
from arena.games.variants import parse_spec
from arena.protocol.conditions import Conditions
from arena.protocol.v1 import referee_pb2 as pb
from arena.referee.linked import Exchange, LinkedAgent
from arena.referee.matches import Player
from arena_sdk import ArenaError, Bot, new_game, new_turn, recorded_state
from arena_sdk.session import Session
from tests.sdk.local_play import Recorder, play


def told(turn):
    """Events are compared as text, since 1 and 1.0 are equal."""
    return turn.variant, turn.seat, turn.legal, type(turn.view), turn.view, repr(turn.events), turn.text


class Listener(Bot):
    def __init__(self):
        self.heard = []

    def act(self, turn):
        self.heard.append(told(turn))
        return turn.rng.choice(turn.legal)


class SessionLink(Recorder):
    def __init__(self, bot):
        super().__init__(text=False)
        self._session = Session(bot)

    async def exchange(self, message_id, message, seconds):
        return Exchange(self._session.handle(pb.PlayResponse.FromString(message)), 0.0)


@pytest.mark.parametrize(
    "spec",
    ["sheepshead:rap=true,blitz=true", "dogfight:jump_in=true,turn_limit=80", "whist", "packed", "auction", "dice-6"],
)
def test_the_turns_are_those_that_the_referee_sends(spec, site_packages):
    site_packages.install_all()
    bot = Listener()
    (match,) = play(Player("listener", lambda: LinkedAgent(SessionLink(bot), Conditions())), [spec], deals=1)
    state, seat, turn, made = match.variant.start(match.deals.deal(0, 0)), bot.heard[0][1], None, []
    for action in match.actions[0][0]:
        if state.to_move == seat and len(state.legal()) > 1:
            made.append(told(turn := new_turn(state, after=turn)))
        state.apply(action)
    assert made == bot.heard


def test_a_first_turn_has_all_the_seats_events_and_later_ones_share_its_memory():
    state = new_game("sheepshead", seed=1)
    state.apply("pick")
    first = new_turn(state)
    assert [event.kind for event in first.events] == ["hand-started", "pick", "blind-cards"]
    state.apply(first.legal[0])
    second = new_turn(state, after=first)
    assert [event.kind for event in second.events] == ["bury", "buried-card"]
    assert second.memory is first.memory is not new_turn(state).memory
    assert (second.game, second.seed, new_turn(state, seed=7).rng.random()) == (first.game, 1, Random(7).random())
    assert told(pickle.loads(pickle.dumps(second))) == told(second)


@pytest.mark.parametrize("spec", ["sheepshead", "shithead"])
def test_a_sample_has_a_turn_too(spec):
    turn = new_turn(new_game(spec, seed=1))
    twin = new_turn(turn.sample_state())
    assert (twin.view, twin.legal, twin.events) == (turn.view, turn.legal, [])


def test_a_state_without_a_turn_and_another_seats_turn_are_refused():
    state = new_game("sheepshead:hands=1", seed=1)
    first = new_turn(state)
    state.apply("pass")
    with pytest.raises(ArenaError, match="an earlier turn that new_turn made for seat 1"):
        new_turn(state, after=first)
    with pytest.raises(ArenaError, match="takes a state, such as new_game returns, and not a SheepsheadView"):
        new_turn(first.view)
    state.playout(Random(1))
    with pytest.raises(ArenaError, match="the game is over"):
        new_turn(state)


def test_a_record_stops_where_it_is_told_to(tmp_path):
    variant, file = parse_spec("sheepshead:hands=2"), tmp_path / "game.json"
    ended, actions = played_game(variant, 1)
    data = record_game(variant, deal_of(1), actions).to_json()
    file.write_text(json.dumps(data))
    assert (recorded_state(file).finished, recorded_state(file).log) == (True, ended.log)
    state = recorded_state(file, hand=2)
    assert (state.hand, state.view(0).passes, state.view(0).picker) == (1, 0, None)
    for action in data["hands"][1]["actions"][:3]:
        state.apply(action)
    assert told(new_turn(state)) == told(new_turn(recorded_state(file, hand=2, action=4)))

    del data["scores"], data["hands"][1]["actions"][3:]
    file.write_text(json.dumps(data))
    assert recorded_state(file).log == state.log
    for hands, message in [
        (data["hands"][:1], "stops before hand 2"),
        ([data["hands"][0] | {"actions": ["rap"]}], "action 1"),
    ]:
        file.write_text(json.dumps(data | {"hands": hands}))
        with pytest.raises(ArenaError, match=message):
            recorded_state(file)
