"""A Bot behind the messages of a real referee."""

import weakref
from collections import Counter
from random import Random

import pytest

from arena.games.variants import default_specs
from arena.protocol.v1 import referee_pb2 as pb
from arena_sdk import Bot
from arena_sdk.session import NO_CHOICE, Session
from tests.sdk.local_play import real_messages


@pytest.fixture(scope="module")
def messages():
    return [pb.PlayResponse.FromString(message) for message in real_messages()]


@pytest.fixture(scope="module")
def batch(messages):
    """The first message with several turns."""
    return next(message for message in messages if len(message.turns.turns) > 1)


@pytest.fixture(scope="module")
def turns(messages):
    received = []
    replay(messages, act=lambda _, turn: received.append(turn) or turn.legal[0])
    return received


def session(**methods):
    return Session(type("Tried", (Bot,), methods))


def replay(messages, **methods):
    """Return all the choices of a bot with these methods."""
    return [choice for answers in map(session(**methods).handle, messages) if answers for choice in answers.choices]


def last_choices(messages):
    return [len(turn.legal) - 1 for message in messages for turn in message.turns.turns]


@pytest.mark.parametrize(
    "respell",
    [str, str.upper, str.lower, lambda text: f"  {text.replace(' ', '  ')}\n", lambda text: text.replace("T", "10")],
)
def test_other_spellings_of_an_action_are_accepted(messages, respell):
    assert replay(messages, act=lambda _, turn: respell(turn.legal[-1])) == last_choices(messages)


def test_face_up_cards_may_be_named_in_any_order(messages):
    def act(_, turn):
        action = turn.legal[-1]
        return " ".join([action.kind, *reversed(action.args)]) if action.kind == "face-up" else action

    assert replay(messages, act=act) == last_choices(messages)


def test_a_bot_that_reorders_or_empties_its_actions_still_plays_the_one_that_it_names(messages):
    assert replay(messages, act=lambda _, turn: turn.legal.reverse() or turn.legal[0]) == last_choices(messages)
    assert replay(messages, act=lambda _, turn: turn.legal.pop()) == last_choices(messages)


@pytest.mark.parametrize("answer", [None, 0, "", "play 1X", "blind 1 6", ["pass"]])
def test_an_illegal_answer_is_reported_with_the_legal_ones(batch, answer):
    answers = session(act=lambda *_: answer).handle(batch)
    assert set(answers.choices) == {NO_CHOICE}
    assert not answers.crashed_turns
    assert repr(answer) in answers.note
    assert batch.turns.turns[0].legal[0].text in answers.note


def test_an_exception_in_act_costs_only_its_own_turn(batch, capsys):
    unlucky = batch.turns.turns[1]
    answers = session(act=lambda _, turn: {}["oops"] if turn.game == unlucky.game else turn.legal[0]).handle(batch)
    assert list(answers.crashed_turns) == [unlucky.id]
    assert list(answers.choices).count(0) == len(batch.turns.turns) - 1
    assert answers.note == "KeyError: 'oops'"
    assert "test_session.py" in capsys.readouterr().err


def test_only_the_first_three_tracebacks_are_printed(messages, capsys):
    replay(messages[:20], act=lambda *_: 1 / 0)
    assert capsys.readouterr().err.count("Traceback") == 3


@pytest.mark.parametrize(
    ("methods", "cause"),
    [
        ({"act_many": lambda *_: 1 / 0}, "ZeroDivisionError"),
        ({"act_many": lambda _, turns: [turns[0].legal[0]]}, "act_many returned 1 actions"),
        ({}, "Tried must define act(self, turn)"),
    ],
)
def test_a_failure_of_the_whole_batch_costs_all_its_turns(batch, methods, cause):
    answers = session(**methods).handle(batch)
    assert list(answers.crashed_turns) == [turn.id for turn in batch.turns.turns]
    assert cause in answers.note


def test_turns_that_are_sent_again_get_the_same_answers_without_troubling_the_bot(batch):
    asked = []
    bot = session(act=lambda _, turn: asked.append(turn) or turn.legal[-1])
    assert bot.handle(batch) == bot.handle(batch)
    assert len(asked) == len(batch.turns.turns)


def test_memory_is_per_game_and_game_over_gets_it_once_for_every_game(messages):
    def act(_, turn):
        turn.memory.setdefault("turns", []).append(turn.game)
        return turn.legal[0]

    results = []
    replay(messages, act=act, game_over=lambda _, result: results.append(result))
    sent = Counter(turn.game for message in messages for turn in message.turns.turns)
    assert sorted(result.game for result in results) == sorted(sent)
    for result in results:
        assert result.memory["turns"] == [result.game] * sent[result.game]
        assert result.events[-1].kind == "hand-ended"


def test_memory_is_freed_when_its_game_ends(messages):
    class Keepsake:
        pass

    alive, most = weakref.WeakSet(), 0

    def act(_, turn):
        alive.add(turn.memory.setdefault("keepsake", Keepsake()))
        return turn.legal[0]

    bot = session(act=act)
    for message in messages:
        bot.handle(message)
        most = max(most, len(alive))
    assert most > 1
    assert not alive


def test_a_state_sampled_from_a_received_turn_agrees_with_it(turns):
    assert {turn.variant.spec for turn in turns} == set(default_specs())
    for turn in turns:
        state = turn.sample_state()
        assert (state.to_move, state.legal(), state.view(turn.seat)) == (turn.seat, turn.legal, turn.view)


def test_a_copy_can_be_played_out_without_changing_the_sample(turns):
    for turn in turns[::20]:
        sample = turn.sample_state()
        state = sample.copy()
        assert state.playout(turn.rng) > 0
        assert state.finished or state.hand == sample.hand + 1
        assert sample.view(turn.seat) == turn.view


def test_samples_differ_in_the_hidden_cards_and_repeat_with_their_seed(turns):
    for spec in default_specs():
        turn = next(turn for turn in turns if turn.variant.spec == spec)
        other = (turn.seat + 1) % turn.variant.players
        first, again, second = (turn.sample_state(Random(seed)).view(other).hand for seed in (1, 1, 2))
        assert first == again != second


@pytest.mark.parametrize(
    ("note", "sent"),
    [
        ({"pass": 0, "pick": 2 / 3}, "pick: 0.666667\npass: 0"),
        ({"plan": "duck", "trumps": 4}, "plan: duck\ntrumps: 4"),
        ("half a pair \ud83c", "half a pair \ufffd"),
        ("🂡" * 10_000, "🂡" * 499 + "…"),
        (0.25, "0.25"),
    ],
    ids=["values", "table", "surrogate", "long", "number"],
)
def test_a_note_is_sent_as_text_in_the_place_of_its_turn(batch, note, sent):
    def act_many(_, turns):
        turns[1].attach_note("replaced")
        turns[1].attach_note(note)
        return [turn.legal[0] for turn in turns]

    answers = session(act_many=act_many).handle(batch)
    assert answers.turn_notes == ["", sent] + [""] * (len(answers.choices) - 2)


def test_a_bot_with_attributes_of_its_own_named_like_notes_sends_none(batch):
    def act(_, turn):
        turn.note = turn.notes = turn.attach_note = "mine"
        return turn.legal[0]

    answers = session(act=act).handle(batch)
    assert answers == pb.Answers(id=batch.turns.id, choices=[0] * len(batch.turns.turns))
