"""Learn the weights of house:expert's instinct by self-play, and write them beside its code. It needs NumPy.

Each generation plays hands at tables that mix the latest instinct with club players. At each decision of an instinct's
seat, a few choices are played out with the cards as they lie. The weights are then fitted by least squares to the
differences between those outcomes, giving most heed to the choices that look best. So they stand for what a choice is
worth to a player who cannot see the cards. Compile the engine first: it takes up to ten minutes and 6 GB a family.
"""

import argparse
import sys
import zlib
from array import array
from collections.abc import Callable
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from arena.bots.learned.patterns import SLOTS_A_PATTERN, WEIGHTS_FILE, ZERO  # noqa: E402
from arena.bots.sheepshead import instinct as sheepshead  # noqa: E402
from arena.bots.sheepshead.expert import card_point_bonus  # noqa: E402
from arena.bots.sheepshead.heuristic import club_choice  # noqa: E402
from arena.bots.shithead import instinct as shithead  # noqa: E402
from arena.bots.shithead.expert import place_score  # noqa: E402
from arena.bots.shithead.heuristic import PATIENCE, sensible_move  # noqa: E402
from arena.bots.shithead.search import finish_swap  # noqa: E402
from arena.games.deals import RandomDeal  # noqa: E402
from arena.games.game import NOBODY  # noqa: E402
from arena.games.sheepshead.choices import NO, OVER, PICK  # noqa: E402
from arena.games.sheepshead.deck import members  # noqa: E402
from arena.games.sheepshead.scoring import card_points, game_points  # noqa: E402
from arena.games.shithead.ranks import bag_of  # noqa: E402
from arena.games.shithead.table import Dice, dice_from  # noqa: E402
from arena.games.variants import parse_spec  # noqa: E402

GENERATIONS = (0.01, 0.01, 0.02, 0.04, 0.07, 0.15, 0.3, 0.4)
"""Each one's share of the decisions."""
GENERATIONS_FITTED = 3
EXPERTS = 0.2
"""The chance that a seat plays by instinct, besides the one that always does."""
EXPLORING = 0.06
HEED_FOR_ANY_CHOICE = 0.1
SOLVER_STEPS = 18


class Lessons:
    """Decisions, each with the patterns and the outcome of every choice."""

    def __init__(self) -> None:
        self.slots, self.slot_counts, self.choice_counts, self.outcomes = array("i"), array("i"), array("i"), array("f")

    def add(self, tally, choices: list[int], rate: Callable[[int], int], outcome: Callable[[int], float], rng) -> None:
        """Try the two choices that look best, and one of the others."""
        if len(choices) > 3:
            ranked = sorted(choices, key=lambda choice: rate(choice) + rng.random())
            choices = [*ranked[-2:], rng.choice(ranked[:-2])]
        for choice in choices:
            trace = tally.trace = []
            rate(choice)
            self.slots.extend(trace)
            self.slot_counts.append(len(trace))
        tally.trace = None
        self.choice_counts.append(len(choices))
        self.outcomes.extend(map(outcome, choices))


def seats_of_experts(players: int, rng: Random) -> int:
    return sum(1 << seat for seat in range(players) if rng.random() < EXPERTS) | 1 << rng.randrange(players)


def play_sheepshead(variant, weights: bytes, is_first: bool, lessons: Lessons, rng: Random) -> None:
    instinct, table = sheepshead.Instinct(weights), variant.start(RandomDeal(rng), logged=False).table()
    learners = seats_of_experts(table.players, rng)
    experts = 0 if is_first else learners

    def outcome(choice: int) -> float:
        end, seat = instinct.play_out(table, choice, experts), table.to_move
        taken = card_points(end)
        points = game_points(end, taken, False)
        own = points[seat]
        if variant.rules.target:
            own = 2 * (own - (sum(points) - own) / (table.players - 1))
        return own / table.contract.stakes(False) + card_point_bonus(end, taken, seat)

    if variant.rules.all_pass in ("leaster", "moster") and rng.random() < 0.7:  # Else they would hardly be met.
        while table.phase == PICK:
            table.choose(NO)
    rate = partial(instinct.rate, table)
    while table.phase != OVER:
        seat = table.to_move
        choice = instinct.choose(table) if experts >> seat & 1 else club_choice(table)
        if learners >> seat & 1 and len(choices := members(table.options())) > 1:
            instinct.survey(table)
            lessons.add(instinct.tally, choices, rate, outcome, rng)
            if rng.random() < EXPLORING:
                choice = rng.choice(choices)
        table.choose(choice)


