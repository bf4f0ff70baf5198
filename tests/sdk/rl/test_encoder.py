"""Action ids and observations, over every preset, number of players and some random mixes of options."""

import hashlib
import pickle
import subprocess
import sys
from itertools import islice
from random import Random

import numpy as np
import pytest

from arena.conformance.trials import deal_of, random_game
from arena.games.cards import HIDDEN, RANKS
from arena.games.families import family_of
from arena.games.sheepshead.deck import DECK
from arena.games.variants import default_specs, parse_spec
from arena.protocol.families import codec_for
from arena.protocol.v1 import referee_pb2 as pb
from arena_sdk import ArenaError, new_game, rl
from arena_sdk.rl import encoding
from tests.games.mixes import SPECS

SHEEPSHEAD_IN_FULL = "sheepshead:all_pass=leaster,blitz=true,hands=40,rap=true"
SHITHEAD_IN_FULL = "dogfight:decks=2,face_up=4,jump_in=true,players=5,turn_limit=300"

# Trained models depend on these. Never change one: add a version.
VERSION_1 = {
    "shithead": (509, 202, "ded1db7319ee95eb"),
    "shithead-trumps": (509, 302, "705d4efb11e8f431"),
    "dogfight": (509, 302, "e7a7178ffa7ec567"),
    "sheepshead": (150, 556, "7144b3f6c6c7f216"),
    "sheepshead:hands=20,partner=jack,trump=clubs": (150, 556, "abe0029acff9f0d4"),
    "sheepshead-bid": (150, 556, "4a5a0a53baafd443"),
    "sheepshead-bid:players=4": (150, 480, "311fa724f211cfb9"),
    SHEEPSHEAD_IN_FULL: (150, 556, "5ad359e2874026b3"),
    SHITHEAD_IN_FULL: (1966, 352, "641e20ee37148b4a"),
}


def positions(spec, seed=1, most=250):
    return islice(random_game(parse_spec(spec), seed), most)


def digest(spec, version=1):
    """Hash the ids, the fields and every seat's observations of a game, whose moves are chosen by a hash too."""
    encoder = rl.Encoder(spec, version=version)
    hashed = hashlib.sha256(repr((list(map(str, encoder.actions)), encoder.fields)).encode())
    state = encoder.variant.start(deal_of(1))
    while True:
        for seat in range(encoder.variant.players):
            hashed.update(
                encoder.observe(state.view(seat), state.events(seat) if version > 1 else None).astype("<f4").tobytes()
            )
        if not (legal := sorted(state.legal())):
            return len(encoder.actions), encoder.size, hashed.hexdigest()[:16]
        draw = hashed.digest()
        state.apply("pass" if "pass" in legal and draw[0] < 128 else legal[draw[1] % len(legal)])


@pytest.mark.parametrize("spec", VERSION_1)
def test_version_1_never_changes(spec):
    assert digest(spec) == VERSION_1[spec]


@pytest.mark.parametrize("spec", [*SPECS, SHEEPSHEAD_IN_FULL])
def test_every_legal_action_has_an_id_and_every_observation_is_in_range(spec):
    encoder = rl.Encoder(spec)
    observations = []
    for number, state in enumerate(positions(spec)):
        legal = state.legal()
        assert [encoder.actions[encoder.action_id(action)] for action in legal] == legal
        assert sorted(encoder.actions[each] for each in encoder.mask(legal).nonzero()[0]) == sorted(legal)
        observations.append(encoder.observe(state.view(number % encoder.variant.players)))
    stacked = np.stack(observations)
    assert (stacked.shape[1], stacked.dtype) == (encoder.size, np.float32)
    assert np.abs(stacked).max() <= 1
    assert len(set(encoder.actions)) == len(encoder.actions)


@pytest.mark.parametrize("spec", [*SPECS, SHEEPSHEAD_IN_FULL])
def test_dealing_the_hidden_cards_again_leaves_the_observation_as_it_was(spec):
    encoder, rng, others_changed = rl.Encoder(spec), Random(1), False
    for state in islice(positions(spec), 0, None, 7):
        if state.finished:
            break
        seat, neighbour = state.to_move, (state.to_move + 1) % encoder.variant.players
        twin = state.view(seat).sample_state(rng)
        assert np.array_equal(encoder.observe(twin.view(seat)), encoder.observe(state.view(seat)))
        others_changed |= twin.view(neighbour) != state.view(neighbour)
    assert others_changed


@pytest.mark.parametrize("spec", VERSION_1)
def test_a_view_off_the_wire_gives_the_same_observation(spec):
    encoder = rl.Encoder(spec)
    codec, message = codec_for(encoder.variant), getattr(pb.Turn(), encoder.variant.family)
    for state in positions(spec):
        view = state.view(max(state.to_move, 0))
        decoded = codec.decode_view(message.FromString(codec.encode_view(view)), encoder.variant)
        assert np.array_equal(encoder.observe(decoded), encoder.observe(view))


def fields_of(encoder, view):
    observation = encoder.observe(view)
    return {name: observation[place].tolist() for name, place in encoder.fields.items()}


def marked(numbers, labels):
    return [label for number, label in zip(numbers, labels, strict=True) if number]


def around(view):
    return [(view.seat + step) % view.variant.players for step in range(view.variant.players)]


