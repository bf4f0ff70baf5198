import pytest

from arena.games.sheepshead.scoring import card_points, game_points
from arena.games.variants import parse_spec
from tests.games.sheepshead.positions import ALL_PASS, BURIED, FOUR, MIGHTY, play, play_out, position, refusal

SPLIT = (0, 3, 0, 3, 0, 3)
WORTHLESS_TRICK = "7C 8C 9C 7S 8S"


def scored(state, winners, taken):
    """Score a hand as if these seats had won its tricks, and so many card points by seat."""
    table = state.table()
    table.leaders = (0, *winners)
    return game_points(table, list(taken), doubled=False)


def with_offence(points, winners=SPLIT, actions=f"{BURIED}, call AC", **deal):
    return scored(position(actions, **deal), winners, (points, 0, 0, 120 - points, 0))


def bid(actions, options="", **deal):
    return position(actions, options, preset="sheepshead-bid", **deal)


@pytest.mark.parametrize(
    ("points", "stake"), [(0, -2), (30, -2), (31, -1), (60, -1), (61, 1), (90, 1), (91, 2), (120, 2)]
)
def test_the_offence_needs_61_and_all_is_doubled_at_91_or_more_and_30_or_fewer(points, stake):
    assert with_offence(points) == [2 * stake, stake, -stake, -stake, -stake]


def test_the_partners_points_count_for_the_offence():
    assert scored(position(f"{BURIED}, call AC"), SPLIT, (31, 30, 0, 59, 0)) == [2, 1, -1, -1, -1]


def test_a_lone_picker_wins_or_loses_four():
    assert with_offence(61, actions=f"{BURIED}, alone") == [4, -1, -1, -1, -1]
    assert with_offence(60, actions=f"{BURIED}, alone") == [-4, 1, 1, 1, 1]


def test_all_is_tripled_when_one_side_takes_every_trick():
    assert with_offence(120, winners=(0, 1, 0, 1, 0, 0)) == [6, 3, -3, -3, -3]
    assert with_offence(14, winners=(2, 3, 4, 2, 3, 4)) == [-6, -3, 3, 3, 3]


def test_a_picker_who_takes_no_trick_still_shares_the_partners_sweep():
    assert scored(position(f"{BURIED}, call AC"), (1,) * 6, (14, 106, 0, 0, 0)) == [6, 3, -3, -3, -3]


def test_120_points_without_every_trick_are_only_doubled():
    result = play_out(position(f"pick, bury 7H, bury 8H, alone, {WORTHLESS_TRICK}", deal=MIGHTY))
    assert result.details["card_points"] == (120, 0, 0, 0, 0)
    assert result.points == (8, -2, -2, -2, -2)


def test_the_bury_counts_for_the_picker():
    state = position(f"{BURIED}, alone, 8S 9S AS 8C 7S")
    assert card_points(state.table()) == [14, 0, 11, 0, 0]


def test_the_bump_doubles_only_the_offences_loss():
    assert with_offence(61, options="bump=true") == [2, 1, -1, -1, -1]
    assert with_offence(60, options="bump=true") == [-4, -2, 2, 2, 2]
    assert with_offence(30, options="bump=true") == [-8, -4, 4, 4, 4]


def test_the_game_score_is_the_sum_of_the_game_points_over_five_hands():
    state = position()
    hands = [play_out(play(state, f"{BURIED}, call AC")).points for _ in range(4)]
    assert not state.finished
    hands.append(play_out(play(state, f"{BURIED}, call AS")).points)
    assert state.finished
    assert state.scores() == [sum(points) for points in zip(*hands, strict=True)]


def test_a_doubler_scores_nothing_and_doubles_the_next_hand_that_is_played():
    plain = play_out(position(f"{BURIED}, alone")).points
    state = position(f"{ALL_PASS}, {BURIED}, alone")
    assert state.results[0] == ((0,) * 5, {"card_points": (0,) * 5})
    assert play_out(state).points[1] == 2 * plain[0]


