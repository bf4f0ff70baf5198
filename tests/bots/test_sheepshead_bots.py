from itertools import islice
from random import Random
from statistics import mean, stdev

import pytest

from arena.bots.sheepshead.beliefs import Beliefs
from arena.bots.sheepshead.heuristic import club_choice, heuristic
from arena.bots.sheepshead.search import search
from arena.games.deals import RandomDeal
from arena.games.variants import parse_spec
from tests.games.sheepshead.positions import (
    ALL_PASS,
    BURIED,
    MIGHTY,
    MIXES,
    NO_CALL,
    TEN_CALLED,
    THREE_ACES,
    UNDER_LAID,
    position,
    random_turns,
)


def choice(policy, state, seed=0):
    return policy(state.view(state.to_move), state.legal(), Random(seed))


@pytest.mark.parametrize("spec", MIXES)
def test_the_heuristic_is_legal_and_reads_no_secret_even_when_given_them_all(spec):
    for state in random_turns(spec, games=15):
        action = choice(heuristic, state)
        assert action in state.legal()
        assert state.table().action(club_choice(state.table())) == action


@pytest.mark.parametrize("spec", MIXES)
def test_the_heuristic_beats_a_table_of_random_players(spec):
    variant, rng, scores = parse_spec(spec), Random(4), []
    for game in range(200):
        state, seat = variant.start(RandomDeal(rng), logged=False), game % variant.players
        while not state.finished:
            legal = state.legal()
            state.apply(heuristic(state.view(seat), legal, rng) if state.to_move == seat else rng.choice(legal))
        scores.append(state.scores()[seat])
    assert mean(scores) > 1.96 * stdev(scores) / len(scores) ** 0.5


@pytest.mark.parametrize(
    ("actions", "expected"),
    [
        ("", "pick"),
        ("pass", "pass"),
        ("pick", "bury TH"),
        (f"{BURIED}, call AS", "play QC"),
        (f"{BURIED}, call AS, QC 7D", "play TD"),
        (f"{BURIED}, call AC, QC 7D", "play JS"),
        ("pass, pass, pass, pick, bury TH, bury KH, call AC", "play 9C"),
    ],
    ids=[
        "picks with four trump",
        "passes with two",
        "buries points",
        "draws trump",
        "smears on the picker as partner",
        "keeps points from the picker as defender",
        "leads the called suit as defender",
    ],
)
def test_the_heuristic_plays_by_the_book(actions, expected):
    assert choice(heuristic, position(actions)) == expected


def test_the_heuristic_goes_alone_on_a_mighty_hand():
    assert choice(heuristic, position("pick, bury 7H, bury 8H", deal=MIGHTY)) == "alone"


def test_the_heuristic_ducks_in_a_moster():
    assert choice(heuristic, position(f"{ALL_PASS}, blind 6 6, JC", "all_pass=moster")) == "play 7D"


@pytest.mark.parametrize("spec", MIXES)
def test_search_answers_every_kind_of_question_legally_and_repeatably(spec):
    asked = set()
    for state in random_turns(spec, games=8):
        view = state.view(state.to_move)
        kind = (view.phase, view.picker is None, len(view.tricks) > 2)
        if kind not in asked:
            asked.add(kind)
            assert choice(search, state) == choice(search, state) in state.legal()
    assert len(asked) >= 4


@pytest.mark.parametrize(("actions", "swap"), [(TEN_CALLED, THREE_ACES), (UNDER_LAID, NO_CALL)])
def test_search_plays_through_a_called_ten_and_an_under_card(actions, swap):
    *start, last = actions.split(",")
    state = position(",".join(start), "hands=1", swap=swap)
    assert choice(search, state) in state.legal()
    state.apply(last.strip())
    while not state.finished:
        state.apply(choice(search if state.to_move < 2 else heuristic, state))
    assert sum(state.results[0].details["card_points"]) == 120


@pytest.mark.parametrize("spec", MIXES)
def test_guessed_deals_agree_with_what_the_seat_knows(spec):
    for state in islice(random_turns(spec, games=4), 0, None, 3):
        view = state.view(state.to_move)
        table = Beliefs(view.raw_table(), Random(0)).guess()
        guess = state.variant.resume(table, state.deal, state.hand, view.totals, view.doublers)
        assert (guess.view(view.seat), guess.legal()) == (view, state.legal())
        assert not any(hand & lacks for hand, lacks in zip(table.hands, table.lacks, strict=True))


def test_guessed_deals_give_the_picker_more_trump_than_those_who_passed():
    view = position("pass, pass, pass, pick, bury TH, bury KH, call AC").view(0)
    beliefs = Beliefs(view.raw_table(), Random(0))
    tables = [beliefs.guess() for _ in range(100)]
    trumps = [mean((table.hands[seat] & table.trumps).bit_count() for table in tables) for seat in range(5)]
    assert trumps[3] > 1.5 * max(trumps[1], trumps[2])


def test_guessed_deals_make_a_partner_of_the_seat_that_leads_trump():
    view = position(f"{BURIED}, call AS, JC QS JS KD 8D, 7D TD").view(3)
    beliefs = Beliefs(view.raw_table(), Random(0))
    assert sum(beliefs.guess().partner == 1 for _ in range(100)) > 70
