"""`house:heuristic`: how a decent club player plays Shithead."""

from collections.abc import Sequence
from random import Random
from typing import Final

from arena.games.actions import Action
from arena.games.shithead.dice import Dice, dice_from
from arena.games.shithead.moves import FLIP, IN_TURN, OUT_OF_TURN, PICKUP, face_up_action, play_of
from arena.games.shithead.ranks import bag_of, count_of, lowest
from arena.games.shithead.rules import Rules
from arena.games.shithead.sampling import seen_table
from arena.games.shithead.table import Table
from arena.games.shithead.view import SWAP, ShitheadView

_PATIENCE: Final = 40


def heuristic(view: ShitheadView, legal: Sequence[Action], rng: Random) -> Action:
    if len(legal) == 1:
        return legal[0]
    if view.phase == SWAP:
        return face_up_action(best_face_up(view.variant.rules, bag_of(view.hand + view.me.face_up)))
    table = seen_table(view)
    return (OUT_OF_TURN if table.offered else IN_TURN)[sensible_move(table, dice_from(rng))]


def best_face_up(rules: Rules, cards: int) -> int:
    chosen, wanted = 0, rules.face_up
    for rank in reversed(rules.worst_first):
        count = min(wanted, count_of(cards, rank))
        chosen += count << 4 * rank
        wanted -= count
    return chosen


def sensible_move(table: Table, dice: Dice) -> int:
    if table.offered:
        return table.jump()
    rules, me = table.rules, table.players[table.actor]
    cards = table.plays(me)
    if not cards:
        return PICKUP if me.in_use() else FLIP
    if table.turns > _PATIENCE * rules.players and dice.below(4) == 0:
        return table.random_move(dice)
    plain = cards & ~rules.wild_mask
    if plain:
        return play_of(lowest(plain), count_of(plain, lowest(plain)))
    return play_of(lowest(cards), 1)
