"""A seat's view of Shithead in words, for a reader who remembers nothing of the game."""

from collections import Counter
from collections.abc import Iterator, Sequence

from arena.games.cards import RANKS, Rank
from arena.games.shithead.narration import cards_counted, ordinal, score_units
from arena.games.shithead.view import JUMP, OVER, SWAP, SeatView, ShitheadView


def describe(view: ShitheadView, names: Sequence[str]) -> str:
    seats = (f"{name}: {_holding(view.seats[seat], seat == view.seat)}." for seat, name in enumerate(names))
    return "\n".join([*_game(view, names), *seats, *_middle(view, names), *_question(view, names)])


def _game(view: ShitheadView, names: Sequence[str]) -> Iterator[str]:
    rules = view.variant.rules
    if rules.hands > 1:
        yield f"Hand {view.hand_number + 1} of {'at most ' if rules.target else ''}{rules.hands}."
    if view.hand_number:
        totals = (f"{round(seat.total, 2):g} for {name}" for name, seat in zip(names, view.seats, strict=True))
        yield f"{score_units(rules).total} so far: {', '.join(totals)}."
        if rules.first_out_wins:
            wins = (f"{seat.wins} for {name}" for name, seat in zip(names, view.seats, strict=True))
            yield f"Hands won: {', '.join(wins)}."
    yield f"Suits do not matter, so a card is its rank. From low to high: {' '.join(RANKS)} (T is ten)."
    if powers := [f"{rank} ({view.power(rank)})" for rank in RANKS if view.power(rank) != "plain"]:
        yield f"Special cards: {', '.join(powers)}."


def _holding(seat: SeatView, is_own: bool) -> str:
    if seat.place:
        return f"out {ordinal(seat.place)}"
    told = [f"it holds {_listed(seat.known + seat.traded)}"] if seat.known or seat.traded else []
    told += [f"{cards_counted(count)} can only be {'/'.join(clue)}" for clue, count in Counter(seat.clues).items()]
    known = f" ({'everyone knows that ' if is_own and not seat.traded else ''}{'; '.join(told)})" if told else ""
    title = f", the {seat.role.title()}" if seat.role else ""
    hand = cards_counted(seat.hand_size)
    return f"{hand} in hand{known}, face up {_listed(seat.face_up)}, {seat.face_down} face down{title}"


def _middle(view: ShitheadView, names: Sequence[str]) -> Iterator[str]:
    yield f"The stock has {cards_counted(view.stock)}."
    if view.phase == SWAP:
        return
    yield f"Burnt, and out of the game: {_counted(view.burnt)}."
    yield f"Cards whose place you do not know: {_counted(view.unseen)}."
    yield f"{view.turns} of at most {view.variant.rules.turn_limit} turns have been taken."
    yield f"Play runs {'clockwise' if view.direction > 0 else 'anticlockwise'}: {names[view.next_seat]} is after you."
    if view.last_player >= 0:
        yield f"{names[view.last_player]} played the last card."
    yield f"The pile, bottom card first: {_listed(view.pile)}." if view.pile else "The pile is empty."


def _question(view: ShitheadView, names: Sequence[str]) -> Iterator[str]:
    yield f"Your hand: {_listed(view.hand)}."
    if view.phase == OVER:
        yield "The game is over."
    elif view.phase == SWAP:
        count = cards_counted(view.variant.rules.face_up)
        yield f"Choose {count} to lie face up, from your hand and face-up cards. The others will be your hand."
    elif view.phase == JUMP:
        yield f"It is the turn of {names[view.turn]}. Jump in, which completes four and burns the pile, or pass."
    elif view.attacked:
        yield f"You are attacked. Pass the attack on with {' or '.join(view.playable)}, or pick up the pile."
    elif view.must_lead_lowest:
        yield "Lead the lowest rank in your hand."
    else:
        source = "your hand" if view.hand else "your face-up cards" if view.in_use else "your face-down cards"
        ranks = "Any rank" if len(view.playable) == len(RANKS) else f"Only {_listed(view.playable)}"
        yield f"You play from {source}. {ranks} may be played. An action names each card that it plays."


def _listed(ranks: Sequence[Rank]) -> str:
    return " ".join(ranks) or "none"


def _counted(ranks: Sequence[Rank]) -> str:
    return ", ".join(f"{rank} ×{ranks.count(rank)}" for rank in RANKS if rank in ranks) or "none"
