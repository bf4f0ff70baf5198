"""Putting another seat's past decisions to it again, with any cards, to see how well those cards explain them."""

from random import Random
from typing import Final

from arena.bots.sheepshead.heuristic import club_choice
from arena.games.game import NOBODY
from arena.games.sheepshead.choices import (
    ALONE,
    BLITZ,
    BURY,
    CALL,
    LAY_UNDER,
    NAME_TRUMP,
    NO,
    PICK,
    PLAY,
    RAP,
    RE_RAP,
    YES,
)
from arena.games.sheepshead.deck import ALL_CARDS, NONE, highest, members
from arena.games.sheepshead.rules import Contract, blitz_cards
from arena.games.sheepshead.sampling import ASIDE, BENEATH
from arena.games.sheepshead.table import UNDER_BIT, Table

_BLINDS_TRIED: Final = 4


class Model:
    """How the others are thought to play. This one is the club player, exactly."""

    def chance(self, table: Table, choice: int) -> float:
        return 1.0 if club_choice(table) == choice else 0.0

    def buried_first(self, pair: int) -> int:
        """Return those of the two cards that may have been buried first."""
        return pair & -pair


class _Decision:
    def __init__(self, table: Table, choice: int) -> None:
        self.table = table
        """As it stood then. The secrets are filled in for each question."""
        self.choice = choice


class History:
    """What one seat has been seen to decide, and what it must have decided unseen."""

    def __init__(self, known: Table, seat: int, played: int) -> None:
        self.known = known
        self.seat = seat
        self.played = played
        self.is_picker = seat == known.contract.picker
        self.decisions: list[_Decision] = []
        contract = Contract(known.rules.trump)
        contract.passes = known.position(seat)
        if self.is_picker or contract.passes < known.contract.passes:
            self._recall(contract, PICK, YES if self.is_picker else NO)
        if known.contract.picker != NOBODY:
            self._recall_declarations(contract)
        table = self._table(known.contract, PLAY)
        table.to_move = known.eldest
        for card in known.plays:
            if table.to_move == seat:
                self.decisions.append(_Decision(table.copy(), card))
            table.play(card)

    def _table(self, contract: Contract, phase: int) -> Table:
        table = Table(self.known.rules, self.known.dealer, [0] * self.known.players, contract)
        table.phase, table.to_move = phase, self.seat
        if phase > LAY_UNDER:
            table.apply_contract()
        return table

    def _recall(self, contract: Contract, phase: int, choice: int) -> None:
        self.decisions.append(_Decision(self._table(contract.copy(), phase), choice))

    def _recall_declarations(self, contract: Contract) -> None:
        """Go through the declarations in order, adding each to the contract once it has been made."""
        final, rules, seat = self.known.contract, self.known.rules, self.seat
        contract.passes, contract.picker = final.passes, final.picker
        if self.is_picker and rules.trump == NONE:
            self._recall(contract, NAME_TRUMP, final.trump)
        contract.trump = final.trump
        if self.is_picker and rules.blind_size:
            self._recall(contract, BURY, NONE)
        if self.is_picker and rules.partner == "ace":
            self._recall(contract, CALL, ALONE if final.alone else final.called)
        contract.called, contract.alone = final.called, final.alone
        if self.is_picker and final.under:
            self._recall(contract, LAY_UNDER, NONE)
        contract.under = final.under
        if rules.blitz and self._has_had_turn(BLITZ, final.blitzer):
            self._recall(contract, BLITZ, int(seat == final.blitzer))
        contract.blitzer, contract.shown = final.blitzer, final.shown
        if rules.rap and self.known.position(seat) > final.passes and self._has_had_turn(RAP, final.rapper):
            self._recall(contract, RAP, int(seat == final.rapper))
        contract.rapper = final.rapper
        partner_was_asked = self.known.phase == PLAY and final.re_rapper != final.picker
        if final.rapper != NOBODY and (self.is_picker or partner_was_asked):
            self._recall(contract, RE_RAP, int(seat == final.re_rapper))

    def _has_had_turn(self, phase: int, doubler: int) -> bool:
        """Say whether the offer of a double, which stops at the first to take it, has come as far as this seat."""
        known = self.known
        if doubler != NOBODY:
            return known.position(self.seat) <= known.position(doubler)
        if known.phase == phase:
            return known.position(self.seat) < known.position(known.to_move)
        return known.phase > phase

    def likelihood(self, model: Model, places: list[int], rng: Random) -> float:
        """Return the chance that the seat would have decided as it did, if the unseen cards lay in these places."""
        known, seat = self.known, self.seat
        under = highest(places[BENEATH]) if places[BENEATH] else known.under_card
        kept = places[seat] | (self.played & ALL_CARDS)
        has_under = self.is_picker and known.contract.under
        six = kept | 1 << under if has_under else kept
        buried = places[ASIDE] if self.is_picker else 0
        partner = seat if (six | buried) & known.partner_card else known.partner
        likelihood = 1.0
        for decision in self.decisions:
            table = decision.table
            if table.phase > LAY_UNDER:
                table.hands[seat] = (kept | UNDER_BIT if has_under else kept) & ~table.gone
                table.buried, table.under_card, table.partner = buried, under, partner
                likelihood *= _chance_if_asked(model, table, decision.choice)
            elif table.phase == PICK and buried:
                likelihood *= _chance_of_picking(model, table, six | buried, rng)
            elif table.phase == BURY:
                likelihood *= _chance_of_burying(model, table, six | buried, buried)
            else:
                table.hands[seat], table.buried = (six, buried) if table.phase > BURY else (six | buried, 0)
                likelihood *= model.chance(table, under if table.phase == LAY_UNDER else decision.choice)
            if likelihood == 0:
                break
        return likelihood


def _chance_if_asked(model: Model, table: Table, choice: int) -> float:
    """Return the chance of a double or a card; 1 if a seat with these cards had nothing to decide."""
    seat, phase = table.to_move, table.phase
    if phase == PLAY:
        is_asked = table.playable() != 1 << choice
    elif phase == BLITZ:
        is_asked = blitz_cards(table.held(seat)) != 0
    else:
        is_asked = (seat == table.partner or seat == table.contract.picker) == (phase == RE_RAP)
    return model.chance(table, choice) if is_asked else 1.0


def _chance_of_picking(model: Model, table: Table, eight: int, rng: Random) -> float:
    """Average over a few guesses at which two of the eight cards were the blind."""
    cards, lots, total = members(eight), rng.getrandbits(32), 0.0
    for _ in range(_BLINDS_TRIED):
        first, second = lots % 8, (lots % 8 + 1 + lots // 8 % 7) % 8
        lots //= 56
        table.hands[table.to_move] = eight ^ 1 << cards[first] ^ 1 << cards[second]
        total += model.chance(table, YES)
    return total / _BLINDS_TRIED


def _chance_of_burying(model: Model, table: Table, eight: int, pair: int) -> float:
    total = 0.0
    for first in members(model.buried_first(pair)):
        table.hands[table.to_move], table.buried = eight, 0
        chance = model.chance(table, first)
        if chance > 0:
            table.hands[table.to_move], table.buried = eight ^ 1 << first, 1 << first
            total += chance * model.chance(table, highest(pair ^ 1 << first))
    return total
