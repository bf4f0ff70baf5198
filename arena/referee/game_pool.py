"""The games of one variant in one rotation, and whose turn it is in each.

This is compiled, so it must hold no coroutine: compiled ones can raise a stale exception again in later calls.
"""

import asyncio
from collections.abc import Sequence

from arena.bots.house import heuristic
from arena.games.actions import Action
from arena.referee.agents import Agent, HouseAgent, Reply
from arena.referee.games import Game, Seat
from arena.referee.matches import Match, Offence, Place, Player


def forfeit(player: Player, match: Match, offence: Offence, place: Place) -> None:
    for position, seated in enumerate(match.players):
        if seated is player:
            match.charge(position, offence, place, fatal=True)


class Queue:
    """The turns that are waiting for one agent."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self.waiting: list[Seat] = []
        self.changed = asyncio.Event()


class GamePool:
    def __init__(self, matches: Sequence[Match], step: int, agents: dict[Player, Agent]) -> None:
        self.queues = {player: Queue(agent) for player, agent in agents.items()}
        self.substitute = Queue(HouseAgent(heuristic))
        self.unfinished = {match: match.deal_count for match in matches}
        """How many games each match has left."""
        self.in_flight = 0
        self._step = step
        # Events cost time, and house bots do not read them.
        self._logged = not all(isinstance(agent, HouseAgent) for agent in agents.values())
        self._unstarted = [(match, deal) for match in matches for deal in range(match.deal_count)][::-1]

    def open(self, in_flight: int) -> None:
        while self._unstarted and self.in_flight < in_flight:
            self.in_flight += 1
            self._advance(self._next_game(), None)

    def apply_reply(self, queue: Queue, reply: Reply) -> None:
        """Play the actions of a reply to the first of the queue's turns."""
        del queue.waiting[: len(reply.seats)]
        if queue is not self.substitute:
            self._charge(reply, queue)
        for seat, action in zip(reply.seats, reply.actions, strict=True):
            seat.turns += 1
            self._advance(seat.game, action or self._substitute_action(seat))

    def dismiss(self, player: Player, offence: Offence) -> None:
        """Have a player forfeit every unfinished match, at its first turn that was waiting there."""
        queue = self.queues[player]
        for seat in queue.waiting:
            forfeit(player, seat.game.match, offence, seat.game.place)
        for match in self.unfinished:
            forfeit(player, match, offence, Place(match.rotations[self._step]))
        self._hand_over(queue)

    def _next_game(self) -> Game:
        match, deal = self._unstarted.pop()
        return Game(match, deal, match.rotations[self._step], self._logged)

    def _charge(self, reply: Reply, queue: Queue) -> None:
        """Charge a reply's time and faults to the matches that it touched."""
        share = reply.seconds / len(reply.seats)
        for seat in reply.seats:
            conduct = seat.game.match.conduct[seat.position]
            conduct.decisions += 1
            conduct.seconds += share
        if reply.offence is None:
            return
        for seat in reply.crashed:
            seat.game.match.charge(seat.position, reply.offence, seat.game.place, fatal=True)
        struck: set[Match] = set()
        for seat, action in zip(reply.seats, reply.actions, strict=True):
            if not action and seat.game.match not in struck:
                struck.add(seat.game.match)
                seat.game.match.charge(seat.position, reply.offence, seat.game.place, fatal=False)
        self._hand_over(queue)

    def _substitute_action(self, seat: Seat) -> Action:
        if seat.game.match.conduct[seat.position].forfeited:
            return heuristic(seat.view(), seat.game.legal, seat.rng())
        return seat.rng().choice(seat.game.legal)

    def _hand_over(self, queue: Queue) -> None:
        """Move the turns of forfeited matches to the substitute."""
        waiting, queue.waiting = queue.waiting, []
        for seat in waiting:
            self._enqueue(seat)

    def _enqueue(self, seat: Seat) -> None:
        match = seat.game.match
        forfeited = match.conduct[seat.position].forfeited
        queue = self.substitute if forfeited else self.queues[match.players[seat.position]]
        if not queue.waiting:
            queue.changed.set()
        queue.waiting.append(seat)

    def _advance(self, game: Game, action: Action | None) -> None:
        """Play on until a bot must decide. A game that ends makes room for the next."""
        while (seat := game.advance(action)) is None:
            self._finish(game)
            if not self._unstarted:
                self.in_flight -= 1
                return
            game, action = self._next_game(), None
        self._enqueue(seat)

    def _finish(self, game: Game) -> None:
        match = game.match
        match.add_game(game.deal, [seat.position for seat in game.seats], game.state, game.actions)
        for seat in game.seats:
            if queue := self.queues.get(match.players[seat.position]):
                queue.agent.tell(seat, match.conduct[seat.position].forfeited)
        game.seats.clear()  # They point back to the game, which would then wait for the cycle collector.
        self.unfinished[match] -= 1
        if not self.unfinished[match]:
            del self.unfinished[match]
        if not self.unfinished:
            for queue in (*self.queues.values(), self.substitute):
                queue.changed.set()
