from collections import Counter

import pytest

from arena.games.variants import default_specs, parse_spec
from arena.install.resources import resource
from arena_sdk import ArenaError, Bot, heuristic, play_games


class Diarist(Bot):
    """Plays at random, and keeps all that it is given."""

    def __init__(self, max_turns=256):
        self.max_turns, self.batches, self.results = max_turns, [], []

    def act_many(self, turns):
        self.batches.append(turns)
        for turn in turns:
            turn.memory.setdefault("events", []).extend(turn.events)
        return [turn.rng.choice(turn.legal) for turn in turns]

    def game_over(self, result):
        self.results.append(result)


def bot_that(act):
    return type("Tried", (Bot,), {"act": lambda _, turn: act(turn)})


@pytest.mark.parametrize("spec", default_specs())
def test_a_bot_holds_every_seat_in_turn_and_is_told_the_scores_that_are_returned(spec):
    bot, players = Diarist(), parse_spec(spec).players
    games = play_games(spec, ["house:heuristic", bot], players, seed=1)
    assert [len(scores) for scores in games] == [players] * players
    assert sorted(result.seat for result in bot.results) == list(range(players))
    assert [result.score for result in bot.results] == [scores[1] for scores in games]
    assert all(len(turn.legal) > 1 for batch in bot.batches for turn in batch)


def test_games_are_played_even_if_nobody_reads_the_scores():
    bot = Diarist()
    play_games("shithead", [bot], 3)
    assert len(bot.results) == 3


def test_a_seed_gives_the_same_games_however_they_are_batched():
    together = play_games("sheepshead", [Diarist()], 12, seed=1)
    assert play_games("sheepshead", [Diarist(max_turns=2)], 12, seed=1, at_once=5) == together
    assert play_games("sheepshead", [Diarist()], 12, seed=2) != together


@pytest.mark.parametrize(("max_turns", "at_once", "largest"), [(3, 256, 3), (256, 1, 1), (0, 600, 256)])
def test_batches_fill_up_to_max_turns(max_turns, at_once, largest):
    bot = Diarist(max_turns)
    play_games("shithead:turn_limit=2", [bot, bot], 600, seed=1, at_once=at_once)
    assert max(map(len, bot.batches)) == largest


def test_in_self_play_each_seat_has_its_own_memory_and_hears_every_card_once():
    bot = Diarist()
    play_games("sheepshead:hands=1,all_pass=leaster", [bot] * 5, 4, seed=1)
    assert len({result.game for result in bot.results}) == 20
    for result in bot.results:
        kinds = Counter(event.kind for event in result.memory.get("events", []) + result.events)
        assert (kinds["hand-started"], kinds["play"], kinds["hand-ended"]) == (1, 30, 1)


def test_a_variant_file_can_be_played():
    bot = Diarist()
    play_games(str(resource("examples/variants/tavern.toml")), [bot], seed=1)
    assert bot.results[0].variant.spec not in default_specs()


def test_a_bot_may_empty_its_list_of_actions():
    def take_the_choice_out(turn):
        choice = heuristic(turn.view, turn.legal, turn.rng)
        turn.legal.clear()
        return choice

    assert play_games("sheepshead", [bot_that(take_the_choice_out)], 3, seed=1) == play_games(
        "sheepshead", [], 3, seed=1
    )


def test_a_bots_exception_comes_through_to_the_debugger():
    with pytest.raises(ZeroDivisionError):
        play_games("shithead", [bot_that(lambda _: 1 / 0)])


def test_an_illegal_answer_names_the_bot_and_the_legal_actions():
    with pytest.raises(ArenaError, match=r"Tried is at fault: it returned None, but the legal actions were p"):
        play_games("sheepshead", [bot_that(lambda _: None)])


@pytest.mark.parametrize(
    ("spec", "bots", "options", "cause"),
    [
        ("sheephead", [], {}, "did you mean 'sheepshead'"),
        ("shithead", ["house:randon"], {}, "did you mean 'house:random'"),
        ("shithead", [Diarist] * 3, {}, "seats 2 players, and 3 bots"),
        ("shithead", Diarist, {}, "must be a list"),
        ("shithead", "house:random", {}, "must be a list"),
        ("shithead", [], {"at_once": 0}, "at_once 1 or more"),
    ],
)
def test_a_mistaken_call_is_explained(spec, bots, options, cause):
    with pytest.raises(ArenaError, match=cause):
        play_games(spec, bots, **options)
