"""Positions with their legal actions and outcomes, by which an author checks rules written in another language.

Far more are played than are written. Each has traits, which its scene and its events give in any game, and most of
those that are written are chosen for their rare traits. docs/languages.md describes a line.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from random import Random
from typing import Any, Final, NamedTuple

from arena.bots.house import has_heuristic, heuristic
from arena.games.actions import Action
from arena.games.deals import KeyedDeal, derive
from arena.games.game import Event, Scene, State, Variant
from arena.games.records import record_game
from arena_sdk.bridge import turn_lines
from arena_sdk.unit_testing import turns_message

_PLAYED_FOR_EACH: Final = 60
_MOST_AT_ONCE: Final = 2000
"""More are chosen in several rounds, which bounds the memory."""
_RARE_SHARE: Final = 0.75
_MOST_FACT_VALUES: Final = 40
"""A fact with more values is a counter, whose every value would seem rare."""

Trait = tuple[Hashable, ...]
Step = tuple[int, int]
"""A game's index, and that of an action in it."""


class _Game(NamedTuple):
    key: bytes
    actions: list[Action]


class _NotedDeal(KeyedDeal):
    """Keeps the random numbers that a game draws beyond its shuffles."""

    def __init__(self, key: bytes) -> None:
        super().__init__(key)
        self.draws: dict[int, dict[int, float]] = defaultdict(dict)

    def draw(self, hand: int, number: int) -> float:
        drawn = self.draws[hand][number] = super().draw(hand, number)
        return drawn


def chosen_positions(variant: Variant, count: int, key: bytes) -> Iterator[dict[str, Any]]:
    """Yield so many positions, as data for JSON."""
    for first in range(0, count, _MOST_AT_ONCE):
        wanted, rng = min(count - first, _MOST_AT_ONCE), Random(derive(key, f"positions/{first}"))
        games, traits = _explore(variant, wanted * _PLAYED_FOR_EACH, rng)
        by_game: dict[int, set[int]] = defaultdict(set)
        for game, index in sorted(_choose(traits, wanted, rng)):
            by_game[game].add(index)
        for game, indexes in by_game.items():
            yield from _lines(variant, games[game], indexes)


def _explore(variant: Variant, least: int, rng: Random) -> tuple[list[_Game], dict[Step, list[Trait]]]:
    """Play whole games. Each seat plays at random, by house:heuristic or by both, so that results vary widely."""
    games: list[_Game] = []
    traits: dict[Step, list[Trait]] = {}
    shared: dict[Trait, Trait] = {}
    while len(traits) < least:
        game = _Game(rng.randbytes(32), [])
        state, most_skill = variant.start(KeyedDeal(game.key)), has_heuristic(variant) and len(games) % 4 > 0
        skills = [most_skill * rng.choice([0, 0.8, 1]) for _ in range(variant.players)]
        while legal := state.legal():
            seat, scene, logged, hands = state.to_move, state.scene(None), len(state.log or ()), len(state.results)
            is_skilled = len(legal) > 1 and rng.random() < skills[seat]
            state.apply(action := heuristic(state.view(seat), legal, rng) if is_skilled else rng.choice(legal))
            found = _traits(scene, seat, legal, action, _events_of_move(state, logged))
            found += [("points", state.finished, *sorted(result.points)) for result in state.results[hands:]]
            traits[len(games), len(game.actions)] = [shared.setdefault(trait, trait) for trait in found]
            game.actions.append(action)
        games.append(game)
    return games, traits


def _events_of_move(state: State, logged: int) -> list[Event]:
    """Return the events from this place in the log on, whoever saw them, but not those of the next deal."""
    events = [event for _, event in (state.log or [])[logged:]]
    return events[: next((place for place, each in enumerate(events) if each.kind == "hand-started"), None)]


