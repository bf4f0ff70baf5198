"""Reviews of games played in this process."""

from dataclasses import replace
from itertools import islice
from random import Random

import pytest

from arena.bots.house import expert, heuristic, random_action
from arena.comparison.seated import SeatedGame
from arena.games.deals import MatchDeals, new_key
from arena.games.errors import ArenaError, CannotSampleError
from arena.games.prompts import Topic, prompts_of
from arena.games.replay import choices, steps
from arena.games.variants import default_specs, parse_spec
from arena.protocol.faults import FaultKind, GameFault
from arena.review.pricing import FinalLook, FirstLook, SecondLook
from arena.review.reviewing import Reviewed, review_games
from arena.review.sizing import default_size
from tests.kit.installing import GAMES, STARTER, changed

SPEC = "sheepshead:hands=1"


def played(spec, policy, deals, field=heuristic):
    variant, rng, games = parse_spec(spec), Random(1), []
    cards = MatchDeals(new_key("review"), variant.players)
    for deal in range(deals):
        for rotation in range(variant.players):
            game = SeatedGame(variant, cards, deal, rotation, ["bot"] * variant.players, [], position=0)
            state, seat = game.start(), game.seat
            while legal := state.legal():
                game.actions.append((policy if state.to_move == seat else field)(state.view(state.to_move), legal, rng))
                state.apply(game.actions[-1])
            games.append(Reviewed(game, deal))
    return games


def run(jobs):
    return [job(print) for job in jobs]


def reckless(view, legal, rng):
    return next((each for each in legal if each in ("pick", "alone")), None) or heuristic(view, legal, rng)


@pytest.fixture(scope="module")
def games():
    return played(SPEC, reckless, deals=8)


def test_a_planted_flaw_comes_first_and_its_decisions_are_listed(games):
    review = review_games(games, "1", run, listed=3)
    assert review.found and review.phases[0].name == "call"
    assert {row.name for row in review.roles} <= {"picker", "partner", "defender"}
    assert len(review.decisions) == 3 and review.decisions[0].loss >= review.decisions[2].loss
    for each in review.decisions:
        game = games[5 * each.deal + each.rotation].game
        assert each.chose == game.actions[each.offset] != each.better
        assert (each.seat, each.hand, each.action) == (game.seat, 1, each.offset + 1)
        assert 0 < each.low < each.loss < each.high


def test_a_bot_that_plays_as_the_judge_does_has_no_weakness():
    review = review_games(played(SPEC, expert, deals=6), "1", run, listed=3)
    assert (review.found, list(review.decisions)) == (False, [])
    assert review.low < 0 < review.high


def test_the_judges_noise_gives_gains_as_well_as_losses(games):
    """The heuristic's card is often as good as the judge's."""
    costs = []

    def noting(given):
        results = run(given)
        costs.extend(cost for result in results for cost in result)
        return results

    review = review_games(games[:15], "1", noting, listed=0)
    assert min(costs) < 0 and review.loss == pytest.approx(sum(costs) / 15)


def test_what_happens_after_a_decision_changes_nothing_in_its_cost(games):
    game = next(each.game for each in games if each.game.seat == 0)
    cut_short = replace(game, actions=game.actions[:1])
    assert FirstLook(game, [0], "1")(print) == FirstLook(cut_short, [0], "1")(print)


def test_the_listed_cost_owes_nothing_to_the_samples_that_chose_the_decision(games):
    results = {
        FirstLook: lambda job: [9.0] * len(job.indexes),
        SecondLook: lambda _: [7.0, 0],
        FinalLook: lambda _: [2.9, 3.1] * 9,
    }
    (dearest,) = review_games(games, "1", lambda jobs: [results[type(job)](job) for job in jobs], listed=1).decisions
    assert dearest.loss == pytest.approx(3.0)


def unjudged(jobs):
    return [[1.0] * len(job.indexes) for job in jobs]


def test_a_share_of_the_decisions_stands_for_all(games):
    whole, share = (review_games(games, "1", unjudged, most, listed=0) for most in (None, 50))
    assert (share.judged, share.loss) == (50, pytest.approx(whole.loss))
    assert whole.loss == pytest.approx(whole.judged / whole.games)


def test_no_move_is_judged_from_the_bots_first_fault_on(games):
    def faulted(when, offset=0):
        faults = [[GameFault((each.game.seat + offset) % 5, FaultKind.LATE, True, when)] for each in games]
        return [each._replace(game=replace(each.game, faults=own)) for each, own in zip(games, faults, strict=True)]

    def judged(given):
        return review_games(given, "1", unjudged, listed=0).judged

    early = sum(len(list(choices(each.game.start(), each.game.actions[:9], each.game.seat))) for each in games)
    assert judged(faulted(9)) == early < judged(games) == judged(faulted(9, offset=1))
    for when in ("before", "meanwhile"):
        with pytest.raises(ArenaError, match="too little to review"):
            judged(faulted(when))


@pytest.mark.parametrize("spec", default_specs())
def test_a_topic_tells_nothing_that_the_seat_does_not_know(spec):
    game, rng = played(spec, random_action, deals=1)[0].game, Random(1)
    state, prompts = game.start(), prompts_of(game.variant)
    for _ in islice(steps(state, game.actions), 80):
        view, topic = state.view(state.to_move), prompts(game.variant, state).topic()
        assert topic == prompts(game.variant, view.sample_state(rng)).topic() and topic.phase == view.phase


def test_a_game_from_another_package_is_reviewed_by_its_verbs(site_packages):
    site_packages.install("auction", (GAMES / "auction.py").read_text(), "GAME")
    review = review_games(played("auction", random_action, 2, field=random_action), "1", run, listed=0)
    assert ({row.name for row in review.phases}, list(review.roles)) == ({"discard", "bid"}, [])
    assert review.weak_judge and default_size(parse_spec("auction")).deals > 20


def test_a_game_names_its_phase_and_roles_by_two_attributes(site_packages):
    named = "self.led: str | None = None\n        self.phase, self.role = 'tricks', ['eldest', 'b', 'c']"
    site_packages.install(source=changed(STARTER, "self.led: str | None = None", named))
    game = played("whist:cards=2", random_action, 1, field=random_action)[0].game
    assert prompts_of(game.variant)(game.variant, game.start()).topic() == Topic("tricks", "eldest")


def test_a_game_that_cannot_be_sampled_is_refused(site_packages):
    site_packages.install("dice", (GAMES / "dice.py").read_text(), "GAME")
    with pytest.raises(CannotSampleError, match="dice-6 cannot be reviewed: "):
        default_size(parse_spec("dice-6"))
