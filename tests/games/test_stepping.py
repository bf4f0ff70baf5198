import pytest

from arena.games.stepping import choices, state_after, steps
from arena.games.variants import parse_spec
from tests.games.mixes import deal_of, played_game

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
