"""The starters that need a compiler, each built once in the sandbox."""

from functools import cache

import pytest

from arena.cli.commands.bot_check import with_own_toolchains
from arena.cli.commands.bot_new import write_starter
from arena.cli.local.bots import local_player
from arena.games.variants import default_specs
from arena.hosting.sandbox.detection import detect_sandbox
from arena.settings import Settings
from tests.harness import needs, needs_sandbox
from tests.sdk.local_play import play

pytestmark = [needs_sandbox, needs("cc")]

SPECS = ["sheepshead:partner=jack,all_pass=leaster", *default_specs(), "shithead:players=2,power.j=skip"]
COMPILERS = {"c": "cc", "c++": "c++", "java": "javac", "rust": "rustc"}
every_language = pytest.mark.parametrize(
    "language", [pytest.param(language, marks=needs(compiler)) for language, compiler in COMPILERS.items()]
)
# Reaches the JSON readers with spaces, escapes, other scripts and every type of value.
MORE_PARAMS = r"""
motto = 'say "é" \ 🂡'
rate = -1.5e-7
bold = true
"""


@pytest.fixture(scope="module")
def starter(tmp_path_factory):
    """Returns a language's starter as a player, with any parameters."""
    root = tmp_path_factory.mktemp("starters")

    @cache
    def written(language):
        write_starter(root / language, language)
        with (root / language / "bot.toml").open("a", encoding="utf-8") as manifest:
            manifest.write(MORE_PARAMS)
        return with_own_toolchains(detect_sandbox(), str(root / language))

    def player(language, params=""):
        sandbox = written(language)
        return local_player(f"{root / language}:{params}".rstrip(":"), Settings(home=root / "home"), sandbox)

    return player


@pytest.fixture(scope="module")
def played(starter):
    return cache(lambda language: play(starter(language), SPECS, deals=12))


@every_language
def test_a_starter_beats_random_players_at_every_variant(played, language):
    for match in played(language):
        assert match.conduct[0].faults == []
        assert match.evidence_by_position().ranks()[0] == 1, match.variant.spec


@every_language
def test_the_starters_are_one_strategy(played, language):
    """So each reader of JSON must have seen the same games."""
    assert [match.actions for match in played(language)] == [match.actions for match in played("c")]


@every_language
def test_a_starter_plays_games_from_other_packages(starter, site_packages, language):
    site_packages.install_all()
    assert [match.conduct[0].faults for match in play(starter(language), ["auction", "dice-6"])] == [[], []]


@every_language
def test_parameters_reach_a_starter_and_can_have_it_attach_notes(starter, played, language):
    [eager] = play(starter(language, "pick_above=-1,notes=1"), SPECS[:1], deals=12)
    assert eager.conduct[0].faults == []
    assert eager.actions != played(language)[0].actions
    assert "pass: 0, pick: 1" in {note.text for notes in eager.notes.values() for note in notes}
    assert not any(match.notes for match in played(language))
