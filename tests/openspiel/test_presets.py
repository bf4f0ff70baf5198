"""A spec names a game that fits, or is refused with the reason. No option harms the process that reads it."""

import subprocess
import sys

import pyspiel
import pytest

from arena.games.errors import GameMissingError, VariantError
from arena.games.variant_files import load_variant
from arena.games.variants import default_specs, parse_spec
from arena.openspiel import trial
from arena.openspiel.rules import rules_version
from arena.protocol.wire import VARIANTS_VARIABLE


def test_every_registered_game_plays_or_is_refused():
    played = []
    for name in pyspiel.registered_names():
        try:
            variant = parse_spec(f"openspiel-{name}")
        except VariantError as error:
            assert "does not fit the arena: it" in str(error)
        else:
            trial.play_some(variant, actions=1)
            played.append(name)
    assert {"kuhn_poker", "hearts", "gin_rummy", "skat", "tic_tac_toe", "backgammon"} < set(played)
    assert len(played) >= 60 and len(default_specs()) == 5


@pytest.mark.parametrize(
    ("spec", "reason"),
    [
        ("goofspiel", "move simultaneously"),
        ("oh_hell", "general-sum"),
        ("blackjack", "only one player"),
        ("pig:players=1", "only one player|two players"),
        ("zerosum", "made from another game"),
        ("efg_game:filename=rules.efg", "does not fit"),
        ("bridge", "use_double_dummy_result=false"),
        ("kuhn", "did you mean 'openspiel-kuhn_poker'"),
        ("kuhn_poker:player=3", "did you mean 'players'"),
        ("kuhn_poker:players=3,Players=3", "given twice"),
        ("kuhn_poker:players", "whole number from 0 to 10000, not ''"),
        ("kuhn_poker:players=-3", "whole number"),
        ("kuhn_poker:players=99999999999", "whole number"),
        ("go:komi=nan", "a number such as 7.5"),
        ("hearts:pass_cards=2", "true or false"),
        ("chess:chess960=(game=x)", "true or false"),
        ("universal_poker:betting=limit\nstack = 1", "one word"),
        ("dark_chess:fen=8", "does not offer the option fen"),
        ("kuhn_poker:players=11", "cannot be played with these options: .*num_players"),
        ("universal_poker:numRanks=99", "cannot be played with these options"),
        ("gin_rummy:hand_size=2", "no legal action"),
        ("gomoku:dims=9", "too large or too slow"),
        ("mnk:m=10000,n=10000", "too large or too slow"),
    ],
)
def test_a_game_or_an_option_that_does_not_fit_is_refused_with_the_reason(spec, reason):
    with pytest.raises(VariantError, match=reason):
        parse_spec(f"openspiel-{spec}")


def test_a_spec_has_openspiels_spelling_and_no_defaults(tmp_path):
    assert parse_spec("OpenSpiel-Kuhn_Poker: Players = 02").spec == "openspiel-kuhn_poker"
    (file := tmp_path / "poker.toml").write_text(
        'preset = "openspiel-universal_poker"\nnumRanks = 8\nstack = "900 900"'
    )
    variant = load_variant(str(file)).variant
    assert variant.spec == "openspiel-universal_poker:numRanks=8,stack=900 900"
    assert (variant.family, variant.score_limit) == ("openspiel-universal_poker", 900)


def test_a_bot_does_not_try_again_what_its_referee_plays(monkeypatch):
    monkeypatch.setenv(VARIANTS_VARIABLE, "openspiel-kuhn_poker:players=5")
    monkeypatch.setattr(sys, "executable", "false")
    assert parse_spec("openspiel-kuhn_poker:players=5").players == 5
    with pytest.raises(VariantError):
        parse_spec("openspiel-kuhn_poker:players=6")


def test_each_release_of_openspiel_has_its_own_rules_version():
    assert [rules_version(each) for each in ("2.0.2", "2.1", "2.0.15rc1")] == [1020002, 1020100, 1020015]


def test_without_the_package_the_error_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspiel", None)
    with pytest.raises(GameMissingError, match="pip install open-spiel"):
        parse_spec("openspiel-nim:is_misere=false")


def test_only_a_spec_of_its_own_imports_openspiel():
    script = (
        "import sys, arena_sdk\n"
        "from arena.games.variants import default_specs, parse_spec\n"
        "from arena.install.games import game_libraries, game_requirements\n"
        "[*map(parse_spec, default_specs())]\n"
        "print(*game_libraries(), *game_requirements(), *(name for name in sys.modules if 'spiel' in name))"
    )
    library, *others = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert library.startswith("pyspiel.") and others == ["open-spiel>=2.0.2", "arena.openspiel"]
