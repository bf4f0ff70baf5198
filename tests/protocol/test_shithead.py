import pytest

from arena.games.variants import parse_spec
from arena.protocol.shithead import decode_view, encode_rules, encode_view
from arena.protocol.v1 import shithead_pb2 as pb
from tests.games.shithead.positions import HOUSE_MIXES, position, random_turns


def sent(view):
    return pb.ShitheadView.FromString(encode_view(view))


@pytest.mark.parametrize("spec", ["shithead", "shithead-trumps", "dogfight", *HOUSE_MIXES])
def test_every_seats_view_comes_through_unchanged(spec):
    for state in random_turns(spec, seed=5):
        for view in map(state.view, range(state.variant.players)):
            assert decode_view(sent(view), state.variant) == view


def test_a_hand_of_most_of_two_decks_comes_through():
    view = position("shithead:decks=2", "3", "4", pile="56789JQKA" * 8, then="pickup").view(1)
    assert len(sent(view).seats[0].known) == 72
    assert decode_view(sent(view), view.variant) == view


def test_seat_zero_is_told_apart_from_nobody():
    fresh, over = sent(position("shithead", "4", "5").view(1)), position("shithead", "4", "5", then="play 4")
    assert (fresh.HasField("turn"), fresh.HasField("last_player")) == (True, False)
    assert (sent(over.view(1)).HasField("turn"), sent(over.view(1)).HasField("last_player")) == (False, True)
    assert decode_view(sent(over.view(1)), over.variant) == over.view(1)


def test_bots_are_told_the_resolved_rules():
    rules = encode_rules(parse_spec("dogfight:players=6,power.j=skip"))
    assert (rules.face_down, rules.turn_limit, rules.exchange) == (2, 1500, True)
    assert rules.start == pb.SHITHEAD_START_LOWEST_THEN_LOSER
    assert rules.powers[5:10] == [
        pb.SHITHEAD_POWER_LOW,
        pb.SHITHEAD_POWER_TRANSPARENT,
        pb.SHITHEAD_POWER_PLAIN,
        pb.SHITHEAD_POWER_BURN,
        pb.SHITHEAD_POWER_SKIP,
    ]
