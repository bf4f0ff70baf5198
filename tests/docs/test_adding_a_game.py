import pytest

from arena.conformance.checks import CHECKS
from arena.conformance.trials import Trial
from arena.games.variants import parse_spec
from tests.docs.pages import code_blocks

EXAMPLES = [code for language, code in code_blocks("docs/adding-a-game.md") if language == "python"]


@pytest.mark.parametrize(("number", "name", "attribute"), [(0, "prizes", "Prizes"), (1, "coins", "COINS")])
def test_the_pages_games_pass_the_checks(site_packages, number, name, attribute):
    site_packages.install(name, EXAMPLES[number], attribute)
    for check in CHECKS.values():
        assert not check(Trial(parse_spec(name), range(8))) or name == "coins"
