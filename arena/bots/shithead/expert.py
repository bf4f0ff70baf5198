"""`house:expert` for the Shithead family: learned hunches, put to the test on sampled deals once the stock is low."""

from collections.abc import Sequence
from math import sqrt
from random import Random
from typing import Final

from arena.bots.learned.patterns import grades, shipped_weights
from arena.bots.learned.trials import Candidate, Trial, best_choice, mean_outcomes
from arena.bots.models import OpponentModel
from arena.bots.shithead.instinct import WEIGHTS_A_POINT, Instinct, moves_worth_trying
from arena.bots.shithead.search import finish_swap, move_of
from arena.games.actions import Action
from arena.games.cards import RANKS
from arena.games.errors import ArenaError
from arena.games.game import State
from arena.games.shithead.moves import IN_TURN, OUT_OF_TURN
from arena.games.shithead.ranks import bag_of, count_of
from arena.games.shithead.sampling import Sampler, seen_table, state_around
from arena.games.shithead.scoring import lateness, penalty
from arena.games.shithead.table import Dice, Table, dice_from
from arena.games.shithead.view import JUMP, SWAP, ShitheadView

_TURNS: Final = 40_000
"""The budget of a decision, in turns played out. No new round of deals begins once it is spent."""
_MOST_CANDIDATES: Final = 7
_DOUBT: Final = 0.2
_ENDGAME_STOCK: Final = 3
_TURNS_A_COPY: Final = 10
"""What it costs to start a playout."""
_DEALS_TO_JUDGE: Final = 40
_ONE_EXPERT_IN: Final = 12
"""How often another seat is played as an expert, rather than as a club player."""
_PENALTY_A_HAND: Final = 50
_PENALTY_SPREAD: Final = 2000.0
"""How much doubt a hand still to come adds to a lead in penalties, as a variance."""

_ROUNDS: Final = grades(1, 3, 6)
_HEIGHTS: Final = grades(5, 8, 11)
_ODDS_IN_HAND: Final = [
    [1.5, 1.5, 0.9, 0.5, 0.25],
    [1.0, 1.2, 1.1, 1.0, 0.8],
    [0.8, 0.8, 1.0, 1.1, 1.3],
    [0.7, 0.7, 0.8, 1.0, 1.9],
]
"""By rounds played: how much likelier than by chance a club player holds a card up to 6, 9, queen or ace, or a special
one. Good cards go face up at first, and later pile up in a hand that sheds its worst. Counted in self-play."""


def expert(view: ShitheadView, legal: Sequence[Action], rng: Random) -> Action:
    if len(legal) == 1:
        return legal[0]
    rules = view.variant.rules
    instinct = Instinct(rules, shipped_weights("arena.bots.shithead"))
    if view.phase == SWAP:
        cards = bag_of(view.hand + view.me.face_up)
        return max(legal, key=lambda action: instinct.rate_face_up(cards, bag_of(action.args)))
    table, dice = seen_table(view), dice_from(rng)
    # While there are draws to come, their luck drowns what playouts could tell about one play.
    if view.stock > _ENDGAME_STOCK:
        move = instinct.choose(table, dice)
    else:
        instinct.survey(table, dice)
        rated = [Candidate(each, instinct.rate(table, each) / WEIGHTS_A_POINT) for each in moves_worth_trying(table)]
        rated.sort(key=lambda candidate: -candidate.hunch)
        move = best_choice(_Trial(view, instinct, rng, True), rated[:_MOST_CANDIDATES], _DOUBT, _TURNS)
    return (OUT_OF_TURN if view.phase == JUMP else IN_TURN)[move]


def action_values(view: ShitheadView, legal: Sequence[Action], rng: Random, effort: float) -> list[float]:
    trial = _Trial(view, Instinct(view.variant.rules, shipped_weights("arena.bots.shithead")), rng, False)
    return mean_outcomes(trial, [move_of(view, action) for action in legal], max(1, round(effort * _DEALS_TO_JUDGE)))


def likely_states(view: ShitheadView, count: int, rng: Random, model: OpponentModel | None) -> list[State]:
    if model is not None:
        raise ArenaError("a Shithead view has no past moves to put to a model; weigh whole deals with `weight` instead")
    sampler, dice = Sampler(view), dice_from(rng)
    sampler.liking = _liking(view)
    return [state_around(view, sampler.sample(dice), rng) for _ in range(count)]


def place_score(table: Table, seat: int) -> float:
    own, ahead = lateness(table, table.players[seat]), 0
    for other in table.players:
        theirs = lateness(table, other)
        ahead += int(theirs > own) - int(theirs < own)
    return ahead / (len(table.players) - 1)


def _liking(view: ShitheadView) -> list[int]:
    """Return, by rank, how readily an unseen card is dealt to a hand, rather than to the stock or face down."""
    rules = view.variant.rules
    odds = _ODDS_IN_HAND[_ROUNDS[min(view.turns // rules.players, 255)]]
    classes = [4 if count_of(rules.wild_mask, rank) else _HEIGHTS[rank] for rank in range(len(RANKS))]
    return [] if view.phase == SWAP else [round(256 * odds[each] / max(odds)) for each in classes]


class _Trial(Trial):
    """An outcome is in the game's score or, if `to_choose`, in the units of a hunch."""

    def __init__(self, view: ShitheadView, instinct: Instinct, rng: Random, to_choose: bool) -> None:
        super().__init__()
        self.view = view
        self.instinct = instinct
        self.dice = dice_from(rng)
        self.sampler = Sampler(view)
        self.sampler.liking = _liking(view)
        self.to_choose = to_choose

    def outcomes(self, choices: list[int], deals: int) -> list[list[float]]:
        view, outcomes = self.view, [[0.0] * deals for _ in choices]
        for deal in range(deals):
            start, seed, experts = self.sampler.sample(self.dice), 1 + self.dice.below(0xFFFF), 1 << view.seat
            for seat in range(len(view.seats)):
                experts |= int(self.dice.below(_ONE_EXPERT_IN) == 0) << seat
            for index, choice in enumerate(choices):
                table = start.copy()
                if view.phase == SWAP:
                    finish_swap(view, table, choice)
                else:
                    table.step(choice)
                self.instinct.play_out(table, view.seat, experts, Dice(seed))
                outcomes[index][deal] = self._outcome(table)
                self.work += _TURNS_A_COPY + table.turns - start.turns
        return outcomes

    def _outcome(self, table: Table) -> float:
        view, rules = self.view, table.rules
        if not rules.first_out_wins or rules.hands == 1:
            return place_score(table, view.seat) / (1 if self.to_choose else rules.hands)
        # Penalties add up over the hands, and a lead is the safer, the fewer are left.
        totals = [view.seats[player.seat].total + penalty(player) for player in table.players]
        to_go = float(rules.hands - 1 - view.hand_number)
        if rules.target:
            to_go = min(to_go, max(rules.target - max(totals), 0.0) / _PENALTY_A_HAND)
        standing = 0.0
        for total in totals:
            lead = total - totals[view.seat]
            standing += lead / sqrt(lead * lead + _PENALTY_SPREAD * to_go) if lead else 0.0
        return standing / (rules.players - 1) * (sqrt(1 + to_go) if self.to_choose else 1.0)
