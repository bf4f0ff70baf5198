"""house:expert as a player, and as the judge of other players' decisions."""

import os
import subprocess
import sys
import zlib
from itertools import islice
from pathlib import Path
from random import Random
from statistics import fmean, stdev

import pytest

from arena.bots.house import expert
from arena.bots.judging import action_values
from arena.bots.learned.patterns import SLOTS_A_PATTERN, ZERO, shipped_weights
from arena.bots.sheepshead import instinct as sheepshead_instinct
from arena.bots.shithead import instinct as shithead_instinct
from arena.games.deals import RandomDeal
from arena.games.sheepshead.deck import members
from arena.games.sheepshead.scoring import card_points, game_points
from arena.games.shithead.sampling import seen_table
from arena.games.shithead.table import Dice
from arena.games.variants import parse_spec
from tests.games.sheepshead import positions as sheepshead
from tests.games.sheepshead.positions import BURIED, MIGHTY, MIXES
from tests.games.shithead import positions as shithead

ROOT = Path(__file__).parents[2]
SHITHEAD_SPECS = ["shithead", "shithead-trumps", "dogfight", *shithead.HOUSE_MIXES]


def choice(state):
    return expert(state.view(state.to_move), state.legal(), Random(0))


def values(state, seed=0, effort=1.0):
    legal = state.legal()
    return dict(zip(legal, action_values(state.view(state.to_move), legal, Random(seed), effort), strict=True))


def one_turn_of_each_phase(turns):
    seen = set()
    for state in turns:
        view = state.view(state.to_move)
        if len(state.legal()) > 1 and (phase := (view.phase, len(view.hand))) not in seen:
            seen.add(phase)
            yield state


@pytest.mark.parametrize("spec", MIXES + SHITHEAD_SPECS)
def test_it_chooses_legally_and_values_every_action_in_every_phase(spec):
    turns = sheepshead.random_turns(spec, games=12) if spec in MIXES else shithead.random_turns(spec, 1, most=60)
    for state in islice(one_turn_of_each_phase(turns), 16 if spec in MIXES else 5):
        assert choice(state) in state.legal()
        assert all(abs(value) <= min(state.variant.score_limit, 400) for value in values(state, effort=0.05).values())


@pytest.mark.parametrize("spec", MIXES)
def test_its_sheepshead_instinct_reads_no_secret_even_when_given_them_all(spec):
    instinct = sheepshead_instinct.Instinct(shipped_weights("arena.bots.sheepshead"))
    instinct.tally.trace = []  # This also checks that each fact is in range.

    def ratings(table):
        instinct.survey(table)
        return [instinct.rate(table, each) for each in members(table.options())]

    for state in sheepshead.random_turns(spec, games=10):
        if len(state.legal()) > 1:
            assert ratings(state.table()) == ratings(state.view(state.to_move).raw_table())


@pytest.mark.parametrize("spec", SHITHEAD_SPECS)
def test_its_shithead_instinct_reads_no_secret_even_when_given_them_all(spec):
    instinct = shithead_instinct.Instinct(parse_spec(spec).rules, shipped_weights("arena.bots.shithead"))
    instinct.tally.trace = []

    def ratings(table):
        instinct.survey(table, Dice(1))
        return [instinct.rate(table, move) for move in shithead_instinct.moves_worth_trying(table)]

    for state in shithead.random_turns(spec, 2):
        if not state.swapping:
            assert ratings(state.table) == ratings(seen_table(state.view(state.to_move)))


def test_the_shipped_weights_fit_the_code_and_alone_beat_the_heuristic():
    for family, instinct in (("sheepshead", sheepshead_instinct), ("shithead", shithead_instinct)):
        assert len(shipped_weights(f"arena.bots.{family}")) == instinct.PATTERNS * SLOTS_A_PATTERN
    instinct, rng, gains = sheepshead_instinct.Instinct(shipped_weights("arena.bots.sheepshead")), Random(1), []
    for _ in range(400):
        table = parse_spec("sheepshead").start(RandomDeal(rng), logged=False).table()
        ends = [instinct.play_out(table, 0, experts) for experts in (0, 0b10, 0b100, 0b1000, 0b10000)]
        usual, *changed = [game_points(end, card_points(end), False) for end in ends]
        gains.append(fmean(points[seat] - usual[seat] for seat, points in enumerate(changed, start=1)))
    assert fmean(gains) > 1.96 * stdev(gains) / len(gains) ** 0.5