def play_shithead(variant, weights: bytes, is_first: bool, lessons: Lessons, rng: Random) -> None:
    instinct, state = shithead.Instinct(variant.rules, weights), variant.start(RandomDeal(rng), logged=False)
    table, dice, view = state.table, dice_from(rng), state.view(0)
    learners = seats_of_experts(variant.players, rng)
    experts = 0 if is_first else learners

    def outcome(choice: int) -> float:
        end, seat = table.copy(), max(table.actor, 0)
        if table.actor == NOBODY:
            finish_swap(view, end, choice)
        else:
            end.step(choice)
        instinct.play_out(end, seat, experts | (not is_first) << seat, Dice(dice.state))
        return place_score(end, seat)

    # Seat 0 alone chooses its face-up cards by instinct.
    layouts = [bag_of(action.args) for action in state.legal()]
    rate = partial(instinct.rate_face_up, table.players[0].hand + table.players[0].up)
    lessons.add(instinct.tally, layouts, rate, outcome, rng)
    finish_swap(view, table, max(layouts, key=rate))
    rate = partial(instinct.rate, table)
    while table.actor != NOBODY and table.turns < PATIENCE * variant.players:
        seat = table.actor
        move = instinct.choose(table, dice) if experts >> seat & 1 else sensible_move(table, dice)
        if learners >> seat & 1 and len(moves := shithead.moves_worth_trying(table)) > 1:
            instinct.survey(table, dice)
            lessons.add(instinct.tally, moves, rate, outcome, rng)
            if rng.random() < EXPLORING:
                move = rng.choice(moves)
        table.step(move)


class Course(NamedTuple):
    play_hand: Callable
    specs: dict[str, int]
    """With how often each is played."""
    patterns: int
    weights_a_point: int
    decisions: int
    near: float
    """A choice that looks this much worse than another gets 1/e of its heed."""
    ridge: float
    """Pulls weights towards zero, as so much heed for outcomes of zero would."""


COURSES = {
    "sheepshead": Course(
        play_sheepshead,
        {
            "sheepshead": 48,
            "sheepshead:partner=jack": 3,
            "sheepshead:blitz=true,rap=true": 3,
            "sheepshead:bump=true,blitz=true,rap=true": 2,
            "sheepshead:partner=jack,bump=true": 1,
            "sheepshead:all_pass=leaster": 4,
            "sheepshead:all_pass=moster": 3,
            "sheepshead-bid": 14,
            "sheepshead-bid:players=4": 8,
        },
        sheepshead.PATTERNS,
        sheepshead.WEIGHTS_A_POINT,
        decisions=6_000_000,
        near=0.25,
        ridge=70.0,
    ),
    "shithead": Course(
        play_shithead,
        {
            "shithead": 20,
            "shithead:players=4": 2,
            "shithead:free_pickup=true": 2,
            "shithead-trumps": 40,
            "shithead-trumps:players=2": 2,
            "shithead-trumps:players=6,free_pickup=true,jump_in=true": 2,
            "dogfight": 20,
            "dogfight:free_pickup=true,jump_in=true": 3,
        },
        shithead.PATTERNS,
        shithead.WEIGHTS_A_POINT,
        decisions=1_500_000,
        near=0.08,
        ridge=800.0,
    ),
}


