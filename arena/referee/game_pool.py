"""The games of one variant that one set of agents plays, and whose turn it is in each.

This is compiled, so it must hold no coroutine: compiled ones can raise a stale exception again in later calls.
"""

import asyncio
from collections.abc import Sequence

from arena.bots.house import heuristic
from arena.games.actions import Action
from arena.protocol.turns import TurnEncoder
from arena.referee.agents import Agent, HouseAgent, Reply
from arena.referee.games import Game, Seat
from arena.referee.matches import Match, Offence, Place, Player


def forfeit(player: Player, match: Match, offence: Offence, place: Place) -> None:
    for position, seated in enumerate(match.players):
        if seated is player:
            match.charge(position, offence, place, fatal=True)


class Brake:
    """Lets a caller end play early without losing any: the games in flight are finished, and no other starts."""

    def __init__(self) -> None:
        self.applied = False
        self.in_flight = 0
        """How many games would be lost if play were cancelled now."""
        self.starting = False
        """Whether bots are being started. Cancelling then loses nothing."""


class Queue:
    """The turns that are waiting for one agent."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self.in_process = isinstance(agent, HouseAgent)
        self.waiting: list[Seat] = []
        self.ready = asyncio.Event()
        """Set when the queue gets its first turn."""
        self.has_stopped_games = False

    def drop_stopped_games(self) -> None:
        """Call this between messages, since a reply is to the first of the waiting turns."""
        if self.has_stopped_games:
            self.waiting, self.has_stopped_games = [seat for seat in self.waiting if not seat.game.stopped], False


class GamePool:
    """Plays the next rotation of each match, once it is opened, or else the games that it is given."""

    def __init__(self, matches: Sequence[Match], agents: dict[Player, Agent], brake: Brake) -> None:
        self.queues = {player: Queue(agent) for player, agent in agents.items()}
        self.substitute = Queue(HouseAgent(heuristic))
        self.brake = brake
        self._encoder = TurnEncoder(matches[0].variant)
        # Events cost time, and house bots do not read them.
        self._logged = not all(queue.in_process for queue in self.queues.values())
        self._unstarted: list[tuple[Match, int, int]] = []
        self._deciders: dict[Match, list[Queue]] = {}
        """By position: the player's queue, or the substitute's once it has forfeited."""
        self.playing: dict[Match, int] = {}
        """The matches with a game in flight, each with how many."""
        self._early: dict[tuple[Match, int, int], Game] = {}
        """Games that ended before their deal's earlier rotations, by match, deal and rotation."""
        for match in matches:
            self.assign(match)

    def open(self, in_flight: int) -> None:
        for match in self._deciders:
            rotation, deals = match.next_games()
            self._unstarted += [(match, deal, rotation) for deal in deals]
        self._unstarted.reverse()
        self.brake.in_flight = 0
        while self._may_start() and self.brake.in_flight < in_flight:
            self.brake.in_flight += 1
            self._advance(self._next_game(), None)

    def start(self, game: Game) -> None:
        """Start a game, or go on with it if it was stopped in flight."""
        match = game.match
        if saved := match.in_flight.pop((game.deal, game.rotation), None):
            game.resume(saved)
        self.brake.in_flight += 1
        self.playing[match] = self.playing.get(match, 0) + 1
        self._advance(game, None)

    def stop(self, matches: set[Match]) -> list[Game]:
        """Take these matches' games out of play, and return them. Answers that are on their way are dropped."""
        if matches.isdisjoint(self.playing):
            return []
        games = [self._early.pop(key) for key in list(self._early) if key[0] in matches]
        for queue in [*self.queues.values(), self.substitute]:
            queue.has_stopped_games = True
            games += [seat.game for seat in queue.waiting if seat.game.match in matches and not seat.game.stopped]
        for game in games:
            game.stopped = True
        for match in matches:
            self.brake.in_flight -= self.playing.pop(match, 0)
        return games

    def apply_reply(self, queue: Queue, reply: Reply) -> None:
        """Play the actions of a reply to the first of the queue's turns."""
        seats, actions = list(reply.seats), list(reply.actions)
        del queue.waiting[: len(seats)]
        if queue is not self.substitute:
            self._charge_time(seats, reply.seconds)
            if reply.offence is not None:
                self._charge_fault(reply, reply.offence, queue)
        if reply.notes:
            for seat, action, note in zip(seats, actions, reply.notes, strict=False):
                if action and not seat.game.stopped:  # Else the move is not the bot's.
                    seat.add_note(note)
        for index in range(len(seats)):
            seat = seats[index]
            seat.turn = b""
            if not seat.game.stopped:
                seat.turns += 1
                self._advance(seat.game, actions[index] or self._substitute_action(seat))

    def play_for(self, queue: Queue, seats: list[Seat]) -> None:
        """Play some of the waiting turns in their bot's place."""
        taken = set(seats)
        queue.waiting = [seat for seat in queue.waiting if seat not in taken]
        for seat in seats:
            seat.turns += 1
            self._advance(seat.game, self._substitute_action(seat))

    def dismiss(self, player: Player, offence: Offence) -> None:
        """Have a player forfeit the matches that it has games of in flight. Its others are left to a new process."""
        queue = self.queues[player]
        queue.drop_stopped_games()
        for seat in queue.waiting:
            forfeit(player, seat.game.match, offence, seat.game.place)
        for match in self.playing:
            forfeit(player, match, offence, Place(match.next_games()[0]))
            self.assign(match)
        self._unstarted = [game for game in self._unstarted if queue not in self._deciders[game[0]]]
        self.hand_over(queue)

    def wake_all(self) -> None:
        for queue in self.queues.values():
            queue.ready.set()
        self.substitute.ready.set()

    def assign(self, match: Match) -> None:
        self._deciders[match] = [
            self.substitute if conduct.forfeited else self.queues[player]
            for player, conduct in zip(match.players, match.conduct, strict=True)
        ]

    def _may_start(self) -> bool:
        return len(self._unstarted) > 0 and not self.brake.applied

    def _next_game(self) -> Game:
        match, deal, rotation = self._unstarted.pop()
        self.playing[match] = self.playing.get(match, 0) + 1
        return Game(match, deal, rotation, self._logged)

    def _charge_time(self, seats: list[Seat], seconds: float) -> None:
        share = seconds / len(seats)
        for seat in seats:
            seat.conduct.decisions += 1
            seat.conduct.seconds += share

    def _charge_fault(self, reply: Reply, offence: Offence, queue: Queue) -> None:
        """Charge a fault to each match that a bad answer of the reply belongs to."""
        for seat in reply.crashed:
            if not seat.game.stopped:
                seat.game.match.charge(seat.position, offence, seat.game.place, fatal=True)
        struck: set[Match] = set()
        for seat, action in zip(reply.seats, reply.actions, strict=True):
            match = seat.game.match
            if not (action or match in struck or seat.game.stopped):
                struck.add(match)
                match.charge(seat.position, offence, seat.game.place, fatal=False)
                self.assign(match)
        self.hand_over(queue)

    def _substitute_action(self, seat: Seat) -> Action:
        if seat.conduct.forfeited:
            return heuristic(seat.view(), seat.game.legal, seat.rng())
        return seat.rng().choice(seat.game.legal)

    def hand_over(self, queue: Queue) -> None:
        """Move the turns of forfeited matches to the substitute."""
        waiting, queue.waiting = queue.waiting, []
        for seat in waiting:
            self._enqueue(seat, self._deciders[seat.game.match][seat.position])

    def _enqueue(self, seat: Seat, queue: Queue) -> None:
        queue.waiting.append(seat)
        if len(queue.waiting) == 1:
            queue.ready.set()

    def _advance(self, game: Game, action: Action | None) -> None:
        """Play on until a bot must decide. A game that ends makes room for the next."""
        while (seat := game.advance(action)) is None:
            self._finish(game)
            if not self._may_start():
                self.brake.in_flight -= 1
                if not self.brake.in_flight:
                    self.wake_all()
                return
            game, action = self._next_game(), None
        queue = self._deciders[game.match][seat.position]
        if not queue.in_process:
            # Now, while the game is in the processor's cache: fetching it again would cost more than the encoding.
            seat.turn = seat.encode_turn(self._encoder)
        self._enqueue(seat, queue)

    def _finish(self, game: Game) -> None:
        """Add a game to its match, which takes each deal's games in the order of its rotations."""
        match, deal = game.match, game.deal
        self.playing[match] -= 1
        if not self.playing[match]:
            del self.playing[match]
        if game.rotation != match.rotations[len(match.scores[deal])]:
            self._early[match, deal, game.rotation] = game
            return
        self._add(game)
        while self._early and (match, deal, len(match.scores[deal])) in self._early:
            self._add(self._early.pop((match, deal, len(match.scores[deal]))))

    def _add(self, game: Game) -> None:
        match = game.match
        match.add_game(game.deal, [seat.position for seat in game.seats], game.state, game.actions)
        if game.notes is not None:
            match.notes[game.deal, game.rotation] = game.notes
        for seat in game.seats:
            if queue := self.queues.get(match.players[seat.position]):
                queue.agent.tell(seat, seat.conduct.forfeited)
        game.seats.clear()  # They point back to the game, which would then wait for the cycle collector.
