"""Twin games: the same play, after the cards that one seat never saw have changed places. It must be sent the same.

What a seat may see is what its scene shows in piles, and what the rules reveal on purpose.
"""

from collections.abc import Iterator, Mapping, Sequence
from random import Random
from typing import Any

from arena.conformance.trials import CheckError, Trial, deal_of, random_game, require, sent_to
from arena.games.actions import Action
from arena.games.cards import HIDDEN, Card
from arena.games.errors import CannotSampleError
from arena.games.game import Pile, Scene, State, Variant
from arena.games.layouts import ListedDeal
from arena.kit.plain import REVEALED

_TRIES_A_GAME = 3
_ADVICE = {
    "view": "Every seat sees an attribute that is not a declared pile or secret. If the cards are no secret, as in a "
    'finished trick, keep them in a pile with seen_by="all"',
    "events": "Use `reveal` in place of `say` if the rules mean to tell this, and `seen_as` to cover a move",
}


def piles_of(scene: Scene) -> list[tuple[int | None, Pile]]:
    by_seat = [(number, pile) for number, seat in enumerate(scene.seats) for pile in seat.piles]
    return [*by_seat, *((None, pile) for pile in scene.middle)]


def hidden_cards(trial: Trial) -> str | None:
    if not trial.variant.deck():
        return "the game has no deck to deal again, so only its author can tell"
    compared = 0
    for seed in trial.seeds:
        _check_deal(trial.variant, seed)
        actions: list[Action] = []
        hands = [state.hand for state in random_game(trial.variant, seed, actions)][:-1]
        for attempt in range(_TRIES_A_GAME):
            compared += _compare_twins(trial.variant, seed, actions, hands, Random(f"{seed}/{attempt}"), attempt)
    return None if compared else "no seat had two cards hidden from it that could change places"


def _check_deal(variant: Variant, seed: int) -> None:
    state, viewer = variant.start(deal_of(seed)), seed % variant.players
    for seat, pile in piles_of(state.scene(viewer)):
        is_secret = pile.name == "stock" or (pile.name == "hand" and seat != viewer)
        whose = "" if seat is None else f" of seat {seat}"
        require(
            not (is_secret and pile.cards) or HIDDEN in pile.cards,
            f"at the deal, seat {viewer} is shown the {pile.name}{whose}. If the rules mean that, keep those cards in "
            "a pile with another name",
        )


def _compare_twins(
    variant: Variant, seed: int, actions: Sequence[Action], hands: Sequence[int], rng: Random, attempt: int
) -> int:
    """Follow one hand from one seat up to a random point, and then its twins. Return how many there were."""
    hand, seat, deal = rng.choice(hands), rng.randrange(variant.players), deal_of(seed)
    first = hands.index(hand)
    # Late in a long hand few cards are left unseen, so most twins stop early.
    moves = actions[first : first + rng.randrange(min(hands.count(hand), (10, 40, 200)[attempt]))]
    decks = [deal.shuffle(number, variant.deck()) for number in range(hand + 1)]
    chances = [deal.chance(number) for number in range(hand + 1)]

    def follow(deck: list[Card], renamed: Mapping[Card, Card]) -> Iterator[State]:
        state = variant.start(ListedDeal([*decks[:-1], deck], chances=chances))
        for action in actions[:first]:
            state.apply(action)
        yield state
        for action in moves:
            if (move := action if action in state.legal() else _renamed(state, action, renamed)) not in state.legal():
                return
            state.apply(move)
            if state.finished or state.hand != hand:
                return
            yield state

    original = [_Sight(variant, state, seat, step == len(moves)) for step, state in enumerate(follow(decks[-1], {}))]
    seen = {card for sight in original for _, pile in sight.piles for card in pile.cards}
    unseen = [place for place, card in enumerate(decks[-1]) if card not in seen]
    twins = 0
    for size in (len(unseen), 4, 2) if len(unseen) > 1 else ():
        places, deck = rng.sample(unseen, min(size, len(unseen))), decks[-1].copy()
        for place, source in zip(places, places[1:] + places[:1], strict=True):
            deck[place] = decks[-1][source]
        states = follow(deck, {decks[-1][place]: deck[place] for place in places})
        for step, (sight, state) in enumerate(zip(original, states, strict=False)):
            twin = _Sight(variant, state, seat, step == len(moves))
            if twin.allowed != sight.allowed:
                break
            twins += not step
            for part in (part for part in sight.sent if sight.sent[part] != twin.sent[part]):
                where = f"in hand {hand + 1} of game {seed}, after {step} actions"
                raise CheckError(_leak(f"{where}, hidden cards change the {part} of seat {seat}", part, sight, twin))
    return twins


def _renamed(state: State, action: Action, renamed: Mapping[Card, Card]) -> str:
    """Return the action with the mover's own cards as they are in the twin."""
    own = {card for pile in state.scene(None).seats[state.to_move].piles for card in pile.cards}
    return " ".join(renamed[word] if renamed.get(word) in own else word for word in action.split(" "))


class _Sight:
    """One seat's side of one position."""

    def __init__(self, variant: Variant, state: State, seat: int, with_sample: bool) -> None:
        self.sent, self.view = sent_to(variant, state, seat), state.view(seat)
        self.piles = piles_of(self.sent["scene"])
        self.allowed = state.to_move, self.piles, [event for event in self.sent["events"] if event.kind == REVEALED]
        if with_sample and state.to_move == seat:
            try:
                self.sent["samples"] = self.view.sample_state(Random(0)).scene(None)
            except CannotSampleError:
                return


def _leak(cause: str, part: str, *sights: _Sight) -> str:
    values: list[Any] = [sight.view.to_dict() if part == "view" else sight.sent[part] for sight in sights]
    if part in ("view", "events"):
        one, other = (value if part == "view" else dict(enumerate(value)) for value in values)
        if (key := next((key for key in {**one, **other} if one.get(key) != other.get(key)), None)) is not None:
            values = [getattr(each.get(key), "text", "") or each.get(key) for each in (one, other)]
            cause += f" (`{key}`)" * (part == "view")
    return f"{cause}: {values[0]!r:.100} or {values[1]!r:.100}. {_ADVICE.get(part, 'It may depend only on the view')}"