def _traits(scene: Scene, seat: int, legal: list[Action], action: Action, events: list[Event]) -> list[Trait]:
    kinds, own = (action.kind, *(event.kind for event in events)), scene.seats[seat]
    piles = tuple(pile.name for pile in (*own.piles, *scene.middle) if pile.cards)
    held = sum(len(pile.cards) for pile in own.piles if pile.name == "hand")
    freedom = action.kind, min(len(legal), 3), max(min(held - len(legal), 2), 0)
    return [
        ("move", len(action.args), kinds),
        ("choice", *sorted({each.kind for each in legal}), piles),
        ("freedom", own.roles, freedom),
        *(("number", event.kind, event.numbers[0]) for event in events if event.numbers),
        *(("fact", label, value, kinds[:3]) for label, value in scene.facts),
        *(("fact", label, value, own.roles[-1:], freedom[2]) for label, value in scene.facts),
    ]


def _choose(traits: dict[Step, list[Trait]], count: int, rng: Random) -> set[Step]:
    """Give each trait one position, the rarest first, then a second, and so on. The rest are chosen at random."""
    shuffled = rng.sample(list(traits), len(traits))
    having: dict[Trait, list[Step]] = defaultdict(list)
    for step in shuffled:
        for trait in traits[step]:
            having[trait].append(step)
    values = Counter(label for _, label, _ in {trait[:3] for trait in having if trait[0] == "fact"})
    wanted = [trait for trait in having if trait[0] != "fact" or values[trait[1]] <= _MOST_FACT_VALUES]
    wanted.sort(key=lambda trait: len(having[trait]))
    chosen: set[Step] = set()
    covered: Counter[Trait] = Counter()
    for times in range(1, count):
        for trait in wanted:
            while covered[trait] < times and having[trait] and len(chosen) < _RARE_SHARE * count:
                if (step := having[trait].pop()) not in chosen:
                    chosen.add(step)
                    covered.update(traits[step])
        if len(chosen) >= _RARE_SHARE * count:
            break
    return chosen | set([step for step in shuffled if step not in chosen][: count - len(chosen)])


def _lines(variant: Variant, game: _Game, indexes: set[int]) -> Iterator[dict[str, Any]]:
    """Play the game again, and yield the chosen positions of each hand once it has ended."""
    record = record_game(variant, KeyedDeal(game.key), game.actions).to_json()
    state = variant.start(deal := _NotedDeal(game.key))
    waiting: list[dict[str, Any]] = []
    endings: list[dict[str, Any]] = []
    logged = played = 0
    # The next hand is dealt within the move that ends this one, so the table is read before that.
    state.on_hand_end = lambda: endings.append(_position(state, None, _events_of_move(state, logged)))
    for index, action in enumerate(game.actions):
        hand, logged = state.hand, len(state.log or ())
        line = _position(state, state.to_move, None) if index in indexes else None
        state.apply(action)
        if line:
            after = endings[0] if endings else _position(state, state.to_move, _events_of_move(state, logged))
            waiting.append({**line, "action": action, "after": after, "played": played})
        played += 1
        if endings:
            so_far = {
                "variant": variant.spec,
                "rules_version": variant.rules_version,
                "hands": record["hands"][: hand + 1],
            }
            ending = {"points": state.results[hand].points, "scores": state.scores(), "finished": state.finished}
            draws = [[drawn for _, drawn in sorted(deal.draws[each].items())] for each in range(hand + 1)]
            yield from ({**each, **ending, "record": so_far, "draws": draws} for each in waiting)
            waiting, played = [], 0
            endings.clear()


def _position(state: State, seat: int | None, events: list[Event] | None) -> dict[str, Any]:
    """Return the position before a move or, with its events, after it. The bridge words it, as for a piped bot."""
    scene = state.scene(None)
    message = turns_message(state, {each: (events or []) * (each == 0) for each in range(len(scene.seats))}, [])
    turns = [json.loads(line) for line in turn_lines(message)]
    heading = {"type": "position", **{key: turns[0][key] for key in ("family", "variant", "rules")}}
    return {
        **(heading if events is None else {"events": turns[0]["events"]}),
        "seat": seat,
        "legal": [] if seat is None else state.legal(),
        "view": None if seat is None else turns[seat]["view"],
        "views": [turn["view"] for turn in turns],
        "piles": [dict(each.piles) for each in scene.seats],
        "middle": dict(scene.middle),
    }
