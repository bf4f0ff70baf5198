"""`house:search`: determinised Monte Carlo, on top of the heuristic.

It searches the face-up choice and the endgame, from when the stock is nearly gone. Each candidate is played
out on the same sampled deals, with the heuristic in every seat. Candidates that fall behind are dropped,
and the heuristic's own choice stands unless another is clearly better.
"""

from collections.abc import Sequence
from math import sqrt
from random import Random
from typing import Final

from arena.bots.shithead.heuristic import best_face_up, face_up_worth, heuristic, sensible_move
from arena.games.actions import Action
from arena.games.game import NOBODY
from arena.games.shithead.moves import MOVES_IN_TURN, MOVES_OUT_OF_TURN
from arena.games.shithead.opening import give_first_lead, lay_face_up
from arena.games.shithead.ranks import INDEX, bag_of
from arena.games.shithead.sampling import Sampler
from arena.games.shithead.scoring import lateness, penalty
from arena.games.shithead.table import Dice, Table, dice_from
from arena.games.shithead.view import JUMP, SWAP, ShitheadView

PLAYOUTS: Final = 100
"""A decision's budget. The round in which it runs out is still finished."""
_SAMPLES_A_ROUND: Final = 10
_LONGEST_PLAYOUT: Final = 300
_ERRORS_TO_DROP: Final = 0.6
_ERRORS_TO_SWITCH: Final = 0.7
_ENDGAME_STOCK: Final = 3
_MOST_CANDIDATES: Final = 8
_FACE_UP_CANDIDATES: Final = 3


class _Candidate:
    """An action, and its results on each sample less those of the heuristic's choice."""

    def __init__(self, action: Action, move: int) -> None:
        self.action = action
        self.move = move
        """The engine's number for the action or, in the swap, the bag of cards chosen."""
        self.gain = 0
        self.squares = 0

    def is_ahead(self, samples: int, errors: float) -> bool:
        """Say whether the mean gain lies more than so many standard errors above zero."""
        spread = max(self.squares - self.gain * self.gain / samples, 0.0)
        return self.gain > errors * sqrt(spread)


def search(view: ShitheadView, legal: Sequence[Action], rng: Random) -> Action:
    usual = heuristic(view, legal, rng)
    # While there are draws to come, their luck drowns what so few playouts could tell about one play.
    if len(legal) == 1 or (view.stock > _ENDGAME_STOCK and view.phase != SWAP):
        return usual
    candidates = _candidates(view, legal, usual)
    trial = _Trial(view, move_of(view, usual), dice_from(rng))
    budget = PLAYOUTS
    while candidates and budget > 0:
        for _ in range(_SAMPLES_A_ROUND):
            trial.compare(candidates)
        budget -= _SAMPLES_A_ROUND * (1 + len(candidates))
        candidates = [candidate for candidate in candidates if candidate.is_ahead(trial.samples, -_ERRORS_TO_DROP)]
        candidates.sort(key=lambda candidate: -candidate.gain)
        candidates = candidates[: (len(candidates) + 1) * 2 // 3]
    if candidates and candidates[0].is_ahead(trial.samples, _ERRORS_TO_SWITCH):
        return candidates[0].action
    return usual


def move_of(view: ShitheadView, action: Action) -> int:
    if view.phase == SWAP:
        return bag_of(action.args)
    return (MOVES_OUT_OF_TURN if view.phase == JUMP else MOVES_IN_TURN)[action]


def _candidates(view: ShitheadView, legal: Sequence[Action], usual: Action) -> list[_Candidate]:
    """Return the other actions that are worth trying."""
    others = [action for action in legal if action != usual]
    if view.phase == SWAP:
        rules, cards = view.variant.rules, bag_of(view.hand + view.me.face_up)
        others.sort(key=lambda each: -sum([face_up_worth(rules, cards, INDEX[rank]) for rank in each.args]))
        others = others[:_FACE_UP_CANDIDATES]
    elif view.phase != JUMP:
        # Of each rank only one card or all of them, with the cheapest ranks first.
        others = [each for each in others if len(each.args) < 2 or f"{each} {each.args[0]}" not in legal]
        others.sort(key=lambda each: view.worth(each.args[0]) if each.args else -1)
    return [_Candidate(action, move_of(view, action)) for action in others[:_MOST_CANDIDATES]]


class _Trial:
    """Plays one decision out, again and again."""

    def __init__(self, view: ShitheadView, usual: int, dice: Dice) -> None:
        self.view = view
        self.usual = usual
        self.dice = dice
        self.sampler = Sampler(view)
        self.samples = 0

    def compare(self, candidates: list[_Candidate]) -> None:
        table = self.sampler.sample(self.dice)
        self.samples += 1
        seed = 1 + self.dice.below(0xFFFF)
        usual = self._play_out(table.copy(), self.usual, Dice(seed))
        for candidate in candidates:
            gain = self._play_out(table.copy(), candidate.move, Dice(seed)) - usual
            candidate.gain += gain
            candidate.squares += gain * gain

    def _play_out(self, table: Table, move: int, dice: Dice) -> int:
        me = table.players[self.view.seat]
        if self.view.phase == SWAP:
            finish_swap(self.view, table, move)
        else:
            table.step(move)
        last_turn = table.turns + _LONGEST_PLAYOUT
        while table.actor != NOBODY and not me.place and table.turns < last_turn:
            table.step(sensible_move(table, dice))
        return _result(table, self.view.seat)


def finish_swap(view: ShitheadView, table: Table, chosen: int) -> None:
    """Lay the seat's chosen cards face up, and the heuristic's choice for each of the others."""
    for player in table.players:
        mine = player.seat == view.seat
        lay_face_up(player, chosen if mine else best_face_up(table.rules, player.hand + player.up))
    roles = tuple([seat.role for seat in view.seats])
    give_first_lead(table, view.hand_number, "".join(view.upcards), roles)


def _result(table: Table, seat: int) -> int:
    """Score a seat against the others: by place or, where they add up over several hands, by penalties."""
    me, result = table.players[seat], 0
    own = lateness(table, me)
    for other in table.players:
        if table.rules.first_out_wins and table.rules.hands > 1:
            result += penalty(other) - penalty(me)
        else:
            theirs = lateness(table, other)
            result += int(theirs > own) - int(theirs < own)
    return result
