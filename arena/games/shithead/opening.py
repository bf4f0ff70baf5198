"""How a hand begins: the deal, the exchange, the face-up cards and the first lead."""

from collections.abc import Sequence
from typing import NamedTuple

from arena.games.cards import RANKS, Card
from arena.games.shithead.ranks import INDEX, count_of, size_of, without
from arena.games.shithead.rules import ELDEST, FIRST_THREE, STARTING_ORDER, Rules
from arena.games.shithead.scoring import PARTNERS, PRESIDENT, SHITHEAD, VICE_PRESIDENT
from arena.games.shithead.table import Player, Table


class Dealt(NamedTuple):
    down: list[list[Card]]
    up: list[list[Card]]
    cards: list[list[Card]]
    stock: list[Card]
    upcards: list[Card]
    """All the face-up cards, in dealing order."""


class Gift(NamedTuple):
    """One card of the exchange."""

    giver: int
    taker: int
    rank: int
    from_hand: bool
    to_hand: bool


def deal_cards(rules: Rules, hand: int, shuffled: Sequence[Card]) -> Dealt:
    """Deal one card a seat at a time from eldest: those face down, those face up, then the hands."""
    deck, seats = list(shuffled), rules.players
    down_end = seats * rules.face_down
    up_end = down_end + (seats * rules.face_up if rules.deal_face_up else 0)
    hands_end = seats * (rules.face_down + rules.face_up + rules.hand_size)
    offsets = [(seat - hand) % seats for seat in range(seats)]
    return Dealt(
        [deck[offset:down_end:seats] for offset in offsets],
        [deck[down_end + offset : up_end : seats] for offset in offsets],
        [deck[up_end + offset : hands_end : seats] for offset in offsets],
        deck[hands_end:],
        deck[down_end:up_end],
    )


def set_table(rules: Rules, dealt: Dealt) -> Table:
    players = [Player(seat) for seat in range(rules.players)]
    for player in players:
        for card in reversed(dealt.down[player.seat]):
            player.down = player.down << 4 | INDEX[card[0]]
        for card in dealt.up[player.seat]:
            player.up += 1 << 4 * INDEX[card[0]]
        for card in dealt.cards[player.seat]:
            player.hand += 1 << 4 * INDEX[card[0]]
        player.down_size = rules.face_down
        player.hand_size = size_of(player.hand)
    return Table(rules, players, [INDEX[card[0]] for card in reversed(dealt.stock)])


def exchange(table: Table, roles: tuple[str, ...]) -> list[Gift]:
    """Trade the losers' best cards for the winners' worst, and return what moved."""
    rules = table.rules
    gifts: list[Gift] = []
    for role, count in [(PRESIDENT, 2 if VICE_PRESIDENT in roles else 1), (VICE_PRESIDENT, 1)]:
        if role not in roles:
            continue
        winner, loser = roles.index(role), roles.index(PARTNERS[role])
        best = _in_order(table.players[loser], rules.worst_first[::-1])
        worst = _in_order(table.players[winner], rules.worst_first)
        for index in range(count):
            (good, good_in_hand), (bad, bad_in_hand) = best[index], worst[index]
            gifts.append(Gift(loser, winner, good, good_in_hand, bad_in_hand))
            gifts.append(Gift(winner, loser, bad, bad_in_hand, good_in_hand))
    for gift in gifts:
        _hand_over(table.players[gift.giver], table.players[gift.taker], gift)
    return gifts


def _in_order(player: Player, order: list[int]) -> list[tuple[int, bool]]:
    """List a player's cards as (rank, is in hand), hand before face-up on equal rank."""
    cards: list[tuple[int, bool]] = []
    for rank in order:
        cards += [(rank, True)] * count_of(player.hand, rank) + [(rank, False)] * count_of(player.up, rank)
    return cards


def _hand_over(giver: Player, taker: Player, gift: Gift) -> None:
    card = 1 << 4 * gift.rank
    if gift.from_hand:
        giver.hand -= card
    else:
        giver.up -= card
    if not gift.to_hand:
        taker.up += card
        return
    taker.hand += card
    if not gift.from_hand:
        taker.known += card


def lay_face_up(player: Player, chosen: int) -> None:
    """Lay the chosen cards face up and take the others in hand, where those that were seen stay known."""
    player.known = without(player.known + player.up, chosen)
    player.hand += player.up - chosen
    player.hand_size = size_of(player.hand)
    player.up = chosen


def give_first_lead(table: Table, hand: int, upcards: str, roles: tuple[str, ...]) -> None:
    rules = table.rules
    eldest = hand % rules.players
    if rules.start == ELDEST:
        table.turn = eldest
    elif rules.start == FIRST_THREE:
        table.turn = _first_with_lowest(table, eldest, upcards)
    elif SHITHEAD in roles:
        table.turn = roles.index(SHITHEAD)
    else:
        table.turn = _first_with_lowest(table, eldest, "")
        table.must_lead_lowest = True
    table.actor = table.turn


def _first_with_lowest(table: Table, eldest: int, upcards: str) -> int:
    seats = table.rules.players
    for rank in STARTING_ORDER:
        position = upcards.find(RANKS[rank])
        if position >= 0:
            return (eldest + position) % seats
        for offset in range(seats):
            if count_of(table.players[(eldest + offset) % seats].hand, rank):
                return (eldest + offset) % seats
    raise AssertionError("every player holds a card after the swap")
