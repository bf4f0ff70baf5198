"""`house:search` for the Sheepshead family: determinised Monte Carlo, with club players in the playouts."""

from collections.abc import Sequence
from math import sqrt
from random import Random
from typing import Final

from arena.bots.sheepshead.beliefs import Beliefs
from arena.bots.sheepshead.heuristic import club_choice
from arena.games.actions import Action
from arena.games.game import NOBODY
from arena.games.sheepshead import SheepsheadView
from arena.games.sheepshead.choices import BURY, NAME_BLIND, OVER, PLAY
from arena.games.sheepshead.deck import ALL_CARDS, JACKS, POINTS, QUEENS, UNDER, members
from arena.games.sheepshead.scoring import card_points, game_points, offence_points
from arena.games.sheepshead.table import Table

_PLAYOUTS: Final = 450
"""The budget of a decision. No new round of deals begins once it is spent."""
_DEALS_A_ROUND: Final = 16
# In standard errors:
_TO_DROP: Final = 1.5
_TO_STOP_EARLY: Final = 3.0
_TO_OVERRULE: Final = 0.5
_CARD_POINT: Final = 0.025
"""A little weight on card points steadies the estimate, and breaks ties between equal results."""
_BLIND_TO_ONE_TRICK: Final = [0, 14, 35]
"""The first, the third or the last."""


class _Candidate:
    """A choice, and what it has gained over the club player's on the same deals."""

    def __init__(self, choice: int) -> None:
        self.choice = choice
        self.deals = 0
        self.total = 0.0
        self.squares = 0.0

    def add(self, gain: float) -> None:
        self.deals += 1
        self.total += gain
        self.squares += gain * gain

    def gain(self, errors: float) -> float:
        """Return the mean gain plus so many standard errors."""
        mean = self.total / self.deals
        return mean + errors * sqrt(max(0.0, self.squares / self.deals - mean * mean) / self.deals)


def search(view: SheepsheadView, legal: Sequence[Action], rng: Random) -> Action:
    known = view.raw_table()
    usual = club_choice(known)
    candidates = [_Candidate(choice) for choice in _alternatives(known, usual)]
    if not candidates:
        return known.action(usual)
    beliefs, playouts = Beliefs(known, rng), 0
    while candidates and playouts < _PLAYOUTS:
        for _ in range(_DEALS_A_ROUND):
            table = beliefs.guess()
            baseline = _play_out(view, table, usual)
            for candidate in candidates:
                candidate.add(_play_out(view, table, candidate.choice) - baseline)
            playouts += 1 + len(candidates)
        to_beat = max(0.0, max([candidate.gain(-_TO_DROP) for candidate in candidates]))
        candidates = [
            candidate for candidate in candidates if candidate.gain(_TO_DROP) >= to_beat and candidate.squares > 0
        ]
        if len(candidates) == 1 and candidates[0].gain(-_TO_STOP_EARLY) > 0:
            break
    best, most = usual, 0.0
    for candidate in candidates:
        if candidate.gain(-_TO_OVERRULE) > most:
            best, most = candidate.choice, candidate.gain(-_TO_OVERRULE)
    return known.action(best)


def _alternatives(known: Table, usual: int) -> list[int]:
    """Return the other choices that are worth playing out."""
    options = known.options()
    if known.phase == NAME_BLIND:
        return [choice for choice in _BLIND_TO_ONE_TRICK if choice != usual]
    if known.phase == BURY and options & ~(QUEENS | JACKS):
        options &= ~(QUEENS | JACKS)
    if known.phase != PLAY:
        return [choice for choice in members(options) if choice != usual]
    kept = [usual]
    for card in members(options):
        if not any(are_alike(known, card, other) for other in kept):
            kept.append(card)
    return kept[1:]


def are_alike(known: Table, card: int, other: int) -> bool:
    """Say whether two cards have equal points and suit, with no live card ranking between them."""
    if card == other:
        return True
    suit = known.suit_of(card)
    if POINTS[card] != POINTS[other] or not suit >> other & 1 or UNDER in (card, other):
        return False
    live = ALL_CARDS & ~(known.gone | known.hands[known.to_move] | known.buried) | known.trick
    return not live & suit & ((1 << max(card, other)) - (1 << min(card, other)))


def _play_out(view: SheepsheadView, start: Table, choice: int) -> float:
    table = start.copy()
    table.choose(choice)
    while table.phase != OVER:
        table.choose(club_choice(table))
    taken = card_points(table)
    points = game_points(table, taken, False)
    value = standing(view, points) if table.rules.target else float(points[view.seat])
    if table.contract.picker == NOBODY:
        return value - _CARD_POINT * taken[view.seat]
    lead = offence_points(table, taken) - 60
    is_offence = view.seat == table.contract.picker or view.seat == table.partner
    return value + _CARD_POINT * (lead if is_offence else -lead)


def standing(view: SheepsheadView, points: list[int]) -> float:
    """Estimate the place score of a bid game, scaled to be comparable with game points."""
    totals = [view.totals[seat] + points[seat] for seat in range(len(points))]
    to_go = min(view.variant.rules.target - max(totals), view.variant.hands - 1 - view.hand_number)
    # A lead is the safer, the less of the game is left.
    spread = 1.5 * to_go if to_go > 0 else 0.01
    ahead = 0.0
    for total in totals:
        lead = totals[view.seat] - total
        ahead += lead / sqrt(lead * lead + spread)
    return ahead
