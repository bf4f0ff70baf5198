import pytest

from arena.cli.commands.bot_new import write_starter
from arena.games.variants import default_specs
from tests.harness import needs
from tests.sdk.local_play import play

pytestmark = needs("node", "cc")

SPECS = [*default_specs(), "sheepshead:partner=jack,all_pass=leaster", "shithead:players=2,power.j=skip"]


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("starters")
    for language in ("javascript", "c"):
        write_starter(folder / language, language)
    return {language: play(folder / language, SPECS, deals=12) for language in ("javascript", "c")}


@pytest.mark.parametrize("language", ["javascript", "c"])
def test_a_starter_beats_random_players_at_every_variant(played, language):
    for match in played[language]:
        assert match.conduct[0].faults == []
        assert match.evidence_by_position().ranks()[0] == 1, match.variant.spec


def test_the_two_starters_are_one_strategy(played):
    """So the SDK and the bridge must have shown them the same games."""
    assert [match.actions for match in played["javascript"]] == [match.actions for match in played["c"]]
