"""From a view back to a table, with the unseen cards dealt at random in any way that the view allows."""

from collections.abc import Mapping, Sequence
from random import Random

from arena.games.cards import RANKS, parse_rank
from arena.games.deals import RandomDeal
from arena.games.errors import ArenaError
from arena.games.game import NOBODY
from arena.games.shithead.ranks import INDEX, bag_of, count_of, size_of, spelled
from arena.games.shithead.scoring import Standings, tally_scale
from arena.games.shithead.state import ShitheadState
from arena.games.shithead.table import Dice, Player, Table, dice_from, lowest_to_start
from arena.games.shithead.view import (
    JUMP,
    SWAP,
    Clues,
    SeatView,
    ShitheadView,
    accounted_for,
    narrowed,
    possible_after_lowest_lead,
    unseen_cards,
)


def seen_table(view: ShitheadView) -> Table:
    """Return the table with only the cards that the seat can place. All sizes are the true ones."""
    players = []
    for seat, seen in enumerate(view.seats):
        player = Player(seat)
        player.known = bag_of(seen.known)
        player.hand = bag_of(view.hand) if seat == view.seat else player.known + bag_of(seen.traded)
        player.hand_size = seen.hand_size
        player.up = bag_of(seen.face_up)
        player.down_size = seen.face_down
        player.place = seen.place
        players.append(player)
    table = Table(view.variant.rules, players, [])
    for rank in view.pile:
        table.stack(INDEX[rank], 1)
    if view.attacked:
        table.attacked = True
        table.playable = table.rules.attack_mask
    table.stock_size = view.stock
    table.burnt = bag_of(view.burnt)
    table.must_lead_lowest = view.must_lead_lowest
    table.direction = view.direction
    table.turn = view.turn
    table.offered = view.phase == JUMP
    table.actor = view.seat if table.offered else view.turn
    table.last_player = view.last_player
    table.turns = view.turns
    table.gone_out = max([player.place for player in players])
    return table


def _clues(seen: SeatView) -> Clues:
    return tuple([15 * bag_of(clue) for clue in seen.clues])


