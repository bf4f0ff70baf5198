"""A seat's view of Sheepshead in words, for a reader who remembers nothing of the game."""

from collections.abc import Iterator, Sequence
from typing import Final

from arena.games.cards import HIDDEN, SUIT_NAMES, Card
from arena.games.sheepshead.deck import DECK
from arena.games.sheepshead.view import SheepsheadView

_GROUPS: Final = {"trump": "trump", **SUIT_NAMES}
_QUESTIONS: Final = {
    "pick": "Pick, and so play as the picker, or pass.",
    "trump": "Name the trump suit.",
    "bury": "Bury a card. You bury two, one at a time, and their points count for your side.",
    "call": "Call a card, whose holder is then your partner, or go alone.",
    "under": "Lay a card under. It counts as the lowest card of the called suit.",
    "blitz": "Blitz, which shows your queens or jacks and doubles the stakes, or pass.",
    "rap": "Rap, which doubles the stakes, or pass.",
    "re-rap": "Re-rap, which doubles the stakes again, or pass.",
    "blind": "Name the trick that takes the first blind card, and the trick that takes the second.",
    "play": "Play a card.",
    "over": "The game is over.",
}


def describe(view: SheepsheadView, names: Sequence[str]) -> str:
    parts = _game(view, names), _bidding(view, names), _tricks(view, names), _cards(view), _this_trick(view, names)
    return "\n".join([*(line for part in parts for line in part), _QUESTIONS[view.phase]])


def _game(view: SheepsheadView, names: Sequence[str]) -> Iterator[str]:
    target = view.variant.rules.target
    length = f"a game to {target} points" if target else view.variant.hands
    yield f"Hand {view.hand_number + 1} of {length}. {names[view.dealer]} dealt."
    if any(view.totals):
        yield f"Game points so far: {_by_seat(view.totals, names)}."
    if view.stakes > 1:
        yield f"The stakes of this hand are multiplied by {view.stakes}."
    if view.doublers > 1:
        yield f"Doublers that wait for later hands: {view.doublers - 1}."
    yield "A card is its rank (T is ten), then its suit: C clubs, S spades, H hearts, D diamonds."
    unnamed = "" if view.trump else ", and then the suit that the picker will name"
    yield f"Trump, highest first: {' '.join(card for card in DECK if view.is_trump(card))}{unnamed}."


def _bidding(view: SheepsheadView, names: Sequence[str]) -> Iterator[str]:
    players, rules = view.variant.players, view.variant.rules
    if view.passes == players:
        yield f"All passed: the hand is {'dead' if rules.all_pass == 'dead' else f'a {rules.all_pass}'}."
    elif view.passes:
        yield f"Passed: {', '.join(names[(view.dealer + 1 + step) % players] for step in range(view.passes))}."
    if view.blind_tricks:
        yield "The blind cards go to the winners of tricks {} and {}.".format(*view.blind_tricks)
    if view.picker is None:
        return
    yield f"{names[view.picker]} is the picker."
    if view.called_card:
        yield f"The picker called {view.called_card}{', and laid a card under' if view.under else ''}."
    if view.alone or rules.partner == "none":
        yield "The picker has no partner."
    elif view.partner is not None:
        yield f"{names[view.partner]} is the partner."
    elif view.called_card or rules.partner == "jack":
        yield f"The partner is whoever holds {view.called_card or 'JD'}. You do not know who that is."
    if not view.on_offence:
        yield "You are a defender."
    if view.blitzer is not None:
        yield f"{names[view.blitzer]} blitzed, showing {' '.join(view.blitz_cards)}."
    if view.rapper is not None:
        yield f"{names[view.rapper]} rapped."
    if view.re_rapper is not None:
        yield f"{names[view.re_rapper]} re-rapped."


def _tricks(view: SheepsheadView, names: Sequence[str]) -> Iterator[str]:
    for number, trick in enumerate(view.tricks, start=1):
        yield f"Trick {number}: {_plays(trick.leader, trick.cards, names)}. {names[trick.winner]} took it."
    if view.tricks:
        yield f"Card points seen in each seat's tricks: {_by_seat(view.card_points, names)}."
    for seat, name in enumerate(names):
        if seat != view.seat and (voids := view.voids(seat)):
            yield f"{name} is known to hold {', '.join(f'no {_GROUPS[suit]}' for suit in voids)}."


def _cards(view: SheepsheadView) -> Iterator[str]:
    if view.tricks:
        yield f"Cards that you have not seen: {_grouped(view, view.unseen)}."
    if view.buried:
        yield f"You buried {' '.join(view.buried)}."
    if view.under_card:
        yield f"The card laid under is {view.under_card}."
    yield f"Your hand: {_grouped(view, view.hand)}."


def _this_trick(view: SheepsheadView, names: Sequence[str]) -> Iterator[str]:
    if view.phase != "play":
        return
    trick, winner, title = view.trick, view.trick_winner, f"Trick {len(view.leaders)}"
    if not trick or winner is None:
        yield f"{title}: {names[view.leader]} leads."
        return
    yield f"{title}, so far: {_plays(view.leader, trick, names)}."
    led, points = _GROUPS[view.suit_of(trick[0])], sum(view.points(card) for card in trick)
    yield f"The suit led is {led}. {names[winner]} is winning the trick, which shows {points} points."
    waiting = (names[(view.leader + step) % len(names)] for step in range(len(trick), len(names)))
    yield f"Still to play to it: {', '.join(waiting)}."


def _plays(leader: int, cards: Sequence[Card], names: Sequence[str]) -> str:
    plays = (f"{names[(leader + step) % len(names)]} {card}" for step, card in enumerate(cards))
    return ", ".join(plays).replace(HIDDEN, "the under card")


def _grouped(view: SheepsheadView, cards: Sequence[Card]) -> str:
    groups = {name: [card for card in cards if view.suit_of(card) == suit] for suit, name in _GROUPS.items()}
    return "; ".join(f"{name} {' '.join(own)}" for name, own in groups.items() if own) or "none"


def _by_seat(numbers: Sequence[int], names: Sequence[str]) -> str:
    return ", ".join(f"{number} for {name}" for number, name in zip(numbers, names, strict=True))
