"""Reading the play: a seat probably lacks the cards that a club player would rather have played."""

from math import exp
from typing import Final

from arena.bots.sheepshead.card_play import Outlook
from arena.games.game import NOBODY
from arena.games.sheepshead.deck import ALL_CARDS, UNDER, members
from arena.games.sheepshead.table import Table

_WHIM: Final = 0.1
"""How likely a seat is to pass over a card that is plainly better. Not everyone plays by the book."""


def tells(known: Table, seat: int, as_partner: bool, unseen: int, played: int) -> list[float]:
    """Return, by card, how likely the seat's plays were if it held that card too.

    Among the cards are those that it has `played`, which tell how well the role fits.
    """
    likelihood = [1.0] * 32
    table = Table(known.rules, known.dealer, [0] * known.players, known.contract)
    table.apply_contract()
    table.partner = seat if as_partner else NOBODY if known.partner == seat else known.partner
    table.hands[seat] = played & ALL_CARDS
    for card in known.plays:
        if table.to_move == seat and card != UNDER and not table.partner_card >> card & 1:
            _compare(table, card, (unseen | table.hands[seat]) & ~(1 << card), likelihood)
        table.play(card)
    return likelihood


def _compare(table: Table, chosen: int, others: int, likelihood: list[float]) -> None:
    if table.led:
        others &= table.led if table.led >> chosen & 1 else ~(table.led | table.unled)
    if not others:
        return
    outlook = Outlook(table)
    value = outlook.value(chosen)
    for card in members(others):
        regret = outlook.value(card) - value
        likelihood[card] *= _WHIM + (1 - _WHIM) / (1 + exp(min(regret, 30.0)))
