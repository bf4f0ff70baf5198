"""The expert's first impression of each move, learned by self-play. It reads only what the player to move may know."""

from typing import Final

from arena.bots.learned.patterns import Tally, grades
from arena.bots.shithead.heuristic import PATIENCE, playable_after, sensible_move
from arena.games.game import NOBODY
from arena.games.shithead.moves import FLIP, PASS, PICKUP, play_of
from arena.games.shithead.ranks import count_of, highest, lowest, size_of
from arena.games.shithead.rules import ATTACK, BURN, CEILING, LOW, RESET, RUN_TO_BURN, TRANSPARENT, Rules
from arena.games.shithead.table import Dice, Player, Table

WEIGHTS_A_POINT: Final = 512
"""What a whole place score is worth in a rating."""

# Where the patterns of each kind of choice start.
_PLAYING: Final = 0
_DECLINING: Final = 16
_LAYING_FACE_UP: Final = 19
PATTERNS: Final = 21

_KIND_OF_POWER: Final = {ATTACK: 0, RESET: 13, BURN: 14, TRANSPARENT: 15, CEILING: 15}
_EACH_RANK: Final = 0x1111111111111
_PILE: Final = grades(1, 2, 3, 5, 8, 12, 18)
_CARDS: Final = grades(1, 2, 3, 4, 5, 7, 10, 14)
_STOCK: Final = grades(1, 7)
_LONGEST_PLAYOUT: Final = 300
_TO_OVERRULE: Final = 8
"""By how much a move must outrate a club player's to be made, since a smaller lead may be an error of learning."""


def _ranks(bag: int) -> int:
    """Count the different ranks."""
    return size_of((bag | bag >> 1 | bag >> 2 | bag >> 3) & _EACH_RANK)


def moves_worth_trying(table: Table) -> list[int]:
    """Return the legal moves, but of each rank only one card or all of them."""
    if table.offered:
        return [table.jump(), PASS]
    me = table.players[table.actor]
    moves: list[int] = [] if me.in_use() else [FLIP]
    cards = table.plays(me)
    while cards:
        rank = lowest(cards)
        count = count_of(cards, rank)
        cards -= count << 4 * rank
        moves.append(play_of(rank, count))
        if count > 1:
            moves.append(play_of(rank, 1))
    if table.may_pick_up(me):
        moves.append(PICKUP)
    return moves