def test_it_makes_the_same_choices_compiled_and_plain():
    program = """
from random import Random
from arena.bots.house import expert, heuristic
from arena.bots.judging import action_values
from arena.games.deals import RandomDeal
from arena.games.variants import default_specs, parse_spec
for spec in default_specs():
    state, rng = parse_spec(spec).start(RandomDeal(Random(1))), Random(2)
    for step in range(45):
        view, legal = state.view(state.to_move), state.legal()
        if step % 11 == 0:
            print(expert(view, legal, rng), action_values(view, legal, rng, 0.1), rng.random())
        state.apply(heuristic(view, legal, rng))
"""
    plain, compiled = (
        subprocess.check_output([sys.executable, "-c", program], env=os.environ | {"ARENA_COMPILE": setting})
        for setting in "01"
    )
    assert plain == compiled
    assert len(plain.splitlines()) == 25


def test_it_picks_with_a_mighty_hand_and_passes_with_a_poor_one():
    assert choice(sheepshead.position(deal=MIGHTY)) == "pick"
    assert choice(sheepshead.position("pass, pass", swap="JS-8C TD-7C")) == "pass"


def test_it_stops_a_shithead_player_who_is_about_to_go_out():
    assert choice(shithead.position("shithead", "5J", "/9", pile="4")) == "play J"


@pytest.mark.parametrize(
    ("state", "sound", "silly", "least_loss"),
    [
        (sheepshead.position(deal=MIGHTY), "pick", "pass", 3),
        (sheepshead.position("pass, pass", swap="JS-8C TD-7C"), "pass", "pick", 1),
        (sheepshead.position("pick"), "bury TH", "bury QC", 0.7),
        (sheepshead.position(BURIED), "call AS", "alone", 0.7),
        (sheepshead.position("pick", "target=1", preset="sheepshead-bid", swap="9C-7D"), "trump D", "trump C", 0.1),
        (shithead.dealt("shithead", "2TA/345", "678/678"), "face-up A T 2", "face-up 5 4 3", 0.1),
        (shithead.position("shithead:free_pickup=true", "K", "/9", pile="4"), "play K", "pickup", 1.9),
    ],
)
def test_a_silly_action_is_valued_well_below_a_sound_one(state, sound, silly, least_loss):
    found = values(state, effort=4)
    assert found[sound] - found[silly] > least_loss


def test_values_are_in_the_units_of_the_game_score():
    assert values(shithead.position("shithead", "5J", "/9", pile="4")) == {"play 5": -1, "play J": 1}
    assert values(shithead.position("shithead:hands=4", "5J", "/9", pile="4")) == {"play 5": -0.25, "play J": 0.25}
    doubled = sheepshead.position(sheepshead.ALL_PASS, deal=MIGHTY)
    plain = values(sheepshead.position(deal=MIGHTY), effort=3)["pick"]
    assert values(doubled, effort=3)["pick"] == pytest.approx(2 * plain, rel=0.2)


def test_actions_are_valued_on_common_samples_whichever_are_asked_about():
    state = sheepshead.position(f"{BURIED}, call AS")
    view, legal = state.view(0), state.legal()
    assert action_values(view, legal[1:3], Random(0)) == list(values(state).values())[1:3]
    assert values(state, seed=1) != values(state)


@pytest.mark.parametrize("family", ["sheepshead", "shithead"])
def test_the_training_script_learns_weights(family, tmp_path):
    script, out = ROOT / "scripts" / "train_expert.py", tmp_path / "weights"
    subprocess.run([sys.executable, script, family, "--decisions", "300", "--out", out], check=True)
    weights = zlib.decompress(out.read_bytes())
    assert len(weights) == len(shipped_weights(f"arena.bots.{family}"))
    assert weights.count(ZERO) < len(weights)
