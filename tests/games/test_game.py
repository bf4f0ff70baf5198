"""What holds for every variant, at every player count and over a seeded spread of options."""

import json
import pickle
from collections import Counter
from copy import deepcopy
from random import Random

import pytest

from arena.games.cards import RANKS, SUITS
from arena.games.checking import check_record
from arena.games.errors import IllegalActionError
from arena.games.game import NOBODY
from arena.games.records import read_records, record_game
from arena.games.sheepshead import SheepsheadVariant
from arena.games.variants import DEFAULT_SPECS, parse_spec
from tests.games.mixes import SPECS, deal_of, played_game, random_game, sent_to

SOME_ACTIONS = [
    *("pass", "pick", "alone", "rap", "re-rap", "blitz", "pickup", "flip", "trump H", "blind 1 6", "", "?"),
    *(f"{kind} {rank}{suit}" for kind in ("play", "bury", "call", "under") for rank in "7TQA" for suit in SUITS),
    *(f"{kind}{f' {rank}' * count}" for kind in ("play", "jump", "face-up") for rank in RANKS for count in (1, 3)),
]


@pytest.fixture(params=SPECS)
def variant(request):
    return parse_spec(request.param)


def some_states(variant, seed, every):
    """Yield the live states at each hand's first moves, where the phases are, and now and then after."""
    hand, step = 0, 0
    for state in random_game(variant, seed):
        hand, step = state.hand, step + 1 if state.hand == hand else 1
        if not state.finished and ((step < 12 and hand < 3) or step % every == 0):
            yield state


def test_a_canonical_spec_rebuilds_the_same_rules(variant):
    assert variant.spec in SPECS
    assert pickle.loads(pickle.dumps(variant)) == variant
    assert all(heading and text for heading, text in variant.explain())


def test_a_variant_pickles_as_it_did_in_the_first_release():
    released = b"carena.games.variants\nparse_spec\np0\n(Vdogfight\np1\ntp2\nRp3\n."
    assert pickle.dumps(parse_spec("dogfight"), protocol=0) == released


def test_a_live_game_always_has_a_legal_action_and_every_game_ends(variant):
    for state in random_game(variant, 0):
        legal = state.legal()
        assert bool(legal) != state.finished
        assert len(set(legal)) == len(legal)
        assert state.finished or 0 <= state.to_move < variant.players
    assert state.to_move == NOBODY
    assert 1 <= len(state.results) <= variant.hands
    assert len(state.scores()) == variant.players
    with pytest.raises(IllegalActionError):
        state.apply("pass")


def test_cards_are_conserved(variant):
    deck, hand, taken = Counter(variant.deck()), 0, Counter()
    for state in random_game(variant, 1):
        scene = state.scene(None)
        piles = [*scene.middle, *(pile for seat in scene.seats for pile in seat.piles)]
        if scene.hand != hand:
            hand, taken = scene.hand, Counter()
        # Tricks leave the table, so their cards are counted as they are played.
        taken |= Counter(card for pile in piles if pile.name == "played" for card in pile.cards)
        assert taken + Counter(card for pile in piles if pile.name != "played" for card in pile.cards) == deck


def test_legal_actions_are_accepted_and_all_others_refused_without_a_trace(variant):
    rng = Random(2)
    for state in some_states(variant, 2, every=17):
        before, legal = sent_to(state, state.to_move), state.legal()
        for action in legal[:8]:
            assert variant.parse_action(action.swapcase()) == action
            state.copy().apply(action)
        for action in set(rng.sample(SOME_ACTIONS, 12)) - set(legal):
            with pytest.raises(IllegalActionError, match=r"\w+ \w+"):
                state.apply(action)
        assert sent_to(state, state.to_move) == before


def test_a_sampled_state_gives_back_the_same_view_and_can_be_played_on(variant):
    rng = Random(3)
    for state in some_states(variant, 3, every=7):
        seat = state.to_move
        sampled = state.view(seat).sample_state(rng)
        assert (sampled.to_move, sampled.hand, sampled.legal()) == (seat, state.hand, state.legal())
        assert sampled.view(seat) == state.view(seat)
        assert sent_to(sampled, seat)["view"] == sent_to(state, seat)["view"]
        assert sampled.scores() == pytest.approx(state.scores())
        assert sampled.playout(rng) > 0
        assert sampled.finished or sampled.hand == state.hand + 1


def test_views_and_copies_do_not_change_as_the_game_goes_on(variant):
    kept = [
        (deepcopy(s.view(0)), repr(s.view(0)), deepcopy(s), s.scene(None)) for s in some_states(variant, 4, every=29)
    ]
    for view, text, copy, scene in kept:
        assert (repr(view), copy.view(0), copy.scene(None)) == (text, view, scene)


def test_a_game_goes_the_same_way_logged_or_not_and_its_record_round_trips(variant):
    state, actions = played_game(variant, 5)
    record = record_game(variant, deal_of(5), actions, [f"bot {n}" for n in range(variant.players)])
    (read,) = read_records(json.dumps(record.to_json()))
    assert read == record
    check = check_record(read)
    assert (check.error, check.actions, check.hands) == (None, actions, state.results)
    assert check.scores == state.scores()


def test_scores_sum_to_zero_and_a_played_sheepshead_hand_has_120_points(variant):
    for seed in (6, 7):
        state, _ = played_game(variant, seed)
        assert sum(state.scores()) == pytest.approx(0)
        if isinstance(variant, SheepsheadVariant):
            for points, details in state.results:
                assert sum(details["card_points"]) == 120 or not any(points + details["card_points"])
                assert min(points) >= 0 if variant.spec.startswith("sheepshead-bid") else sum(points) == 0


def test_every_event_is_narrated_and_each_hand_is_opened_and_closed(variant):
    state, _ = played_game(variant, 8)
    names = [f"{{{seat}}}" for seat in range(variant.players)]
    assert all(variant.narrate(event, names) for _, event in state.log)
    events = state.events(0)
    assert [e.kind for e in events if e.kind.startswith("hand-")] == ["hand-started", "hand-ended"] * len(state.results)
    assert [e.numbers for e in events if e.kind == "hand-ended"] == [hand.points for hand in state.results]


@pytest.mark.parametrize("spec", DEFAULT_SPECS)
def test_a_games_own_figures_come_from_its_counts(spec):
    variant, counts = parse_spec(spec), Counter()
    assert all(figure.samples == 0 for figure in variant.figures({}))
    for seed in range(3):
        counts.update(played_game(variant, seed)[0].counts(0))
    figures = variant.figures(counts)
    assert any(figure.samples for figure in figures)
    assert all(0 <= figure.value <= 1 for figure in figures if figure.is_share)