@pytest.mark.parametrize("spec", [SHEEPSHEAD_IN_FULL, "sheepshead:partner=jack", "sheepshead-bid:players=4"])
def test_sheepsheads_fields_hold_what_their_names_say(spec):
    encoder = rl.Encoder(spec)
    for number, state in enumerate(positions(spec, most=1000)):
        view = state.view(number % encoder.variant.players)
        fields, seats = fields_of(encoder, view), around(view)
        for name in ("hand", "buried"):
            assert tuple(marked(fields[name], DECK)) == getattr(view, name)
        for name in ("dealer", "leader", "trick_winner", "picker", "partner", "blitzer", "rapper", "re_rapper"):
            assert marked(fields[name], seats) == [seat for seat in [getattr(view, name)] if seat is not None]
        played = {*view.trick, *(card for trick in view.tricks for card in trick.cards)}
        assert set(marked(fields["played"], DECK)) == played - {HIDDEN}
        assert tuple(marked(fields["trick"], [*DECK, HIDDEN] * (len(seats) - 1))) == view.trick
        assert tuple(marked(fields["blind_tricks"], [1, 2, 3, 4, 5, 6] * 2)) == view.blind_tricks
        assert marked(fields["trump"], "CSHD") == list(view.trump or "")
        assert (fields["alone"], fields["under"], sum(fields["passed"])) == ([view.alone], [view.under], view.passes)
        assert np.sign(fields["totals"]).tolist() == [np.sign(view.totals[seat]) for seat in seats]
        for step, seat in enumerate(seats):
            assert round(120 * fields[f"seat{step}.card_points"][0]) == view.card_points[seat]
            assert not set(marked(fields[f"seat{step}.lacks"], DECK)) & {*state.view(seat).hand} or view.under


def cards_in(shares):
    return sorted(rank for rank, share in zip(RANKS, shares, strict=True) for _ in range(round(share / (1 - share))))


def test_shitheads_fields_hold_what_their_names_say():
    encoder = rl.Encoder(SHITHEAD_IN_FULL)
    for number, state in enumerate(positions(SHITHEAD_IN_FULL, most=600)):
        view = state.view(number % encoder.variant.players)
        fields, seats = fields_of(encoder, view), around(view)
        for name in ("hand", "pile", "burnt"):
            assert cards_in(fields[name]) == sorted(getattr(view, name))
        assert tuple(marked(fields["playable"], RANKS)) == view.playable
        assert tuple(marked(fields["top"], RANKS * 3)) == view.pile[::-1][:3]
        assert marked(fields["turn"], seats) == [view.turn]
        for step, other in enumerate(view.seats[seat] for seat in seats):
            assert cards_in(fields[f"seat{step}.known"]) == sorted(other.known + other.traded)
            assert cards_in(fields[f"seat{step}.face_up"]) == sorted(other.face_up)
            assert fields[f"seat{step}.hand_size"] == [pytest.approx(other.hand_size / (other.hand_size + 8))]


def test_arrays_are_the_callers_to_change():
    encoder, state = rl.Encoder("shithead"), new_game("shithead", seed=1)
    for make in (lambda: encoder.observe(state.view(0)), lambda: encoder.mask(state.legal())):
        make()[:] = 0
        assert make().any()


def test_a_full_memo_starts_afresh():
    memo = encoding.Memo(str)
    assert [memo[number] for number in range(10_000)] == list(map(str, range(10_000)))
    assert len(memo) < 10_000


def test_an_encoder_is_made_from_a_spec_a_variant_a_file_or_a_pickle(tmp_path):
    (file := tmp_path / "ours.toml").write_text('preset = "shithead"\njump_in = true\n')
    encoder = rl.Encoder("shithead:jump_in=yes")
    for twin in (rl.Encoder(encoder.variant), rl.Encoder(file), pickle.loads(pickle.dumps(encoder))):
        assert (repr(twin), twin.actions) == ("Encoder('shithead:jump_in=true', version=1)", encoder.actions)


def test_other_spellings_of_an_action_have_its_id():
    encoder = rl.Encoder("sheepshead")
    assert encoder.actions[encoder.action_id("PLAY 10d")] == "play TD"
    assert np.array_equal(encoder.mask(["PLAY 10d"]), encoder.mask(["play TD"]))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda _: rl.Encoder("shithead", version=3), "no encoder version 3 for shithead; this SDK has 1, 2"),
        (lambda encoder: encoder.mask(["jump 4"]), "'jump 4' has no id, since it is never legal in shithead"),
        (lambda encoder: encoder.observe(new_game("dogfight").view(0)), "for shithead, and the view is of dogfight"),
        (lambda encoder: encoder.observe(new_game("shithead")), "takes a turn or a view"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(ArenaError, match=message):
        mistake(rl.Encoder("shithead"))


def test_each_of_our_families_has_an_encoding_of_its_own():
    assert all(family_of(spec).encodings for spec in default_specs())


def test_without_the_extra_the_encoder_works_and_the_environments_name_it():
    program = """if True:
        import sys
        sys.modules.update(gymnasium=None, pettingzoo=None)
        from arena_sdk import ArenaError, new_game, rl
        print(rl.Encoder("shithead").observe(new_game("shithead").view(0)).shape)
        for make in (rl.env, rl.gym_env, rl.vector_env):
            try:
                make("shithead")
            except ArenaError as error:
                print(error)
    """
    shape, *refusals = subprocess.check_output([sys.executable, "-c", program], text=True).splitlines()
    assert shape == "(202,)"
    assert ["pip install gymnasium pettingzoo" in refusal for refusal in refusals] == [True] * 3
