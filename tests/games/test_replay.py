import json
from itertools import islice, pairwise

import pytest

from arena.conformance.trials import deal_of, played_game
from arena.games.errors import ArenaError
from arena.games.layouts import ListedDeal
from arena.games.records import parse_record
from arena.games.replay import choices, frames, state_after, steps
from arena.games.variants import parse_spec
from tests.games.golden_records import golden
from tests.games.twins import twin_pairs


def golden_frames(preset, seat=None, names=None):
    record = parse_record(golden(preset))
    return frames(record.variant, record.deal(), record.actions(), seat, names)


def cards_in(scene, name):
    piles = [*scene.middle, *(pile for seat in scene.seats for pile in seat.piles)]
    return [card for pile in piles if pile.name == name for card in pile.cards]


def test_with_all_cards_open_there_is_a_frame_for_each_deal_and_each_action():
    first, second = (hand["actions"] for hand in golden("dogfight")["hands"])
    assert [frame.action for frame in golden_frames("dogfight")] == [None, *first, None, *second]


def test_a_frame_has_the_mover_the_commentary_and_the_scene_after_the_action():
    frame = golden_frames("sheepshead", names="VWXYZ")[6]
    assert (frame.mover, frame.action, frame.lines) == (1, "play 9D", ("W plays 9D.",))
    assert cards_in(frame.scene, "played") == ["8D", "9D"]
    assert json.loads(json.dumps(frame.to_json()))["scene"]["seats"][1]["piles"][-1] == {
        "name": "played",
        "cards": ["9D"],
    }


@pytest.mark.parametrize("spec", ["sheepshead:hands=2,all_pass=leaster", "shithead-trumps:hands=2,players=2"])
def test_the_last_card_of_a_hand_is_seen_to_land_before_the_next_deal(spec):
    variant = parse_spec(spec)
    state, actions = played_game(variant, 0)
    shots = frames(variant, deal_of(0), actions)
    ending, dealt = next(pair for pair in pairwise(shots) if pair[1].action is None)
    assert (ending.scene.hand, dealt.scene.hand) == (0, 1)
    assert any(not any(cards for name, cards in seat.piles if name != "played") for seat in ending.scene.seats)
    assert tuple(seat.total for seat in ending.scene.seats) == state.results[0].points
    ended = next(event for event in state.events(0) if event.kind == "hand-ended")
    assert ending.lines[-1] == variant.narrate(ended, [f"Seat {n}" for n in range(5)])
    assert dealt.lines[0].startswith("Hand 2")


def test_a_hand_that_the_record_does_not_list_is_not_shown():
    variant = parse_spec("sheepshead")
    shots = frames(variant, ListedDeal([variant.deck()]), ["pass"] * 5)
    assert [frame.scene.hand for frame in shots] == [0] * 6


def test_a_seat_sees_its_own_bury_but_not_the_cards_of_anothers():
    assert [frame.action for frame in golden_frames("sheepshead", 0)[2:5]] == ["bury TC", "bury 7C", "call AS"]
    other = golden_frames("sheepshead", 1)
    assert [frame.action for frame in other[2:5]] == ["bury ??", "bury ??", "call AS"]
    assert "TC" not in repr(other)


def test_a_face_up_choice_is_covered_until_all_are_shown():
    assert [frame.action for frame in golden_frames("shithead", 1)[1:3]] == ["face-up ?? ?? ??", "face-up A Q J"]


@pytest.mark.parametrize(
    "spec", ["sheepshead:hands=1,rap=true,blitz=true", "dogfight:hands=1,jump_in=true,turn_limit=40"]
)
def test_a_seats_replay_is_the_same_whatever_the_hidden_cards_and_whoever_declined(spec):
    variant = parse_spec(spec)
    every = (pair for seed in range(400) for pair in twin_pairs(variant, seed))
    pairs = list(islice((pair for pair in every if pair[0].declined != pair[1].declined), 2))
    assert len(pairs) == 2
    for pair in pairs:
        original, twin = (frames(variant, side.state.deal, side.actions, side.seat) for side in pair)
        assert original == twin


def test_a_seat_that_is_not_at_the_table_is_refused():
    with pytest.raises(ArenaError, match="seats 0 to 1"):
        golden_frames("shithead", 2)


VARIANT = parse_spec("sheepshead:hands=2")


@pytest.fixture(scope="module")
def actions():
    return played_game(VARIANT, 0)[1]


def test_each_action_is_yielded_before_it_is_applied_and_the_last_is_applied_too(actions):
    state = VARIANT.start(deal_of(0))
    assert all(action in state.legal() for action in steps(state, actions))
    assert state.finished
    assert state.scores() == state_after(VARIANT, deal_of(0), actions).scores()


def test_a_seats_choices_leave_out_forced_moves_and_other_seats(actions):
    before = [state_after(VARIANT, deal_of(0), actions[:index]) for index in range(len(actions))]
    hand_starts = {state.hand: index for index, state in reversed(list(enumerate(before)))}
    expected = [
        (actions[hand_starts[state.hand] : index], state.legal(), actions[index])
        for index, state in enumerate(before)
        if state.to_move == 1 and len(state.legal()) > 1
    ]
    assert 0 < len(expected) < sum(state.to_move == 1 for state in before)
    assert list(choices(VARIANT.start(deal_of(0)), actions, 1)) == expected
