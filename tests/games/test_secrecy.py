"""A seat is sent only what it may know."""

import pytest

from arena.conformance.trials import played_game, random_game
from arena.games.cards import HIDDEN
from arena.games.variants import parse_spec
from tests.games.mixes import SPECS
from tests.games.twins import offer, twin_pairs

TWINS_A_SPEC = 5


def assert_told_the_same(original, twin):
    for step, (sent, sent_in_twin) in enumerate(zip(original.sent, twin.sent, strict=True)):
        assert sent == sent_in_twin, f"seat {original.seat}, after {original.moves[:step]}"


def check_twins(spec, wanted, counts=lambda original, twin: True, seeds=range(400)):
    found = 0
    for seed in seeds:
        for original, twin in twin_pairs(parse_spec(spec), seed):
            assert_told_the_same(original, twin)
            found += counts(original, twin)
        if found >= wanted:
            return
    pytest.fail(f"only {found} such twin games were found")


@pytest.mark.parametrize("spec", SPECS)
def test_redealing_the_hidden_cards_leaves_what_a_seat_is_sent_unchanged(spec):
    check_twins(spec, TWINS_A_SPEC)


@pytest.mark.parametrize(
    ("spec", "kind"),
    [
        ("sheepshead:hands=1,rap=true", "rap"),
        ("sheepshead:hands=1,rap=true,partner=jack", "re-rap"),
        ("sheepshead:hands=1,blitz=true", "blitz"),
        ("dogfight:hands=1,jump_in=true,players=5,turn_limit=40", "jump"),
    ],
)
def test_nobody_learns_who_was_asked(spec, kind):
    def other_seats_were_asked(original, twin):
        return any(asked == kind for *_, asked in set(original.declined) ^ set(twin.declined))

    check_twins(spec, 3, other_seats_were_asked)


def test_a_card_laid_under_stays_secret():
    spec = "sheepshead:hands=1"
    seeds = (n for n in range(5000) if any(a.kind == "under" for a in played_game(parse_spec(spec), n)[1]))
    check_twins(spec, 4, lambda original, twin: original.under != twin.under, seeds)


@pytest.mark.parametrize(
    "spec", ["sheepshead:rap=true,blitz=true", "dogfight:hands=1,jump_in=true,decks=2,turn_limit=200"]
)
def test_a_declined_offer_shows_in_nobody_elses_events_or_scene(spec):
    variant, declines = parse_spec(spec), 0
    for seed in range(4):
        actions, before = [], {}
        for state in random_game(variant, seed, actions):
            if before and actions[-1] == "pass":
                declines += 1
                assert {seat: (state.events(seat), state.scene(seat)) for seat in before} == before
            others = set(range(variant.players)) - {state.to_move} if offer(state) else ()
            before = {seat: (state.events(seat), state.scene(seat)) for seat in others}
    assert declines >= 10


@pytest.mark.parametrize("spec", SPECS)
def test_a_seats_scene_is_the_open_one_with_cards_covered(spec):
    variant = parse_spec(spec)
    for step, state in enumerate(random_game(variant, "scenes")):
        if step % 11:
            continue
        viewer = step % variant.players
        own, opened = state.scene(viewer), state.scene(None)
        places = [(a.piles, b.piles) for a, b in zip(own.seats, opened.seats, strict=True)]
        for piles, open_piles in [*places, (own.middle, opened.middle)]:
            for pile, open_pile in zip(piles, open_piles, strict=True):
                assert (pile.name, len(pile.cards)) == (open_pile.name, len(open_pile.cards))
                may_show = () if pile.name in ("face-down", "stock", "blind") else open_pile.cards
                assert set(pile.cards) <= {HIDDEN, *may_show}
        assert HIDDEN not in own.seats[viewer].piles[0].cards