def test_doublers_queue_one_a_hand():
    state = position(f"{ALL_PASS}, {ALL_PASS}")
    won = [max(map(abs, play_out(play(state, f"{BURIED}, alone")).points)) for _ in range(3)]
    assert won == [2 * won[2], 2 * won[2], won[2]] != [0, 0, 0]


def test_doublers_lapse_when_the_game_ends():
    state = position(f"{ALL_PASS}, {ALL_PASS}", "hands=2")
    assert (state.finished, state.scores(), state.view(0).doublers) == (True, [0] * 5, 0)


def all_passed(rule, winners, taken):
    return scored(position(f"{ALL_PASS}, blind 6 6", f"all_pass={rule}"), winners, taken)


def test_a_leaster_is_won_by_the_fewest_points_among_those_who_took_a_trick():
    assert all_passed("leaster", (0, 1, 2, 0, 0, 0), (90, 10, 20, 0, 0)) == [-1, 4, -1, -1, -1]
    assert all_passed("leaster", (2,) * 6, (0, 0, 120, 0, 0)) == [-1, -1, 4, -1, -1]


def test_a_trick_worth_nothing_is_enough_to_win_a_leaster():
    assert all_passed("leaster", (0, 1, 4, 0, 0, 0), (110, 10, 0, 0, 0)) == [-1, -1, -1, -1, 4]


@pytest.mark.parametrize(("points", "each"), [(60, 1), (61, 2)])
def test_the_most_points_in_a_moster_pay_one_each_or_two_above_60(points, each):
    assert all_passed("moster", (0, 1, 2, 0, 0, 0), (points, 30, 90 - points, 0, 0)) == [-4 * each] + [each] * 4


def test_a_tie_for_fewest_or_most_scores_nothing():
    assert all_passed("leaster", (0, 1, 2, 0, 0, 0), (100, 10, 10, 0, 0)) == [0] * 5
    assert all_passed("moster", (0, 1, 2, 0, 0, 0), (50, 20, 50, 0, 0)) == [0] * 5


def test_a_tie_further_back_does_not_spoil_a_leaster():
    assert all_passed("leaster", (0, 1, 2, 0, 0, 0), (55, 55, 10, 0, 0)) == [-1, -1, 4, -1, -1]


@pytest.mark.parametrize("rule", ["leaster", "moster"])
def test_the_dealer_openly_names_a_trick_for_each_blind_card_before_play(rule):
    state = position(ALL_PASS, f"all_pass={rule},blitz=true,rap=true", swap="QH-QS")
    assert (state.to_move, len(state.legal())) == (4, 36)
    play(state, "blind 1 6")
    assert (state.to_move, state.view(0).phase, state.view(2).blind_tricks) == (0, "play", (1, 6))


@pytest.mark.parametrize(("tricks", "taken"), [("1 2", [0, 0, 25, 15, 0]), ("2 1", [0, 0, 19, 21, 0])])
def test_each_blind_card_goes_unseen_to_the_trick_named_for_it(tricks, taken):
    state = position(f"{ALL_PASS}, blind {tricks}, 8S 9S AS 8C KS, 8H AH 7C 9C 7H", "all_pass=leaster")
    assert card_points(state.table()) == taken
    assert {"TH", "KH"} <= set(state.view(2).unseen) & set(state.view(3).unseen)


def test_in_the_bid_game_the_picker_takes_the_blind_names_trump_and_then_buries():
    state = bid("pick")
    assert (len(state.view(0).hand), state.legal()) == (8, ["trump C", "trump S", "trump H", "trump D"])
    assert "must name trump" in refusal(state, "bury TH")
    assert play(state, "trump H, bury 9C, bury 8S").view(0).phase == "play"


def test_queens_and_jacks_stay_above_the_named_suit():
    assert bid("pick, trump H, bury 9C, bury 8S, TH 7H 9H AH JD").to_move == 4
    assert bid("pick, trump H, bury 9C, bury 8S, AD 7D TD KD 9D").to_move == 0


