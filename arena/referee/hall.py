"""The games of one variant in one rotation, and whose turn it is in each.

This is compiled, so it must hold no coroutine: compiled ones can raise a stale exception again in later calls.
"""

import asyncio
from collections.abc import Sequence

from arena.bots.house import heuristic
from arena.games.actions import Action
from arena.referee.games import Chair, Game
from arena.referee.matches import Match, Offence, Place, Player
from arena.referee.seats import HouseSeat, Reply, Seat


def forfeit(player: Player, match: Match, offence: Offence, place: Place) -> None:
    for position, seated in enumerate(match.players):
        if seated is player:
            match.charge(position, offence, place, fatal=True)


class Queue:
    """The turns that are waiting for one seat."""

    def __init__(self, seat: Seat) -> None:
        self.seat = seat
        self.waiting: list[Chair] = []
        self.stirred = asyncio.Event()


class Hall:
    def __init__(self, matches: Sequence[Match], step: int, seats: dict[Player, Seat]) -> None:
        self.queues = {player: Queue(seat) for player, seat in seats.items()}
        self.substitute = Queue(HouseSeat(heuristic))
        self.unfinished = {match: match.deal_count for match in matches}
        """How many games each match has left."""
        self.in_flight = 0
        self._step = step
        # Events cost time, and house bots do not read them.
        self._logged = not all(isinstance(seat, HouseSeat) for seat in seats.values())
        self._unstarted = [(match, deal) for match in matches for deal in range(match.deal_count)][::-1]

    def open(self, in_flight: int) -> None:
        while self._unstarted and self.in_flight < in_flight:
            self.in_flight += 1
            self._advance(self._next_game(), None)

    def settle(self, queue: Queue, reply: Reply) -> None:
        """Play the actions of a reply to the first of the queue's turns."""
        del queue.waiting[: len(reply.chairs)]
        if queue is not self.substitute:
            self._book(reply, queue)
        for chair, action in zip(reply.chairs, reply.actions, strict=True):
            chair.turns += 1
            self._advance(chair.game, action or self._stand_in(chair))

    def dismiss(self, player: Player, offence: Offence) -> None:
        """Have a player forfeit every unfinished match, at its first turn that was waiting there."""
        queue = self.queues[player]
        for chair in queue.waiting:
            forfeit(player, chair.game.match, offence, chair.game.place)
        for match in self.unfinished:
            forfeit(player, match, offence, Place(match.rotations[self._step]))
        self._hand_over(queue)

    def _next_game(self) -> Game:
        match, deal = self._unstarted.pop()
        return Game(match, deal, match.rotations[self._step], self._logged)

    def _book(self, reply: Reply, queue: Queue) -> None:
        """Charge a reply's time and faults to the matches that it touched."""
        share = reply.seconds / len(reply.chairs)
        for chair in reply.chairs:
            conduct = chair.game.match.conduct[chair.position]
            conduct.decisions += 1
            conduct.seconds += share
        if reply.offence is None:
            return
        for chair in reply.crashed:
            chair.game.match.charge(chair.position, reply.offence, chair.game.place, fatal=True)
        struck: set[Match] = set()
        for chair, action in zip(reply.chairs, reply.actions, strict=True):
            if not action and chair.game.match not in struck:
                struck.add(chair.game.match)
                chair.game.match.charge(chair.position, reply.offence, chair.game.place, fatal=False)
        self._hand_over(queue)

    def _stand_in(self, chair: Chair) -> Action:
        if chair.game.match.conduct[chair.position].forfeited:
            return heuristic(chair.view(), chair.game.legal, chair.rng())
        return chair.rng().choice(chair.game.legal)

    def _hand_over(self, queue: Queue) -> None:
        """Move the turns of forfeited matches to the substitute."""
        waiting, queue.waiting = queue.waiting, []
        for chair in waiting:
            self._enqueue(chair)

    def _enqueue(self, chair: Chair) -> None:
        match = chair.game.match
        forfeited = match.conduct[chair.position].forfeited
        queue = self.substitute if forfeited else self.queues[match.players[chair.position]]
        if not queue.waiting:
            queue.stirred.set()
        queue.waiting.append(chair)

    def _advance(self, game: Game, action: Action | None) -> None:
        """Play on until a bot must decide. A game that ends makes room for the next."""
        while (chair := game.advance(action)) is None:
            self._finish(game)
            if not self._unstarted:
                self.in_flight -= 1
                return
            game, action = self._next_game(), None
        self._enqueue(chair)

    def _finish(self, game: Game) -> None:
        match = game.match
        match.add_game(game.deal, [chair.position for chair in game.chairs], game.state, game.actions)
        for chair in game.chairs:
            if queue := self.queues.get(match.players[chair.position]):
                queue.seat.tell(chair, match.conduct[chair.position].forfeited)
        game.chairs.clear()  # They point back to the game, which would then wait for the cycle collector.
        self.unfinished[match] -= 1
        if not self.unfinished[match]:
            del self.unfinished[match]
        if not self.unfinished:
            for queue in (*self.queues.values(), self.substitute):
                queue.stirred.set()
