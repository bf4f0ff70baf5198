"""Version 2 of the encoder, which tells who played what."""

import json
import re
from itertools import islice
from random import Random

import numpy as np
import pytest

from arena.conformance.trials import deal_of, played_game, random_game
from arena.games.cards import HIDDEN, RANKS
from arena.games.errors import IllegalActionError
from arena.games.layouts import ListedDeal
from arena.games.records import record_game
from arena.games.sheepshead.deck import DECK
from arena.games.variants import default_specs
from arena_sdk import ArenaError, Bot, new_game, new_turn, play_games, read_examples, rl
from tests.docs.pages import page
from tests.sdk.rl.test_encoder import SHEEPSHEAD_IN_FULL, SHITHEAD_IN_FULL, around, cards_in, digest, marked

# Trained models depend on these. Never change one: add a version.
VERSION_2 = {
    "sheepshead": (150, 1576, "d488266b6bb15b4d"),
    "sheepshead-bid:players=4": (150, 1568, "fc4271cd64333cd6"),
    "shithead": (509, 920, "6af7391cfcca7429"),
    "shithead-trumps": (509, 1162, "f3d4170fc066f9f7"),
    "dogfight:jump_in=true,turn_limit=60": (549, 1162, "bfdadb796b0a5141"),
    SHEEPSHEAD_IN_FULL: (150, 1576, "d331a17f71f0a1a1"),
}
EVERY_KIND = pytest.mark.parametrize(
    "spec", ["sheepshead:rap=true", "dogfight:jump_in=true,turn_limit=60", "whist", "auction"]
)


@pytest.fixture(autouse=True)
def added_games(site_packages):
    site_packages.install_all()


def seen(encoder, state, seat):
    return encoder.observe(state.view(seat), state.events(seat))


def after(state, *actions):
    for action in actions:
        state.apply(action)
    return state


def told_apart(spec, first, second, seat):
    """Return whether each version gives the seat different arrays in two games."""
    encoders = [rl.Encoder(spec, version=version) for version in (1, 2)]
    return [not np.array_equal(seen(each, first, seat), seen(each, second, seat)) for each in encoders]


@pytest.mark.parametrize("spec", VERSION_2)
def test_version_2_never_changes(spec):
    assert digest(spec, version=2) == VERSION_2[spec]


def test_sheepshead_games_that_differ_only_in_who_played_a_card_are_told_apart():
    def game(second, third):
        hands = [
            "QC QS QH QD JC JS",
            f"{second} JH AC TC KC 9C",
            f"{third} JD 8C 7C AS TS",
            "AD TD KS 9S 8S 7S",
            "KD 9D AH TH KH 9H",
        ]
        state = new_game("sheepshead", cards={"cards": hands, "blind": "8H 7H"})
        return after(
            state,
            "pick",
            "bury 8H",
            "bury 7H",
            "alone",
            *(f"play {card}" for card in ("QC", second, third, "AD", "KD")),
        )

    assert told_apart("sheepshead", game("8D", "7D"), game("7D", "8D"), 0) == [False, True]


def test_shithead_games_that_differ_only_in_who_played_a_card_are_told_apart():
    spec = "shithead-trumps:players=3"

    def game(first, second):
        cards = [f"AC AS AH {first} 8C 8S", f"KC KS KH {second} 8H 8D", "QC QS QH TC 7C 7S"]
        rest = [card for card in new_game(spec).view(0).variant.deck() if card not in " ".join(cards)]
        state = new_game(spec, cards={"cards": cards, "down": [rest[:3], rest[3:6], rest[6:9]], "stock": rest[9:]})
        return after(
            state, "face-up A A A", "face-up K K K", "face-up Q Q Q", f"play {first[0]}", f"play {second[0]}", "play T"
        )

    assert told_apart(spec, game("2C", "5C"), game("5C", "2C"), 2) == [False, True]


def test_an_added_games_moves_are_told_apart():
    keep, roll, two, _ = new_game("dice-6:Players=3").legal()
    games = [after(new_game("dice-6:Players=3", seed=1), *moves) for moves in ([roll, keep], [keep, roll], [two, keep])]
    assert [told_apart("dice-6:Players=3", games[0], other, 2) for other in games[1:]] == [[False, True]] * 2


def test_an_added_games_hidden_move_is_known_to_its_mover_alone():
    encoder, choices = rl.Encoder("auction", version=2), new_game("auction", seed=1).legal()
    games = [after(new_game("auction", seed=1), choice) for choice in choices]
    for name in ("history.moves", "history.seat0"):
        assert len({seen(encoder, game, 0)[encoder.fields[name]].tobytes() for game in games}) == len(choices)
    assert len({seen(encoder, game, 1).tobytes() for game in games}) == 1
    assert seen(encoder, games[0], 0)[encoder.fields["history.moves"]].sum() == 3  # A seat and two words.