class Instinct:
    """`survey` takes in a table, and `rate` then tallies any move that may be made there."""

    def __init__(self, rules: Rules, weights: bytes) -> None:
        self.rules = rules
        self.tally = Tally(weights)
        self.kinds = bytes([_KIND_OF_POWER.get(power, max(rank, 1)) for rank, power in enumerate(rules.power)])
        """By rank: a plain card's height from 1 to 12, or a number for its power."""
        self.has_low = LOW in rules.power
        self.scene = 0
        """The kind of game, and whether the stock is long, short or gone, or the face-up cards are in use."""
        self.usual = 0
        """A club player's move."""
        self.unseen = 0
        self.next_shows = 0
        """The cards that the next player is known to be able to play from."""
        self.next_hides = 0
        """How many more there are."""
        self.next_left = 0

    def _game(self, still_in: int) -> int:
        """Number the games: won by the first out; more than two still in; two, with or without a low card."""
        return 0 if self.rules.first_out_wins else 1 if still_in > 2 else 2 + int(self.has_low)

    def survey(self, table: Table, dice: Dice) -> None:
        me = table.players[table.actor]
        self.usual = sensible_move(table, dice)
        stage = _STOCK[table.stock_size] + 1 if me.hand else 0
        self.scene = 4 * self._game(self.rules.players - table.gone_out) + stage
        self.unseen = 4 * self.rules.decks * _EACH_RANK - table.burnt - table.piled
        for player in table.players:
            self.unseen -= player.up + (player.hand if player is me else player.known)
        following = table.players[table.next_in(me.seat)]
        if following.hand_size:
            self.next_shows, self.next_hides = following.known, following.hand_size - size_of(following.known)
        else:
            self.next_shows, self.next_hides = following.up, int(not following.up)
        self.next_left = _CARDS[following.cards_left()] + (7 if following.hand_size and not table.stock_size else 0)

    def _squeeze(self, playable: int) -> int:
        """Grade the next player's trouble: a plain card to play, only a special one, or how likely to pick up."""
        answers = self.next_shows & playable
        if answers:
            return 1 if answers & ~self.rules.wild_mask else 2 + int(self.next_hides > 0)
        if not self.next_hides:
            return 11
        misses, stuck = 256 * size_of(self.unseen & ~playable) // size_of(self.unseen), 256
        for _ in range(min(self.next_hides, 6)):
            stuck = stuck * misses >> 8
        return 4 + (6 * stuck >> 8)

    def rate(self, table: Table, move: int) -> int:
        """Return what the move is likely to be worth. Only differences between moves mean anything."""
        if move == FLIP:
            return 0
        me = table.players[table.actor]
        if move < PICKUP:
            self._see_play(table, me, move >> 3, (move & 7) + 1)
        else:
            self._see_declining(table, me, int(move == PASS))
        return self.tally.total

    def _see_declining(self, table: Table, me: Player, is_jump: int) -> None:
        pile, wild = _PILE[len(table.pile)], size_of(table.piled & self.rules.wild_mask)
        self.tally.begin(_DECLINING)
        self.tally.see(self.scene, is_jump, pile, min(wild, 3))
        self.tally.see(self.scene, is_jump, self.kinds[lowest(table.piled & ~15 or table.piled)], min(pile, 4))
        self.tally.see(self.scene, is_jump, _CARDS[me.hand_size], min(_ranks(table.piled), 4))

    def _see_play(self, table: Table, me: Player, rank: int, count: int) -> None:
        tally, rules, scene, kinds = self.tally, self.rules, self.scene, self.kinds
        kind, power, wild = kinds[rank], rules.power[rank], rules.wild_mask
        run = table.run_with(rank, count)
        burns = power == BURN or (run >= RUN_TO_BURN and power != ATTACK)
        rest = me.in_use() - (count << 4 * rank)
        amount = 2 * int(count > 1) + int(count_of(rest, rank) > 0) + (4 if burns else 0)
        lower = rest & ~wild & ((1 << 4 * rank) - 1)
        skipped = min(_ranks(lower & table.playable), 3) + 4 * min(_ranks(lower & ~table.playable), 3)
        left, pile = _CARDS[size_of(rest)], _PILE[len(table.pile)]
        if not rest and me.hand and not table.stock_size:
            rest = me.up
        plain, wilds_left = rest & ~wild, min(size_of(rest & wild), 3)
        turns_left = min(_ranks(plain), 3)
        worst, best = (kinds[lowest(plain)], kinds[highest(plain)]) if plain else (0, 0)

        # The next player's cheapest known answer, and whether this one could follow it.
        squeeze = reply = comeback = 0
        if not burns:
            playable = playable_after(table, rank)
            squeeze, answers = self._squeeze(playable), self.next_shows & playable & ~wild
            if answers:
                reply = kinds[lowest(answers)]
                playable = rules.playable_on[lowest(answers)]
            comeback = 1 + int(plain & playable != 0) + 2 * int(rest & wild != 0)
            comeback += 4 * int(run + count_of(self.next_shows, rank) >= RUN_TO_BURN)

        is_usual = int(rank == self.usual >> 3) + int(play_of(rank, count) == self.usual)
        tally.begin(_PLAYING)
        tally.see(scene, is_usual, 0, 0)
        tally.see(scene, is_usual, int(squeeze > 8), int(0 < kind < 13))
        tally.see(scene, kind, amount, 0)
        tally.see(scene, skipped, amount, int(0 < kind < 13))
        tally.see(scene, kind, left, amount & 3)
        tally.see(scene, squeeze, pile, 0)
        tally.see(scene, squeeze, self.next_left, min(pile, 4) >> 1)
        tally.see(scene, kind, pile, 0)
        tally.see(scene, wilds_left, turns_left, int(burns) + 2 * min(left, 5))
        tally.see(scene, worst, turns_left, int(burns))
        tally.see(scene, best, wilds_left, 0)
        tally.see(scene, comeback, pile, int(reply > 0))
        tally.see(scene, reply, min(count_of(self.next_shows, reply), 3), 0)
        tally.see(scene, kind, self.next_left, 0)
        tally.see(scene, squeeze, turns_left, wilds_left)
        tally.see(scene, squeeze, min(size_of(table.piled & wild), 3), int(not 0 < kind < 13))

    def rate_face_up(self, cards: int, chosen: int) -> int:
        """Rate laying the chosen ones of these cards face up."""
        game, total = self._game(self.rules.players), 0
        while cards:
            rank = lowest(cards)
            count, laid = count_of(cards, rank), count_of(chosen, rank)
            cards -= count << 4 * rank
            self.tally.begin(_LAYING_FACE_UP)
            self.tally.see(game, self.kinds[rank], min(laid, 3), min(count - laid, 3))
            self.tally.see(game, self.kinds[rank], min(laid, 3), min(size_of(chosen & self.rules.wild_mask), 3))
            total += self.tally.total
        return total

    def choose(self, table: Table, dice: Dice) -> int:
        if table.turns > PATIENCE * self.rules.players:
            return sensible_move(table, dice)  # It leaves a little to chance, which breaks a circle.
        moves = moves_worth_trying(table)
        best, most = moves[0], 0
        if len(moves) > 1:
            self.survey(table, dice)
            for move in moves:
                rating = self.rate(table, move) + (_TO_OVERRULE if move == self.usual else 0)
                if move == moves[0] or rating > most:
                    best, most = move, rating
        return best

    def play_out(self, table: Table, seat: int, experts: int, dice: Dice) -> None:
        """Play on until the seat's place is settled. `experts` has a bit for each seat that is no club player."""
        me, last_turn = table.players[seat], table.turns + _LONGEST_PLAYOUT
        while table.actor != NOBODY and not me.place and table.turns < last_turn:
            table.step(self.choose(table, dice) if experts >> table.actor & 1 else sensible_move(table, dice))
