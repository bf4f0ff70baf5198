"""What the expert notices about a card that it might play. It reads only what the seat to move may know."""

from typing import Final

from arena.bots.learned.patterns import Tally, grades
from arena.bots.sheepshead.card_play import Outlook
from arena.games.game import NOBODY
from arena.games.sheepshead.deck import ACES, POINTS, UNDER, highest, points_of, size_of
from arena.games.sheepshead.rules import WINNING_POINTS
from arena.games.sheepshead.table import Table

# Where the patterns of each kind of play start.
_LEADING: Final = 0
_FOLLOWING: Final = 14
CARD_PATTERNS: Final = 32

# Sides. A role is a side, told apart further by what is known of the partner.
_PICKER: Final = 0
_PARTNER: Final = 1
_DEFENDER: Final = 2
_NEEDS_A_TRICK: Final = 3
_LEASTER: Final = 4
_MOSTER: Final = 5

# Who holds a trick.
_ME: Final = 0
_FRIEND: Final = 1
_STRANGER: Final = 2
_FOE: Final = 3

_FEW: Final = grades(1, 2, 3, 5)
_SOME: Final = grades(1, 2, 3, 4, 6, 8, 10)
_STAKE: Final = grades(1, 4, 7, 10, 13, 17, 21, 26, 32)
_PROGRESS: Final = grades(1, 31, 46)
_STILL_NEEDED: Final = grades(1, 8, 16)
_REGRET: Final = grades(1, 2, 4, 7, 11, 16, 24, 36, 60, 120)
_AVERAGE_CARD: Final = 4


def kind_of(card: int, trumps: int) -> int:
    """Number the kinds of card: queen; jack; trump ace or ten, king, low; fail ace, ten, king, low; the under card."""
    if card < 8:
        return card >> 2
    if card == UNDER:
        return 9
    rank = (card - 8) % 6
    return min(max(rank, 1), 3) + 1 if trumps >> card & 1 else 5 + min(rank, 3)


