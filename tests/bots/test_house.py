from random import Random

import pytest

from arena.bots.house import HOUSE_BOTS, heuristic, house_bot
from arena.conformance.trials import random_game
from arena.games.errors import ArenaError
from arena.games.variants import parse_spec
from tests.games.mixes import SPECS


@pytest.mark.parametrize("spec", SPECS)
def test_every_house_bot_chooses_a_legal_action_in_every_variant(spec):
    for step, state in enumerate(random_game(parse_spec(spec), "house")):
        if not state.finished and step < 200:
            view, legal = state.view(state.to_move), state.legal()
            for policy in HOUSE_BOTS.values() if step in (1, 17) else [heuristic]:
                assert policy(view, legal, Random(step)) in legal


def test_a_house_bot_is_found_by_name_and_a_wrong_name_points_to_the_nearest():
    assert house_bot(" House:Heuristic") is heuristic
    with pytest.raises(ArenaError, match="did you mean 'house:search'"):
        house_bot("house:serch")