@EVERY_KIND
def test_exchanging_cards_that_a_seat_has_not_seen_changes_nothing(spec):
    encoder, rng, compared = rl.Encoder(spec, version=2), Random(1), 0
    variant = encoder.variant
    actions = played_game(variant, 1)[1][: 1 if spec == "auction" else 16]
    deck = deal_of(1).shuffle(0, variant.deck())
    state = after(variant.start(ListedDeal([deck])), *actions)
    for _ in range(150):
        cards, (one, other) = deck.copy(), rng.sample(range(len(deck)), 2)
        cards[one], cards[other] = cards[other], cards[one]
        try:
            twin = after(variant.start(ListedDeal([cards])), *actions)
        except IllegalActionError:
            continue
        for seat in range(variant.players):
            if twin.view(seat) == state.view(seat) and twin.scene(seat) == state.scene(seat):
                compared += twin.scene(None) != state.scene(None)
                assert np.array_equal(seen(encoder, twin, seat), seen(encoder, state, seat))
    assert compared > 10


@EVERY_KIND
def test_it_begins_as_version_1_and_stays_in_range(spec):
    first, second = rl.Encoder(spec), rl.Encoder(spec, version=2)
    assert (second.actions, first.fields.items() <= second.fields.items()) == (first.actions, True)
    for number, state in enumerate(random_game(second.variant, 1)):
        observation = seen(second, state, seat := number % second.variant.players)
        assert (observation.shape, np.abs(observation).max() <= 1) == ((second.size,), True)
        assert np.array_equal(observation[: first.size], first.observe(state.view(seat)))


@pytest.mark.parametrize("spec", [SHEEPSHEAD_IN_FULL, "sheepshead-bid:players=4"])
def test_sheepsheads_tricks_can_be_read_back(spec):
    encoder = rl.Encoder(spec, version=2)
    for number, state in enumerate(islice(random_game(encoder.variant, 1), 400)):
        view = state.view(number % encoder.variant.players)
        observation, seats, tricks = encoder.observe(view), around(view), view.variant.rules.tricks
        leaders = marked(observation[encoder.fields["leaders"]], seats * tricks)
        plays = {
            seat: marked(observation[encoder.fields[f"seat{n}.plays"]], [*DECK, HIDDEN] * tricks)
            for n, seat in enumerate(seats)
        }
        in_order = [
            card
            for n, leader in enumerate(leaders)
            for step in range(len(seats))
            for card in plays[(leader + step) % len(seats)][n : n + 1]
        ]
        assert in_order == [*(card for trick in view.tricks for card in trick.cards), *view.trick]


def test_shitheads_moves_can_be_read_back():
    encoder, kinds = rl.Encoder(SHITHEAD_IN_FULL, version=2), ["play", "jump", "flip", "pickup"]
    for state in islice(random_game(encoder.variant, 1), 0, 700, 23):
        observation, seats, events = seen(encoder, state, 3), around(state.view(3)), state.events(3)
        start = max(number for number, event in enumerate(events) if event.kind == "hand-started")
        moves = [event for event in events[start:] if event.kind in kinds]
        rows = observation[encoder.fields["moves"]].reshape(32, -1)
        read = [
            (*marked(row[:-1], [*seats, *kinds, *RANKS]), round(2 * row[-1] / (1 - row[-1])))
            for row in rows
            if row.any()
        ]
        assert read == [(move.seat, move.kind, move.cards[-1], len(move.cards)) for move in moves[::-1][:32]]
        for step, seat in enumerate(seats):
            played = [card for move in moves if move.seat == seat and move.kind != "pickup" for card in move.cards]
            assert cards_in(observation[encoder.fields[f"seat{step}.played"]]) == sorted(played)


@EVERY_KIND
def test_a_bot_and_a_reader_of_records_see_what_the_environment_showed(spec, tmp_path):
    env, rng, shown, from_turns, turns, actions = rl.env(spec, version=2), Random(1), [], [], {}, []
    env.reset(seed=1)
    encoder, deal = env.encoder, env._observer.state.deal
    state = encoder.variant.start(deal)
    while legal := state.legal():
        actions.append(action := rng.choice(legal))
        if len(legal) > 1:
            shown.append(env.last()[0]["observation"].tobytes())
            turn = turns[state.to_move] = new_turn(state, after=turns.get(state.to_move))
            encoder.observe(turn)  # Asking twice must not count its events twice.
            from_turns.append(encoder.observe(turn).tobytes())
            env.step(encoder.action_id(action))
        state.apply(action)
    (file := tmp_path / "game.json").write_text(json.dumps(record_game(encoder.variant, deal, actions).to_json()))
    examples = list(read_examples(file))
    assert shown == from_turns == [encoder.observe(each.view, each.events).tobytes() for each in examples]


def test_a_missing_history_is_an_error():
    encoder = rl.Encoder("shithead", version=2)

    class Forgetful(Bot):
        def act(self, turn):
            if len(turn.view.pile) < 3:
                encoder.observe(turn)
            return turn.legal[0]

    with pytest.raises(ArenaError, match=r"call observe\(turn\) on every turn"):
        play_games("shithead", [Forgetful], games=3, seed=1)
    with pytest.raises(ArenaError, match=r"does not hold the history.*observe\(view, events\)"):
        encoder.observe(new_game("shithead").view(0))


def test_the_manual_gives_every_size_and_field():
    text = page("docs/learning.md")
    for spec in default_specs():
        first, second = rl.Encoder(spec), rl.Encoder(spec, version=2)
        assert f"| `{spec}` | {len(second.actions)} | {first.size} | {second.size} |" in text
        assert [name for name in second.fields if f"`{re.sub('[0-9]', 'N', name)}`" not in text] == []
