"""The table as an onlooker would draw it."""

from arena.games.cards import HIDDEN, RANKS, SUITS, Card
from arena.games.scene import Pile, Scene, SeatScene
from arena.games.shithead.narration import cards_counted, ordinal
from arena.games.shithead.suits import Suits
from arena.games.shithead.view import OVER, SWAP, ShitheadView


def draw_scene(view: ShitheadView, suits: Suits, all_open: bool) -> Scene:
    middle = (
        Pile("stock", _covered(suits.stock, all_open)),
        Pile("pile", tuple(suits.pile)),
        Pile("burnt", tuple(suits.burnt)),
    )
    seats = tuple([_seat_scene(view, seat, suits, all_open) for seat in range(len(view.seats))])
    return Scene(view.hand_number, seats, middle, tuple(_facts(view)))


def _covered(cards: list[Card], shown: bool) -> tuple[Card, ...]:
    return tuple(cards) if shown else (HIDDEN,) * len(cards)


def _in_order(cards: list[Card]) -> tuple[Card, ...]:
    return tuple(sorted(cards, key=lambda card: (RANKS.index(card[0]), SUITS.index(card[1]))))


def _seat_scene(view: ShitheadView, seat: int, suits: Suits, all_open: bool) -> SeatScene:
    holding, seen = suits.holdings[seat], view.seats[seat]
    placed = holding.known + (holding.traded if seen.traded else [])
    shown = holding.hand() if all_open or seat == view.seat else placed
    piles = (
        Pile("hand", _in_order(shown) + (HIDDEN,) * (seen.hand_size - len(shown))),
        Pile("face-up", _in_order(holding.up)),
        Pile("face-down", _covered(holding.down, all_open)),
    )
    roles = ["dealer"] if seat == (view.hand_number - 1) % len(view.seats) else []
    if seen.role:
        roles.append(seen.role.title())
    if seen.place:
        roles.append(f"out {ordinal(seen.place)}")
    note = "" if seen.place else f"{cards_counted(seen.cards_left)} left"
    return SeatScene(piles, tuple(roles), note, seen.total)


def _facts(view: ShitheadView) -> list[tuple[str, str]]:
    rules = view.variant.rules
    facts = []
    if view.phase == SWAP:
        facts.append(("Next", f"choose {cards_counted(rules.face_up)} to lay face up"))
    elif view.phase != OVER:
        facts.append(("Next", _next_play(view)))
    if view.phase != SWAP:
        facts.append(("Turns", f"{view.turns} of at most {rules.turn_limit}"))
    if "reverse" in rules.powers.values():
        facts.append(("Direction", "clockwise" if view.direction > 0 else "anticlockwise"))
    if rules.first_out_wins:
        facts.append(("Penalties", "5 for a 4 to 8, 10 for a court card, 15 for an ace"))
    if rules.target:
        facts.append(("Game ends at", f"{rules.target} penalty points"))
    return facts


def _next_play(view: ShitheadView) -> str:
    if view.must_lead_lowest:
        return "the lowest rank in hand"
    if view.attacked:
        return f"answer the attack with {' or '.join(view.playable)}"
    return "any card" if len(view.playable) == len(RANKS) else " ".join(view.playable)