def fit(course: Course, generations: list[Lessons], weights: np.ndarray) -> None:
    """Improve the weights by conjugate gradients, on the ridge regression of outcomes on patterns."""
    slots, slot_counts, choice_counts, outcomes = (
        np.concatenate([getattr(lessons, name) for lessons in generations])
        for name in ("slots", "slot_counts", "choice_counts", "outcomes")
    )
    used = np.flatnonzero(np.bincount(slots))
    numbering = np.zeros(len(weights), np.intp)
    numbering[used] = np.arange(len(used))
    slots = numbering[slots]
    starts, rated = np.cumsum(choice_counts) - choice_counts, slot_counts > 0
    slot_starts = (np.cumsum(slot_counts) - slot_counts)[rated]

    def ratings(of: np.ndarray) -> np.ndarray:
        by_choice = np.zeros(len(slot_counts))
        by_choice[rated] = np.add.reduceat(of.astype(np.float32)[slots], slot_starts)
        return by_choice

    def over_decision(operation: np.ufunc, by_choice: np.ndarray) -> np.ndarray:
        return np.repeat(operation.reduceat(by_choice, starts), choice_counts)

    def by_slot(by_choice: np.ndarray) -> np.ndarray:
        return np.bincount(slots, np.repeat(by_choice, slot_counts))

    def pull(by_choice: np.ndarray) -> np.ndarray:
        return by_slot(heed * (by_choice - over_decision(np.add, heed * by_choice)))

    fitted = weights[used]
    rating = ratings(fitted)
    heed = np.exp((rating - over_decision(np.maximum, rating)) / course.near)
    heed *= (1 - HEED_FOR_ANY_CHOICE) / over_decision(np.add, heed)
    heed += HEED_FOR_ANY_CHOICE / np.repeat(choice_counts, choice_counts)
    stiffness = by_slot(heed * (1 - heed)) + course.ridge
    residual = pull(outcomes - rating) - course.ridge * fitted
    direction = residual / stiffness
    size = residual @ direction
    for _ in range(SOLVER_STEPS):
        change = pull(ratings(direction)) + course.ridge * direction
        step = size / (direction @ change)
        fitted += step * direction
        residual -= step * change
        size, last = residual @ (residual / stiffness), size
        direction = residual / stiffness + size / last * direction
    weights[:] = 0
    weights[used] = fitted


def as_bytes(course: Course, weights: np.ndarray) -> bytes:
    return np.clip(np.rint(weights * course.weights_a_point) + ZERO, 0, 255).astype(np.uint8).tobytes()


def collect(course: Course, weights: bytes, is_first: bool, decisions: float, rng: Random) -> Lessons:
    variants = [parse_spec(spec) for spec, often in course.specs.items() for _ in range(often)]
    lessons = Lessons()
    while len(lessons.choice_counts) < decisions:
        course.play_hand(rng.choice(variants), weights, is_first, lessons, rng)
    return lessons


def train(course: Course, decisions: int, rng: Random) -> bytes:
    weights, recent = np.zeros(course.patterns * SLOTS_A_PATTERN), []
    for number, share in enumerate(GENERATIONS):
        lessons = collect(course, as_bytes(course, weights), number == 0, share * decisions, rng)
        recent = [*recent, lessons][-GENERATIONS_FITTED:]
        fit(course, recent, weights)
        print(f"generation {number + 1}: {len(lessons.choice_counts):,} decisions", flush=True)
    return as_bytes(course, weights)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", choices=COURSES)
    parser.add_argument("--decisions", type=int, help="to learn from; by default as many as for the shipped weights")
    parser.add_argument("--seed", default="training")
    parser.add_argument("--out", type=Path, help="where to write the weights; by default over the shipped ones")
    options = parser.parse_args()
    course = COURSES[options.family]
    weights = train(course, options.decisions or course.decisions, Random(options.seed))
    (options.out or ROOT / "arena" / "bots" / options.family / WEIGHTS_FILE).write_bytes(zlib.compress(weights, 9))


if __name__ == "__main__":
    main()
