"""`house:heuristic` for the Sheepshead family: how a decent club player bids and plays."""

from collections.abc import Sequence
from random import Random
from typing import Final

from arena.bots.sheepshead import bidding, card_play
from arena.games.actions import Action
from arena.games.sheepshead import SheepsheadView
from arena.games.sheepshead.choices import BLITZ, BURY, CALL, LAY_UNDER, NAME_TRUMP, PICK, PLAY, RAP, RE_RAP
from arena.games.sheepshead.table import Table

_BLIND_TO_LAST_TRICK: Final = 35


def heuristic(view: SheepsheadView, legal: Sequence[Action], rng: Random) -> Action:
    if len(legal) == 1:
        return legal[0]
    table = view.raw_table()
    return table.action(club_choice(table))


def club_choice(table: Table) -> int:
    """Choose for the seat to move. No other seat's secret is read, so this also serves in playouts."""
    phase = table.phase
    if phase == PLAY:
        return card_play.play(table)
    if phase == PICK:
        return bidding.pick(table)
    if phase == NAME_TRUMP:
        return bidding.best_trump(table.hands[table.to_move])
    if phase == BURY:
        return bidding.bury(table)
    if phase == CALL:
        return bidding.call(table)
    if phase == LAY_UNDER:
        return bidding.lay_under(table)
    if phase == BLITZ:
        return bidding.blitz(table)
    if phase == RAP:
        return bidding.rap(table)
    if phase == RE_RAP:
        return bidding.re_rap(table)
    return _BLIND_TO_LAST_TRICK