class Sampler:
    """Deals the cards that one view leaves open, as often as wanted.

    `hands` are cards that the caller wants certain seats to hold, those that they are known to hold among them.
    """

    def __init__(self, view: ShitheadView, hands: Mapping[int, Sequence[str]] | None = None) -> None:
        self.seen = seen_table(view)
        self.unseen = [INDEX[rank] for rank in view.unseen]
        self.has_given_hands = bool(hands)
        self.liking: list[int] = []
        """By rank, if not all are alike: the chance in 256 that a card, once drawn for a hand, is kept there."""
        clues = [self._open_clues(view, player) for player in self.seen.players]
        for seat, names in (hands or {}).items():
            clues[seat] = self._give(self.seen.players[seat], names, clues[seat])
        clued = [
            (size_of(clue & 0x1111111111111), clue, player.seat)
            for player in self.seen.players
            if player.seat != view.seat
            for clue in clues[player.seat]
        ]
        # Serving the tightest clue first is exactly uniform when the clues nest, as they mostly do.
        clued.sort()
        self.clues = [clue for _, clue, _ in clued]
        self.clued_seats = [seat for _, _, seat in clued]

    def _open_clues(self, view: ShitheadView, player: Player) -> Clues:
        clues = _clues(view.seats[player.seat])
        for rank in view.seats[player.seat].traded:
            clues = accounted_for(clues, INDEX[rank], 1)
        if view.must_lead_lowest and view.turn == view.seat:
            lead = lowest_to_start(bag_of(view.hand))
            return narrowed(clues, unseen_cards(player), possible_after_lowest_lead(player.seat, view.seat, lead))
        return clues

    def _give(self, player: Player, names: Sequence[str], clues: Clues) -> Clues:
        """Put the cards in the player's hand, and return the clues that are left for its other cards."""
        refusal = f"seat {player.seat} cannot hold {' '.join(names[:20])}"
        ranks, placed = [INDEX[parse_rank(name)] for name in names], player.hand
        for rank in ranks:
            if count_of(placed, rank):
                placed -= 1 << 4 * rank
                continue
            if size_of(player.hand) == player.hand_size:
                known = f", counting the {' '.join(spelled(placed))} that it is known to hold" if placed else ""
                raise ArenaError(f"{refusal}: its hand has {player.hand_size} cards{known}")
            if rank not in self.unseen:
                raise ArenaError(f"{refusal}: every other {RANKS[rank]} is elsewhere")
            self.unseen.remove(rank)
            player.hand += 1 << 4 * rank
            clues = accounted_for(clues, rank, 1)
        if len(clues) > player.hand_size - size_of(player.hand):
            raise ArenaError(f"{refusal}: its play rules that out, as its `clues` show")
        return clues

    def sample(self, dice: Dice) -> Table:
        table, pool = self.seen.copy(), self.unseen.copy()
        for index, rank in enumerate(self._satisfy_clues(pool, dice)):
            table.players[self.clued_seats[index]].hand += 1 << 4 * rank
        for last in range(len(pool) - 1, 0, -1):
            other = dice.below(last + 1)
            pool[last], pool[other] = pool[other], pool[last]
        for player in table.players:
            for _ in range(player.hand_size - size_of(player.hand)):
                if self.liking:
                    self._move_liked_card_last(pool, dice)
                player.hand += 1 << 4 * pool.pop()
            for _ in range(player.down_size):
                player.down = player.down << 4 | pool.pop()
        table.stock = pool
        return table

    def _move_liked_card_last(self, pool: list[int], dice: Dice) -> None:
        at = dice.below(len(pool))
        while dice.below(256) >= self.liking[pool[at]]:
            at = dice.below(len(pool))
        pool[at], pool[-1] = pool[-1], pool[at]

    def _satisfy_clues(self, pool: list[int], dice: Dice) -> list[int]:
        """Take from the pool a card for each clue."""
        taken: list[int] = []
        for clue in self.clues:
            rank = self._find(clue, pool, taken, [False] * len(taken), dice)
            if rank < 0 and self.has_given_hands:
                raise ArenaError("with those hands, the other cards cannot be dealt so as to agree with this view")
            if rank < 0:
                raise ArenaError("no deal agrees with this view; sample only views that a game has given")
            taken.append(rank)
        return taken

    def _find(self, clue: int, pool: list[int], taken: list[int], tried: list[bool], dice: Dice) -> int:
        """Draw a card that fits, or else take one from an earlier clue that can make do with another."""
        fitting = [at for at in range(len(pool)) if count_of(clue, pool[at])]
        if fitting:
            return pool.pop(fitting[dice.below(len(fitting))])
        for index in range(len(taken)):
            if not tried[index] and count_of(clue, taken[index]):
                tried[index] = True
                other = self._find(self.clues[index], pool, taken, tried, dice)
                if other >= 0:
                    rank, taken[index] = taken[index], other
                    return rank
        return -1


def standings_in(view: ShitheadView) -> Standings:
    scale = tally_scale(view.variant.rules)
    return Standings(
        tuple([round(seen.total * scale) for seen in view.seats]),
        tuple([seen.wins for seen in view.seats]),
        tuple([seen.role for seen in view.seats]),
    )


def sample_state(view: ShitheadView, hands: Mapping[int, Sequence[str]], rng: Random) -> ShitheadState:
    return state_around(view, Sampler(view, hands).sample(dice_from(rng)), rng)


def state_around(view: ShitheadView, table: Table, rng: Random) -> ShitheadState:
    state = ShitheadState(view.variant, RandomDeal(rng), standings_in(view), table)
    state.hand = view.hand_number
    state.to_move = table.actor
    state.traded = [bag_of(seen.traded) for seen in view.seats]
    state.clues = [_clues(seen) for seen in view.seats]
    if view.phase == SWAP:
        state.swapping = True
        state.upcards = "".join(view.upcards)
        table.turn = table.actor = NOBODY
        for player in table.players[: view.turn]:
            cards = spelled(player.hand + player.up)
            mine = player.seat == view.seat
            state.chosen.append(bag_of(view.chosen if mine else rng.sample(cards, table.rules.face_up)))
    return state