class CardInstinct:
    """`survey` takes in a table, and `rate` then tallies any card that may be played there."""

    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        self.hand = 0
        self.out = 0
        """The cards that others may hold."""
        self.by_the_book = [0] * (UNDER + 1)
        """By card: what a club player thinks of it, in half points."""
        self.best_by_the_book = 0
        self.side = 0
        self.role = 0
        self.ours = 0
        self.theirs = 0
        """The card points known to be each side's. With no picker: this seat's, and its nearest rival's."""
        self.holder = _ME
        self.behind = 0
        """Who is yet to play: up to three that are no friends, whether the picker is, and whether a friend is."""
        self.threats = 0
        """The cards that those yet to play may hold, friends aside."""
        self.foes_trump = 0
        self.friends_trump = 0
        """The suits that one of them is known to lack, while perhaps having trump."""
        self.trumps_held = 0
        self.trumps_out = 0
        self.grip = 0
        """How many trumps the hand has, and how many of them are sure winners, up to three of each."""

    def survey(self, table: Table) -> None:
        outlook = Outlook(table)
        self.hand, self.out = outlook.hand, outlook.out
        self._consult_the_book(table, outlook)
        self._find_role(table, outlook.partner)
        self._look_round(table, outlook.partner)
        if outlook.picker == NOBODY:
            self._find_nearest_rival(table)
        mine, others = self.hand & table.trumps, self.out & table.trumps
        self.trumps_held, self.trumps_out = size_of(mine), _SOME[size_of(others)]
        self.grip = 4 * min(size_of(mine & ((others & -others) - 1)), 3) + min(self.trumps_held, 3)

    def _consult_the_book(self, table: Table, outlook: Outlook) -> None:
        options, self.best_by_the_book = table.playable(), -1000
        while options:
            card = highest(options)
            options &= options - 1
            value = self.by_the_book[card] = int(2 * outlook.value(card))
            self.best_by_the_book = max(self.best_by_the_book, value)

    def _find_role(self, table: Table, partner: int) -> None:
        seat, contract = table.to_move, table.contract
        if contract.picker == NOBODY:
            is_moster = table.rules.all_pass == "moster"
            self.side = _MOSTER if is_moster else _LEASTER if seat in table.leaders[1:] else _NEEDS_A_TRICK
            self.role = self.side
            return
        self.side = _PICKER if seat == contract.picker else _PARTNER if seat == partner else _DEFENDER
        if contract.alone or partner == contract.picker:
            self.role = (12 if table.players == 5 else 14) + int(self.side == _DEFENDER)
        elif partner != NOBODY and self.side != _PARTNER:
            self.role = 6 + self.side
        elif table.called_suit:
            self.role = 7 if self.side == _PARTNER and not table.unled else self.side
        else:
            self.role = 9 + self.side

    def _standing_of(self, table: Table, other: int, partner: int) -> int:
        picker = table.contract.picker
        if picker == NOBODY:
            return _FOE
        if other in (picker, partner):
            return _FOE if self.side == _DEFENDER else _FRIEND
        if partner == NOBODY and table.partner_card & ~table.lacks[other]:
            return _STRANGER
        return _FRIEND if self.side == _DEFENDER else _FOE

    def _look_round(self, table: Table, partner: int) -> None:
        seat = other = table.to_move
        self.ours = table.taken[seat] + (points_of(table.buried) if self.side == _PICKER else 0)
        self.theirs = self.threats = self.foes_trump = self.friends_trump = 0
        rivals = company = 0
        for step in range(1, table.players):
            other = other + 1 if other + 1 < table.players else 0
            standing = self._standing_of(table, other, partner)
            if standing == _FRIEND:
                self.ours += table.taken[other]
            elif standing == _FOE:
                self.theirs += table.taken[other]
            if other == table.winner:
                self.holder = standing
            if step + table.trick_size >= table.players:
                continue
            lacks = table.lacks[other] & ~table.partner_card
            voids = lacks if self.out & table.trumps & ~lacks else 0
            company |= 4 if other == table.contract.picker else 0
            if standing == _FRIEND:
                company |= 8
                self.friends_trump |= voids
            else:
                rivals += 1
                self.foes_trump |= voids
                self.threats |= self.out & ~lacks
        self.behind = company + min(rivals, 3)

    def _find_nearest_rival(self, table: Table) -> None:
        self.theirs = 0 if self.side == _MOSTER else 40
        for other in table.leaders[1:]:
            if other != table.to_move:
                points = table.taken[other]
                self.theirs = max(self.theirs, points) if self.side == _MOSTER else min(self.theirs, points)

    def _exposure(self, table: Table, beaters: int, led: int) -> int:
        """Grade how the card that heads a trick may yet be beaten, from 0 if it is safe."""
        live = beaters & self.threats
        if not live or led == table.trumps:
            return _FEW[size_of(live)]
        left = size_of(self.out & led)
        voids = 2 if self.foes_trump & led or not left else int(left < 3)
        if beaters & table.trumps != table.trumps:  # The trick has been trumped.
            return 5 + 2 * voids + int(size_of(live) > 2)
        if led == table.unled and beaters & table.partner_card & self.out:
            return 11
        return 12 if live & led else 13 + voids

    def _race(self, stake: int) -> int:
        """Grade how near so many points would bring each side to winning."""
        if self.side > _DEFENDER:
            return min(max(self.ours + stake - self.theirs + 40, 0) // 5, 15)
        we_need = WINNING_POINTS - self.ours - stake - int(self.side == _DEFENDER)
        they_need = WINNING_POINTS - self.theirs - stake - int(self.side != _DEFENDER)
        return 4 * _STILL_NEEDED[max(we_need, 0)] + _STILL_NEEDED[max(they_need, 0)]

    def rate(self, table: Table, card: int) -> int:
        tally, side, role, behind = self.tally, self.side, self.role, self.behind
        bit, suit, trick = 1 << card, table.suit_of(card), len(table.leaders)
        kind, is_trump = kind_of(card, table.trumps), int(suit == table.trumps)
        higher = _SOME[size_of(self.out & suit & (bit - 1))]
        power = 8 * is_trump + higher
        own, own_higher = size_of(self.hand & suit), size_of(self.hand & suit & (bit - 1))
        order = 4 * min(own_higher, 3) + min(own - 1 - own_higher, 3)
        length = min(own, 4) - 1 + (4 if suit == table.unled else 0) + (8 if self.hand & suit & ACES else 0)
        suit_out = _SOME[size_of(self.out & suit)]
        progress = 4 * _PROGRESS[self.ours] + _PROGRESS[self.theirs]
        regret = _REGRET[min(self.best_by_the_book - self.by_the_book[card], 255)]

        tally.begin(_FOLLOWING if table.trick_size else _LEADING)
        tally.see(side, regret, 0, 0)
        tally.see(side, regret, trick, is_trump)
        tally.see(role, kind, 0, 0)
        tally.see(side, kind, higher, trick)
        tally.see(side, power, self.trumps_held, self.trumps_out)
        tally.see(side, kind, length, suit_out)
        tally.see(side, power, order, self.grip >> 2)
        if not table.trick_size:
            exposure = self._exposure(table, table.beaters_of(card, suit), suit)
            voids = int(self.foes_trump & suit != 0) + 2 * int(self.friends_trump & suit != 0)
            picker = 0 if side > _DEFENDER else (table.contract.picker + table.players - table.to_move) % table.players
            called = 2 if suit == table.unled else int(table.unled != 0)
            tally.see(role, kind, exposure, called)
            tally.see(role, exposure, picker, called)
            tally.see(side, kind, voids + 4 * int(self.threats & table.trumps != 0), trick)
            tally.see(role, exposure, trick, self.trumps_held)
            tally.see(side, exposure, self.grip, self.trumps_out)
            tally.see(side, kind, int(exposure == 0), progress)
            tally.see(role, power, min(self.trumps_held, 4), called)
            return tally.total

        takes = table.beaters & bit != 0
        holder = _ME if takes else self.holder
        exposure = self._exposure(table, table.beaters_of(card, suit) if takes else table.beaters, table.led)
        stance = holder + 4 * int(table.led == table.trumps) + 8 * int(self.hand & table.led == 0)
        stake = table.trick_points + POINTS[card]
        if side > _DEFENDER:
            stake += _AVERAGE_CARD * table.contract.blind_tricks.count(trick)
        overtakes = 4 * int(takes) + self.holder
        tally.see(side, holder, exposure, _STAKE[stake])
        tally.see(side, holder, exposure, kind)
        tally.see(role, holder, behind, _STAKE[POINTS[card]])
        tally.see(side, stance, behind, exposure)
        tally.see(side, stance, kind, table.trick_size)
        tally.see(side, holder, _FEW[exposure], self._race(stake))
        tally.see(side, overtakes, order, table.trick_size + 8 * is_trump)
        tally.see(side, overtakes, trick, self.grip)
        tally.see(side, stance, _STAKE[stake], table.trick_size)
        tally.see(side, holder, kind, progress)
        tally.see(role, overtakes, power, _FEW[behind & 3] + 4 * int(behind & 4 != 0))
        return tally.total
