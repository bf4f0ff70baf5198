"""A hand's score can be worked out from the table and the commentary."""

import re
from math import prod

import pytest

from arena.conformance.trials import deal_of, played_game
from arena.games.replay import frames
from arena.games.variants import parse_spec
from tests.viewer.recorded import winning_seat


def played(spec, seed=0):
    """Return a random game's results and its frames."""
    variant = parse_spec(spec)
    state, actions = played_game(variant, seed)
    return state.results, lambda seat=None: frames(variant, deal_of(seed), actions, seat)


def endings(shown):
    return list({frame.scene.hand: frame for frame in shown}.values())


@pytest.mark.parametrize("seat", [None, 2])
@pytest.mark.parametrize("all_pass", ["leaster", "moster"])
def test_the_points_at_each_seat_end_as_the_card_points_of_the_result(all_pass, seat):
    results, shown = played(f"sheepshead:all_pass={all_pass},hands=40")
    notes = ""
    for result, ending in zip(results, endings(shown(seat)), strict=True):
        found = [re.search(r"(\d+) points", each.note) for each in ending.scene.seats]
        assert tuple(int(match[1]) if match else 0 for match in found) == result.details["card_points"]
        assert not ending.scene.middle
        notes += " ".join(each.note for each in ending.scene.seats)
    assert "of them from the blind" in notes and "of them buried" in notes


def test_a_seat_is_not_told_what_a_blind_card_is_worth_before_the_end():
    _, shown = played("sheepshead:all_pass=leaster,hands=40")
    early = [frame for frame in shown(2) if not frame.lines[-1].startswith(("Game points", "Nobody"))]
    notes = " ".join(seat.note for frame in early for seat in frame.scene.seats)
    assert "and a blind card" in notes and "from the blind" not in notes


@pytest.mark.parametrize("bump", ["true", "false"])
def test_the_named_factors_multiply_to_the_game_points(bump):
    results, shown = played(f"sheepshead:blitz=true,rap=true,bump={bump},all_pass=doubler,hands=80")
    causes = set()
    for result, ending in zip(results, endings(shown()), strict=True):
        if not any(result.points):
            continue
        line = ending.lines[-2]
        factors = {cause: int(factor) for factor, cause in re.findall(r"×(\d+) for ([\w ]+)", line)}
        share = int(re.search(r"A share is (\d+)", line)[1])
        verb, shares = re.search(r"The picker (gets|pays) (\d) shares", line).groups()
        picker = next(number for number, seat in enumerate(ending.scene.seats) if "picker" in seat.roles)
        assert share == prod(factors.values())
        assert result.points[picker] == share * int(shares) * (1 if verb == "gets" else -1)
        doublings = re.findall(r"[a-z-]+", dict(ending.scene.facts).get("Stakes", ""))
        assert 2 ** len(doublings) == factors.get("the stakes", 1)
        causes |= {*factors, *doublings}
    assert causes >= {"the stakes", "no trick", "30 or fewer", "doubler", "rap"}
    assert ("the bump" in causes) == (bump == "true")


def test_a_full_trick_marks_its_winner_who_need_not_have_played_last():
    _, shown = played("sheepshead")
    full = [(frame, found) for frame in shown() if (found := re.search(r"Seat (\d) takes", " ".join(frame.lines)))]
    assert all(winning_seat(frame.scene) == int(found[1]) for frame, found in full)
    assert any(winning_seat(frame.scene) != frame.mover for frame, _ in full)
