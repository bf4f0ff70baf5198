"""What holds for every variant, at every player count and over a seeded spread of options."""

import pickle
from collections import Counter
from random import Random

import pytest

from arena.conformance.checks import CHECKS
from arena.conformance.trials import Trial, played_game, some_states
from arena.games.cards import RANKS, SUITS
from arena.games.errors import IllegalActionError
from arena.games.sheepshead import SheepsheadVariant
from arena.games.variants import default_specs, parse_spec
from tests.games.mixes import SPECS, sent_to

SLOW_CHECKS = ("other processes", "house bots")
SOME_ACTIONS = [
    *("pass", "pick", "alone", "rap", "re-rap", "blitz", "pickup", "flip", "trump H", "blind 1 6", "", "?"),
    *(f"{kind} {rank}{suit}" for kind in ("play", "bury", "call", "under") for rank in "7TQA" for suit in SUITS),
    *(f"{kind}{f' {rank}' * count}" for kind in ("play", "jump", "face-up") for rank in RANKS for count in (1, 3)),
]


@pytest.fixture(params=SPECS)
def variant(request):
    return parse_spec(request.param)


@pytest.mark.parametrize("check", [name for name in CHECKS if name not in SLOW_CHECKS])
def test_every_variant_passes_the_checks_of_every_game(variant, check):
    assert variant.spec in SPECS
    assert CHECKS[check](Trial(variant, [list(CHECKS).index(check)])) is None


@pytest.mark.parametrize("check", SLOW_CHECKS)
@pytest.mark.parametrize("spec", ["dogfight:turn_limit=60", "sheepshead"])
def test_each_family_passes_the_slower_checks(spec, check):
    assert CHECKS[check](Trial(parse_spec(spec), [0])) is None


def test_a_variant_pickles_as_it_did_in_the_first_release():
    released = b"carena.games.variants\nparse_spec\np0\n(Vdogfight\np1\ntp2\nRp3\n."
    assert pickle.dumps(parse_spec("dogfight"), protocol=0) == released


def test_an_action_is_read_in_any_case_and_an_illegal_one_is_refused_in_words(variant):
    rng = Random(2)
    for state in some_states(Trial(variant, [2]), every=17):
        before, legal = sent_to(state, state.to_move), state.legal()
        assert all(variant.parse_action(action.swapcase()) == action for action in legal[:8])
        for action in set(rng.sample(SOME_ACTIONS, 12)) - set(legal):
            with pytest.raises(IllegalActionError, match=r"\w+ \w+"):
                state.apply(action)
        assert sent_to(state, state.to_move) == before


def test_a_played_sheepshead_hand_has_120_points(variant):
    for seed in (6, 7):
        state, _ = played_game(variant, seed)
        if isinstance(variant, SheepsheadVariant):
            for points, details in state.results:
                assert sum(details["card_points"]) == 120 or not any(points + details["card_points"])
                assert min(points) >= 0 if variant.spec.startswith("sheepshead-bid") else sum(points) == 0


@pytest.mark.parametrize("spec", default_specs())
def test_a_games_own_figures_come_from_its_counts(spec):
    variant, counts = parse_spec(spec), Counter()
    assert all(figure.samples == 0 for figure in variant.figures({}))
    for seed in range(3):
        counts.update(played_game(variant, seed)[0].counts(0))
    figures = variant.figures(counts)
    assert any(figure.samples for figure in figures)
    assert all(0 <= figure.value <= 1 for figure in figures if figure.is_share)
