"""One hand of Sheepshead as a series of choices: the bidding, and then the tricks."""

from arena.games.actions import Action
from arena.games.game import NOBODY
from arena.games.sheepshead.choices import (
    ACTIONS,
    ALONE,
    BLITZ,
    BURY,
    CALL,
    LAY_UNDER,
    NAME_BLIND,
    NAME_TRUMP,
    OVER,
    PICK,
    PLAY,
    RAP,
    RE_RAP,
    YES,
)
from arena.games.sheepshead.deck import NONE, UNDER
from arena.games.sheepshead.rules import blitz_cards, callable_cards, must_go_under
from arena.games.sheepshead.tricks import UNDER_BIT, Tricks


class Table(Tricks):
    """One hand, from the bidding to the last trick.

    `options` gives the choices open to `to_move` as a bit mask, and `choose` trusts that it gets one.
    """

    def copy(self) -> "Table":
        twin = Table(self.rules, self.dealer, self.hands.copy(), self.contract)
        twin.phase = self.phase
        twin.to_move = self.to_move
        twin.blind = self.blind
        twin.buried = self.buried
        twin.under_card = self.under_card
        twin.partner = self.partner
        twin.trumps = self.trumps
        twin.partner_card = self.partner_card
        twin.called_suit = self.called_suit
        twin.unled = self.unled
        twin.plays = self.plays.copy()
        twin.leaders = self.leaders
        twin.taken = self.taken.copy()
        twin.lacks = self.lacks.copy()
        twin.gone = self.gone
        twin.under_taker = self.under_taker
        twin.trick = self.trick
        twin.trick_size = self.trick_size
        twin.trick_points = self.trick_points
        twin.led = self.led
        twin.winner = self.winner
        twin.beaters = self.beaters
        return twin

    def options(self) -> int:
        phase = self.phase
        if phase == PLAY:
            return self.playable()
        if phase == OVER:
            return 0
        hand = self.hands[self.to_move]
        if phase in (BURY, LAY_UNDER):
            return hand
        if phase == CALL:
            return callable_cards(hand, hand | self.buried, self.contract.trump) | 1 << ALONE
        if phase == NAME_TRUMP:
            return 0b1111
        return (1 << 36) - 1 if phase == NAME_BLIND else 0b11

    def action(self, choice: int) -> Action:
        phase = self.phase
        return ACTIONS[phase][self.under_card if choice == UNDER and phase == PLAY else choice]

    def choose(self, choice: int) -> None:
        phase = self.phase
        if phase == PLAY:
            self.play(choice)
            return
        self.contract = self.contract.copy()
        if phase == PICK:
            self._pick_or_pass(choice == YES)
        elif phase == NAME_TRUMP:
            self.contract.trump = choice
            self._start_burying()
        elif phase == BURY:
            self._bury(choice)
        elif phase == CALL:
            self._call(choice)
        elif phase == LAY_UNDER:
            self._lay_under(choice)
        elif phase == NAME_BLIND:
            self.contract.blind_tricks = (choice // 6 + 1, choice % 6 + 1)
            self.apply_contract()
            self._ask(PLAY, self.eldest)
        else:
            self._double_or_pass(choice == YES)

    # Picking, burying and calling.

    def _pick_or_pass(self, picks: bool) -> None:
        seat = self.to_move
        if picks:
            self.contract.picker = seat
            for card in self.blind:
                self.hands[seat] |= 1 << card
            self.blind = ()
            if self.contract.trump == NONE:
                self.phase = NAME_TRUMP
            else:
                self._start_burying()
            return
        self.contract.passes += 1
        if seat != self.dealer:
            self.to_move = (seat + 1) % self.players
        elif self.rules.all_pass in ("leaster", "moster"):
            self.phase = NAME_BLIND
        else:
            self._ask(OVER, NOBODY)

    def _start_burying(self) -> None:
        if self.rules.blind_size:
            self.phase = BURY
        else:
            self.contract.alone = True
            self._close_contract()

    def _bury(self, card: int) -> None:
        is_first = self.buried == 0
        self.hands[self.to_move] ^= 1 << card
        self.buried |= 1 << card
        if is_first:
            return
        if self.rules.partner == "ace":
            self.phase = CALL
        else:
            self._close_contract()

    def _call(self, choice: int) -> None:
        if choice == ALONE:
            self.contract.alone = True
        else:
            self.contract.called = choice
            if must_go_under(self.hands[self.to_move] | self.buried, self.contract.trump):
                self.phase = LAY_UNDER
                return
        self._close_contract()

    def _lay_under(self, card: int) -> None:
        self.contract.under = True
        self.under_card = card
        self.hands[self.to_move] ^= 1 << card | UNDER_BIT
        self._close_contract()

    def _close_contract(self) -> None:
        self.apply_contract()
        self.find_partner()
        self._offer_blitz(0)

    # Blitz, rap and re-rap.

    def _offer_blitz(self, start: int) -> None:
        if self.rules.blitz:
            for position in range(start, self.players):
                seat = (self.eldest + position) % self.players
                if blitz_cards(self.held(seat)):
                    self._ask(BLITZ, seat)
                    return
        self._offer_rap(self.contract.picker)

    def _offer_rap(self, after: int) -> None:
        if self.rules.rap:
            for position in range(self.position(after) + 1, self.players):
                seat = (self.eldest + position) % self.players
                if seat != self.partner:
                    self._ask(RAP, seat)
                    return
        self._ask(PLAY, self.eldest)

    def _double_or_pass(self, doubles: bool) -> None:
        contract, seat = self.contract, self.to_move
        if self.phase == BLITZ and doubles:
            contract.blitzer = seat
            contract.shown = blitz_cards(self.held(seat))
            self._offer_rap(contract.picker)
        elif self.phase == BLITZ:
            self._offer_blitz(self.position(seat) + 1)
        elif self.phase == RAP and doubles:
            contract.rapper = seat
            self._ask(RE_RAP, contract.picker)
        elif self.phase == RAP:
            self._offer_rap(seat)
        elif doubles:
            contract.re_rapper = seat
            self._ask(PLAY, self.eldest)
        elif self.partner not in (NOBODY, seat):
            self._ask(RE_RAP, self.partner)
        else:
            self._ask(PLAY, self.eldest)
