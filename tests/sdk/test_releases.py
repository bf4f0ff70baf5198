"""Bots at a server whose rules are of another release."""

import subprocess
import sys

import pytest

from arena import __version__
from arena.protocol.v1 import referee_pb2 as pb
from arena_sdk import Bot, connect
from arena_sdk.bridge import Bridge
from arena_sdk.session import NO_CHOICE, Session
from tests.harness import needs
from tests.sdk.local_play import real_messages
from tests.sdk.small_server import FAREWELL, grpc_port, javascript_bot

LATER = "shithead:jokers=2"
REMEDY = "Install the SDK that the server's home page offers."
UNKNOWN = f"The server's rules are newer than this SDK, which does not know {LATER}. {REMEDY}"


def message(**changes):
    """Return a real message of Shithead, with these fields of its variant changed."""
    parsed = map(pb.PlayResponse.FromString, real_messages())
    found = next(each for each in parsed if each.turns.variant.spec == "shithead")
    for name, value in changes.items():
        setattr(found.turns.variant, name, value)
    found.turns.id += bool(changes)
    return found


def later_family():
    found = message(spec="whist")
    found.turns.variant.ClearField("rules")
    found.turns.turns[0].ClearField("view")
    return found


class Looking(Bot):
    def act(self, turn):
        return turn.view.hand and turn.legal[1]

    def game_over(self, result):
        assert result.variant.spec


def test_an_unknown_option_costs_only_its_own_turns_and_is_explained(capsys):
    session, later = Session(Looking), message(spec=LATER)
    answers = session.handle(later)
    assert (list(answers.crashed_turns), answers.note) == ([later.turns.turns[0].id], f"ArenaError: {UNKNOWN}")
    assert capsys.readouterr().err.startswith(f"{UNKNOWN}\n")
    assert list(session.handle(message()).choices) == [1]


def test_a_result_of_an_unknown_variant_does_not_end_the_bot():
    results = next(each for each in map(pb.PlayResponse.FromString, real_messages()) if each.HasField("results"))
    results.results.variant.spec = LATER
    assert Session(Looking).handle(results) is None


@pytest.mark.parametrize("later", [lambda: message(spec=LATER), later_family])
def test_a_bot_that_needs_only_the_legal_actions_plays_an_unknown_variant(later):
    blind = type("Blind", (Bot,), {"act": lambda _, turn: repr(turn) and turn.legal[1]})
    assert list(Session(blind).handle(later()).choices) == [1]


def test_another_rules_version_is_reported_once_and_played(capsys):
    session, later = Session(Looking), message(rules_version=99)
    for later.turns.id in (1, 2):
        assert list(session.handle(later).choices) == [1]
    assert capsys.readouterr().err == (
        "The server's rules differ from this SDK's: it plays shithead by rules version 99, "
        f"and the SDK has version {message().turns.variant.rules_version}. {REMEDY}\n"
    )


def test_a_fault_under_another_rules_version_is_reported_with_it():
    note = Session(Bot).handle(message(rules_version=99)).note
    assert note.startswith("The server's rules differ")
    assert "NotImplementedError" in note


def test_the_bridge_outlives_an_unknown_option_and_an_unknown_family(capsys):
    bridge = Bridge([sys.executable, "-uc", "for _ in open(0): print('fold')"])
    try:
        option, family, known = map(bridge.handle, [message(spec=LATER), later_family(), message()])
    finally:
        bridge.close()
    assert (list(option.choices), list(option.crashed_turns)) == ([NO_CHOICE], [])
    assert (len(family.crashed_turns), family.note) == (1, UNKNOWN.replace(LATER, "whist"))
    assert known.note.startswith("it printed 'fold'")
    assert capsys.readouterr().err.splitlines() == [UNKNOWN, family.note]


@pytest.mark.parametrize(("variants", "warnings"), [([], [UNKNOWN]), (["wild"], [UNKNOWN]), (["shithead"], [])])
def test_an_unknown_ladder_is_reported_on_connecting(clean_environment, capsys, variants, warnings):
    ladders = [
        {"variant": "shithead", "name": "shithead", "open": True},
        {"variant": LATER, "name": "wild", "open": True},
        {"variant": "whist", "name": "whist", "open": False},
    ]
    with grpc_port(ladders=ladders) as port:
        connect(Bot, "bot", variants=variants, url=f"127.0.0.1:{port}")
    assert capsys.readouterr().err.splitlines() == [*warnings, FAREWELL]


@pytest.mark.parametrize(("release", "warned"), [("10.0.0", True), (__version__, False), ("0.0.9", False)])
def test_a_later_release_is_reported_on_connecting(clean_environment, capsys, release, warned):
    replies = [pb.PlayResponse(welcome={"server_version": release}), pb.PlayResponse(goodbye={})]
    with grpc_port(play=lambda *_: iter(replies)) as port:
        connect(Bot, "bot", url=f"127.0.0.1:{port}")
    assert (f"The server ({release}) is newer than this SDK" in capsys.readouterr().err) == warned


@needs("node")
def test_a_javascript_bot_is_told_of_an_unknown_family_and_plays_on(clean_environment):
    answers = []

    def play(requests, _context):
        next(requests)
        yield later_family()
        answers.extend(next(requests).answers.choices)
        yield pb.PlayResponse(goodbye={})

    with grpc_port(play=play) as port:
        said = subprocess.run(javascript_bot(f"127.0.0.1:{port}"), capture_output=True, text=True).stderr
    assert said.startswith("The server's rules are newer than this SDK, which does not know whist.")
    assert answers == [0]
