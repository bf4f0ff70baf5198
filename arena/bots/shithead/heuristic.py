"""`house:heuristic`: how a decent club player plays Shithead.

Shed the cheapest cards, keep the special ones, complete fours, and leave the next player stuck when their
cards can be seen. The policy works on the engine's table, so that `house:search` can play hands out with
it, and reads nothing there that the player to move could not know.
"""

from collections.abc import Sequence
from random import Random
from typing import Final

from arena.games.actions import Action
from arena.games.shithead.moves import FLIP, IN_TURN, OUT_OF_TURN, PICKUP, face_up_action, play_of
from arena.games.shithead.ranks import INDEX, bag_of, count_of, lowest, size_of
from arena.games.shithead.rules import ATTACK, BURN, CEILING, POWERS, RESET, RUN_TO_BURN, TRANSPARENT, Rules
from arena.games.shithead.sampling import seen_table
from arena.games.shithead.table import Dice, Player, Table, dice_from
from arena.games.shithead.view import SWAP, ShitheadView

# All weights are in tenths of a rank: a plain 3 is worth 10, and an ace 120.
_SPECIAL: Final = {CEILING: 150, TRANSPARENT: 150, RESET: 150, BURN: 170, ATTACK: 180}
_WORTH_OF_POWER: Final = [_SPECIAL.get(power, 0) for power in range(len(POWERS))]
_MATCHING_FACE_UP: Final = 25
_COMPLETING_FOUR: Final = 80
_BLOCK: Final = 20
_BLOCK_A_PILE_CARD: Final = 5
_BLOCK_NEARLY_OUT: Final = 50
_JACK: Final = INDEX["J"]
_KING: Final = INDEX["K"]
PATIENCE: Final = 40
"""The turns a player after which a hand is probably going round in circles."""


def heuristic(view: ShitheadView, legal: Sequence[Action], rng: Random) -> Action:
    if len(legal) == 1:
        return legal[0]
    if view.phase == SWAP:
        return face_up_action(best_face_up(view.variant.rules, bag_of(view.hand + view.me.face_up)))
    table = seen_table(view)
    return (OUT_OF_TURN if table.offered else IN_TURN)[sensible_move(table, dice_from(rng))]


def worth(rules: Rules, rank: int) -> int:
    return _WORTH_OF_POWER[rules.power[rank]] or 10 * rank


def face_up_worth(rules: Rules, cards: int, rank: int) -> int:
    """Value a card for the face-up row, where plain cards of one rank can leave together."""
    matched = count_of(cards & ~rules.wild_mask, rank) > 1
    return worth(rules, rank) + (_MATCHING_FACE_UP if matched else 0)


def best_face_up(rules: Rules, cards: int) -> int:
    chosen = 0
    for _ in range(rules.face_up):
        left, best, best_worth = cards - chosen, 0, -1
        while left:
            rank = lowest(left)
            left &= ~(15 << 4 * rank)
            value = face_up_worth(rules, cards, rank)
            if value > best_worth:
                best, best_worth = rank, value
        chosen += 1 << 4 * best
    return chosen


def sensible_move(table: Table, dice: Dice) -> int:
    if table.offered:
        return table.jump()
    rules, me = table.rules, table.players[table.actor]
    cards = table.plays(me)
    if not cards:
        return PICKUP if me.in_use() else FLIP
    if table.turns > PATIENCE * rules.players and dice.below(4) == 0:
        return table.random_move(dice)
    best = lowest(cards)
    if cards >> 4 * best > 15:
        best = _best_rank(table, me, cards)
    return play_of(best, _how_many(table, me, best, count_of(cards, best)))


def _best_rank(table: Table, me: Player, cards: int) -> int:
    rules, best, best_score = table.rules, 0, -1000
    following = table.players[table.next_in(me.seat)]
    exposed = _exposed_cards(following)
    while cards:
        rank = lowest(cards)
        count = count_of(cards, rank)
        cards -= count << 4 * rank
        score = -worth(rules, rank)
        if _completes_four(table, rank, count):
            score += _COMPLETING_FOUR
        elif exposed and not exposed & playable_after(table, rank):
            score += _BLOCK + _BLOCK_A_PILE_CARD * min(len(table.pile), 12)
            score += _BLOCK_NEARLY_OUT if following.cards_left() <= 3 else 0
        if score > best_score:
            best, best_score = rank, score
    return best


def _exposed_cards(player: Player) -> int:
    """Return the cards that a player must play from, if the table knows them all."""
    if not player.hand_size:
        return player.up
    return player.known if player.known and size_of(player.known) == player.hand_size else 0


def _completes_four(table: Table, rank: int, count: int) -> bool:
    return table.run_with(rank, count) >= RUN_TO_BURN and not count_of(table.rules.wild_mask, rank)


def playable_after(table: Table, rank: int) -> int:
    rules = table.rules
    power = rules.power[rank]
    if power == ATTACK:
        return rules.attack_mask
    if power == BURN:
        return -1
    return table.playable if power == TRANSPARENT and table.piled else rules.playable_on[rank]


def _how_many(table: Table, me: Player, rank: int, count: int) -> int:
    """Choose how many cards of the rank to play.

    Low cards go together, and good ones singly unless that empties the hand for good.
    """
    if count == 1 or _completes_four(table, rank, count):
        return count
    holds_no_other = me.in_use() == count << 4 * rank
    if count_of(table.rules.wild_mask, rank):
        return count if holds_no_other and not table.stock_size else 1
    if table.stock_size:
        return count if holds_no_other or rank < _JACK else 1
    return count if holds_no_other or rank < _KING or table.rules.first_out_wins else 1