def test_a_bid_hand_that_all_pass_is_dead():
    state = bid(ALL_PASS)
    assert (state.results[0].points, state.to_move, state.view(1).stakes) == ((0,) * 5, 1, 1)


def bid_points(points, winners=SPLIT, swap=""):
    return scored(bid("pick, trump D, bury TH, bury KH", swap=swap), winners, (points, 0, 0, 120 - points, 0))


@pytest.mark.parametrize(("points", "each"), [(61, 1), (90, 1), (91, 2), (119, 2), (120, 3)])
def test_a_winning_bid_gives_the_picker_and_the_jack_of_diamonds_one_two_or_three(points, each):
    assert bid_points(points) == [each, 0, 0, 0, each]


def test_a_lost_bid_gives_each_defender_one_or_three_for_every_trick():
    assert bid_points(60) == bid_points(14) == [0, 1, 1, 1, 0]
    assert bid_points(14, winners=(3,) * 6) == [0, 3, 3, 3, 0]


@pytest.mark.parametrize("swap", ["AD-JD", "TH-JD"])
def test_a_bidder_who_holds_or_buries_the_jack_of_diamonds_is_alone(swap):
    state = bid("pick, trump D, bury KH, bury " + ("TH" if swap == "AD-JD" else "JD"), swap=swap)
    assert scored(state, SPLIT, (61, 0, 0, 59, 0)) == [1, 0, 0, 0, 0]
    assert scored(state, SPLIT, (60, 0, 0, 60, 0)) == [0, 1, 1, 1, 1]


def test_120_points_without_every_trick_win_three_in_the_bid_game():
    assert play_out(bid(f"pick, trump D, bury 7H, bury 8H, {WORTHLESS_TRICK}", deal=MIGHTY)).points[0] == 3


def test_four_players_get_eight_cards_with_no_blind_and_no_partner():
    state = bid("pick, trump H", "players=4", deal=FOUR)
    assert [len(state.view(seat).hand) for seat in range(4)] == [8] * 4
    assert (state.view(1).alone, state.view(1).partner, state.view(1).phase) == (True, None, "play")
    assert play_out(state).details["card_points"] == (120, 0, 0, 0)


@pytest.mark.parametrize(
    ("points", "winner", "expected"),
    [(61, 0, [2, 0, 0, 0]), (120, 0, [2, 0, 0, 0]), (60, 0, [0, 1, 1, 1]), (0, 3, [0, 1, 1, 1])],
)
def test_with_four_players_the_picker_gets_two_or_each_defender_one(points, winner, expected):
    state = bid("pick, trump H", "players=4", deal=FOUR)
    assert scored(state, (winner,) * 8, (points, 0, 0, 120 - points)) == expected


def test_the_bid_game_ends_when_a_total_reaches_the_target_and_scores_by_place():
    state = bid("pick, trump H", "players=4,target=2", deal=FOUR)
    play_out(state)
    assert state.finished
    assert state.scores() == pytest.approx([1, -1 / 3, -1 / 3, -1 / 3])


def test_the_bid_game_ends_after_its_last_hand_even_if_all_pass():
    state = bid(", ".join([ALL_PASS] * 59))
    assert not state.finished
    assert play(state, ALL_PASS).finished


def test_figures_give_the_pick_rate_and_the_results_in_each_role():
    state = position("pass, pick, bury TH, bury KH, call AS")
    points = play_out(state).points
    play(state, ALL_PASS)
    figures = [
        {figure.label: (figure.value, figure.samples) for figure in state.variant.figures(state.counts(seat))}
        for seat in range(3)
    ]
    assert [own["Pick rate"] for own in figures] == [(0, 2), (0.5, 2), (0, 1)]
    for seat, role in enumerate(["defender", "picker", "partner"]):
        assert len(figures[seat]) == 3
        assert figures[seat][f"Points a hand as {role}"] == (points[seat], 1)
        assert figures[seat][f"Hands won as {role}"] == (points[seat] > 0, 1)
    assert parse_spec("sheepshead").figures({}) == []
