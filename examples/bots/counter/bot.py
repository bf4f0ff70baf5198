"""Counts cards: `turn.events` tells what happened, and `turn.memory` keeps the count for this game.

The views offer such counts ready made, as `unseen` and `known`. This is how to keep one of your own.
"""

from collections import defaultdict

from arena_sdk import Action, Bot, SheepsheadView, ShitheadView, Turn, run

SHEEPSHEAD_DECK = {rank + suit for rank in "QJATK987" for suit in "CSHD"}


class CardCounter(Bot):
    def act(self, turn: Turn) -> str:
        if isinstance(turn.view, SheepsheadView):
            return sheepshead(turn.view, turn.legal, cards_to_come(turn))
        return shithead(turn.view, turn.legal, cards_picked_up(turn))


def cards_to_come(turn: Turn) -> set[str]:
    """Return the cards that the other seats may still play."""
    gone = turn.memory.setdefault("gone", set())
    for event in turn.events:
        if event.kind == "hand-started":
            gone.clear()
        elif event.kind in ("play", "buried-card"):
            gone.add(event.cards[0])
    return SHEEPSHEAD_DECK.difference(gone, turn.view.hand)


def sheepshead(view: SheepsheadView, legal: list[Action], to_come: set[str]) -> str:
    if view.phase == "play":
        return "play " + choose_card(view, [action.args[0] for action in legal], to_come)
    if view.phase == "pick":
        power = sum(2 if card[0] == "Q" else 1 for card in view.hand if view.is_trump(card))
        # In a bid game only queens and jacks are trump so far, and a suit is yet to come.
        return "pick" if power + 2 * (view.trump is None) >= len(view.hand) else "pass"
    if view.phase == "trump":
        suits = [card[1] for card in view.hand if not view.is_trump(card)]
        return max(legal, key=lambda action: suits.count(action.args[0]))
    if view.phase == "bury":
        return min(legal, key=lambda action: (view.is_trump(action.args[0]), -view.points(action.args[0])))
    return "pass" if "pass" in legal else legal[0]


def choose_card(view: SheepsheadView, cards: list[str], to_come: set[str]) -> str:
    def is_boss(card: str) -> bool:
        suit, strength = view.suit_of(card), view.strength(card)
        return not any(view.strength(other) > strength and view.suit_of(other) == suit for other in to_come)

    cards.sort(key=view.strength)
    trick, winner = view.trick, view.trick_winner
    if winner is None:
        # The offence draws trump, and the defence leads its fail suits.
        leads = [card for card in cards if view.is_trump(card) == view.on_offence] or cards
        return leads[-1] if is_boss(leads[-1]) else leads[0]
    last = len(trick) == view.variant.players - 1
    winning = trick[(winner - view.leader) % view.variant.players]
    friendly = view.picker is not None and (winner in (view.picker, view.partner)) == view.on_offence
    if friendly and (last or (view.is_trump(winning) and is_boss(winning))):
        return max(cards, key=view.points)
    takers = [card for card in cards if view.beats_trick(card)]
    if takers and not (friendly and view.is_trump(winning)):
        return takers[0] if last or not is_boss(takers[-1]) else takers[-1]
    return min(cards, key=view.points)


def cards_picked_up(turn: Turn) -> list[str]:
    """Return the cards that the next player picked up and has not played since."""
    held: dict[int, list[str]] = turn.memory.setdefault("held", defaultdict(list))
    for event in turn.events:
        if event.kind == "hand-started":
            held.clear()
        elif event.kind == "pickup":
            held[event.seat] += event.cards
        elif event.kind in ("play", "jump"):
            for rank in event.cards:
                if rank in held[event.seat]:
                    held[event.seat].remove(rank)
    return held[turn.view.next_seat]


def shithead(view: ShitheadView, legal: list[Action], held: list[str]) -> str:
    if view.phase == "swap":
        return max(legal, key=lambda action: sum(map(view.worth, action.args)))
    plays = [action for action in legal if action.args]
    if not plays:
        return "flip"
    rival = view.seats[view.next_seat]
    if len(held) == rival.hand_size:
        # The next player's cards are all known, so look for one that they cannot beat.
        best = max(map(view.worth, held or rival.face_up), default=12)
        plain = [action for action in plays if view.power(action.args[0]) == "plain"]
        plays = [action for action in plain if view.worth(action.args[0]) > best] or plays
    rank = min((action.args[0] for action in plays), key=view.worth)
    of_rank = [action for action in plays if action.args[0] == rank]
    return max(of_rank, key=len) if view.worth(rank) < 9 else min(of_rank, key=len)


if __name__ == "__main__":
    run(CardCounter)
