from random import Random

import pytest

from arena.games.deals import KeyedDeal
from arena.games.variants import parse_spec
from arena.league.errors import LimitError
from arena.league.use_cases.matches import Game
from arena.protocol.v1 import league_pb2 as pb
from arena.web.games import MOST_ACTIONS, packed_frames, table_names


def random_game(spec):
    variant, deal, rng, actions = parse_spec(spec), KeyedDeal(b"key"), Random(1), []
    state = variant.start(deal)
    while not state.finished:
        actions.append(rng.choice(state.legal()))
        state.apply(actions[-1])
    return Game(pb.Match(), variant, deal, list(range(variant.players)), actions, state.scores())


@pytest.mark.parametrize("spec", ["dogfight:jump_in=true,hands=2", "sheepshead:blitz=true,rap=true,hands=12"])
def test_a_move_has_the_same_number_in_every_view_though_a_seat_misses_some(spec):
    game = random_game(spec)
    movers = {move: (hand, mover) for move, hand, mover, *_ in packed_frames(game, None)["frames"]}
    assert list(movers) == list(range(len(movers)))
    missed = 0
    for seat in game.seating:
        seen = packed_frames(game, seat)["frames"]
        assert all(movers[move] == (hand, mover) for move, hand, mover, *_ in seen)
        missed += len(movers) - len(seen)
    assert missed


def test_a_game_too_long_to_draw_is_refused_with_a_remedy():
    game = random_game("sheepshead")._replace(actions=["pass"] * (MOST_ACTIONS + 1))
    with pytest.raises(LimitError, match="arena replay show"):
        packed_frames(game, None)


def test_a_bot_that_holds_several_positions_is_numbered():
    match = pb.Match(players=[pb.MatchPlayer(bot=bot) for bot in ("house:random", "ada", "house:random")])
    assert table_names(match) == ["house:random 1", "ada", "house:random 2"]
