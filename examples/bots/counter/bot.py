"""Counts cards: `turn.events` tells what happened, and `turn.memory` keeps the count for this game.

The views offer such counts ready made, as `unseen` and `known`. This is how to keep one of your own.
"""

from collections import Counter

from arena_sdk import Action, Bot, SheepsheadView, ShitheadView, Turn, run

SHEEPSHEAD_DECK = [rank + suit for rank in "QJATK987" for suit in "CSHD"]


class CardCounter(Bot):
    def act(self, turn: Turn) -> str:
        if isinstance(turn.view, SheepsheadView):
            return sheepshead(turn.view, turn.legal, cards_to_come(turn))
        return shithead(turn.view, turn.legal, cards_picked_up(turn))


def cards_to_come(turn: Turn) -> set[str]:
    """Return the cards that the other seats may still play."""
    for event in turn.events:
        if event.kind == "hand-started":
            turn.memory["to come"] = set(SHEEPSHEAD_DECK)
        elif event.kind in ("play", "buried-card"):
            turn.memory["to come"].discard(event.cards[0])
    return set.difference(turn.memory["to come"], turn.view.hand)


def sheepshead(view: SheepsheadView, legal: list[Action], to_come: set[str]) -> str:
    if view.phase == "play":
        return "play " + choose_card(view, [action.args[0] for action in legal], to_come)
    if view.phase == "pick":
        power = sum(2 if card[0] == "Q" else 1 for card in view.hand if view.is_trump(card))
        return "pick" if power >= len(view.hand) - (view.trump is None) else "pass"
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


def cards_picked_up(turn: Turn) -> list[Counter[str]]:
    """Return, by seat, the cards that it picked up and has not played since."""
    for event in turn.events:
        if event.kind == "hand-started":
            turn.memory["held"] = [Counter() for _ in range(turn.variant.players)]
        elif event.kind == "pickup":
            turn.memory["held"][event.seat].update(event.cards)
        elif event.kind in ("play", "jump"):
            held, rank = turn.memory["held"][event.seat], event.cards[0]
            if rank in held:
                held[rank] -= len(event.cards)
                if held[rank] <= 0:
                    del held[rank]
    return list(turn.memory["held"])


def shithead(view: ShitheadView, legal: list[Action], picked_up: list[Counter[str]]) -> str:
    if view.phase == "swap":
        return max(legal, key=lambda action: sum(map(view.worth, action.args)))
    plays = [action for action in legal if action.args]
    if not plays:
        return "flip"
    rival, held = view.seats[view.next_seat], picked_up[view.next_seat]
    if held.total() == rival.hand_size:
        # The next player's cards are all known, so look for one that they cannot beat.
        best = max(map(view.worth, held or rival.face_up), default=12)
        plain = [action for action in plays if view.power(action.args[0]) == "plain"]
        plays = [action for action in plain if view.worth(action.args[0]) > best] or plays
    rank = min((action.args[0] for action in plays), key=view.worth)
    of_rank = [action for action in plays if action.args[0] == rank]
    return max(of_rank, key=len) if view.worth(rank) < 9 else min(of_rank, key=len)


if __name__ == "__main__":
    run(CardCounter)
