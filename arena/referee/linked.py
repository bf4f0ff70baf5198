"""The agent of a bot that speaks the protocol, over any link: its clock, its messages and their judging."""

import random
import secrets
import time
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from arena.games.game import Variant
from arena.protocol import MAX_MESSAGE_BYTES
from arena.protocol.conditions import Conditions
from arena.protocol.faults import FaultKind, cause_text
from arena.protocol.texts import with_rules_text, with_text
from arena.protocol.turns import TurnEncoder
from arena.protocol.v1 import referee_pb2 as pb
from arena.referee.agents import Agent, BotAwayError, BotFaultError, Reply, Wishes
from arena.referee.games import Seat, chosen_actions, fill_message
from arena.referee.matches import STRIKES_TO_FORFEIT, Offence
from arena.referee.pace import Pace

_FULL_MESSAGE_BYTES = MAX_MESSAGE_BYTES // 4
_NOTE_LENGTH = 500


class Clock:
    """An allowance for every turn, and a bank that pays for what goes beyond it."""

    def __init__(self, conditions: Conditions) -> None:
        self._conditions = conditions
        self.bank = conditions.bank_seconds

    def allowance(self, turns: int) -> float:
        return turns * self._conditions.turn_seconds

    def charge(self, turns: int, seconds: float) -> None:
        self.bank = min(max(self.bank + self.allowance(turns) - seconds, 0.0), self._conditions.bank_seconds)


class Exchange(NamedTuple):
    answers: pb.Answers | None
    """None when they were late."""
    seconds: float
    """What the bot is charged."""
    lateness: str = ""
    """How the time was spent, if it was too much."""
    round_trip_seconds: float = 0.0
    """At the server, if the bot is remote."""


class Link(ABC):
    """Carries serialised PlayResponses to one bot, and measures the time that it takes."""

    leaving = False
    """Whether the bot wants no new games."""

    def first_id(self) -> int:
        """Return where an agent's message ids start. Agents that share a stream must never repeat one."""
        return 1 + secrets.randbits(52)

    @abstractmethod
    async def open(self) -> Wishes:
        """Wait for the bot and return how it wants its turns, or raise BotFaultError."""

    @abstractmethod
    async def exchange(self, message_id: int, message: bytes, seconds: float) -> Exchange:
        """Send Turns and wait for their Answers, or raise BotFaultError."""

    @abstractmethod
    def send(self, message: bytes) -> None:
        """Send a message that needs no reply, without waiting."""

    @abstractmethod
    async def close(self) -> str:
        """Deliver what is left, if that is possible, and return what the bot printed."""


class LinkedAgent(Agent):
    def __init__(self, link: Link, conditions: Conditions) -> None:
        self._link = link
        self._clock = Clock(conditions)
        self._turn_seconds = conditions.turn_seconds
        self._wishes = Wishes()
        self._next_id = link.first_id()
        self._late_in_a_row = 0
        self._variant: Variant | None = None
        self._encoder: TurnEncoder
        self._results: list[bytes] = []
        self._results_size = 0

    @property
    def leaving(self) -> bool:
        return self._link.leaving

    async def open(self) -> None:
        self._wishes = await self._link.open()
        self.pace = Pace(self._turn_seconds, self._wishes.max_turns)

    async def ask(self, waiting: Sequence[Seat]) -> Reply:
        assert self.pace
        self._send_results()
        offered = waiting[: self.pace.turns]
        encoder = self._encoder_for(offered[0])
        if self._wishes.text:
            for seat in offered:
                seat.turn = with_text(seat.turn, seat.game.match.variant, seat.view())
        seats, turns = fill_message(offered, _FULL_MESSAGE_BYTES)
        message_id, self._next_id = self._next_id, self._next_id + 1
        clock = pb.Clock(allowance_seconds=self._clock.allowance(len(seats)), bank_seconds=self._clock.bank)
        limit = clock.allowance_seconds + clock.bank_seconds
        message = encoder.turns(message_id, clock, turns)
        if self._wishes.text:
            message = with_rules_text(message, seats[0].game.match.variant)

        started = time.monotonic()
        try:
            exchange = await self._link.exchange(message_id, message, limit)
        except BotAwayError as away:
            away.unanswered = seats if away.saw_turns else ()
            raise
        self.pace.record(len(seats), exchange.round_trip_seconds or time.monotonic() - started)
        self._clock.charge(len(seats), exchange.seconds if exchange.answers else limit)

        if exchange.answers is None:
            detail = f"it {exchange.lateness} on {len(seats)} turn(s), and had {limit:.2f} s"
            self._count_late(detail)
            reply = Reply(seats, [None] * len(seats), exchange.seconds, Offence(FaultKind.LATE, detail))
        else:
            self._late_in_a_row = 0
            reply = _judge(seats, exchange.answers, exchange.seconds)
            reply.notes = exchange.answers.turn_notes[: len(seats)]
        if reply.offence and not reply.crashed:
            strike = pb.Strike(id=message_id, cause=f"The bot {cause_text(*reply.offence)}")
            self._link.send(pb.PlayResponse(strike=strike).SerializeToString())
        return reply

    def _count_late(self, detail: str) -> None:
        self._late_in_a_row += 1
        if self._late_in_a_row == 1:
            self._first_lateness = detail
        if self._late_in_a_row >= STRIKES_TO_FORFEIT:
            raise BotFaultError(FaultKind.LATE, f"{self._first_lateness}; then it was late twice more in a row")

    def _encoder_for(self, seat: Seat) -> TurnEncoder:
        variant = seat.game.match.variant
        if variant is not self._variant:
            self._send_results()
            self._variant, self._encoder = variant, TurnEncoder(variant)
        return self._encoder

    def tell(self, seat: Seat, forfeited: bool) -> None:
        result = seat.encode_result(self._encoder_for(seat), forfeited)
        self._results.append(result)
        self._results_size += len(result)
        if self._results_size > _FULL_MESSAGE_BYTES:
            self._send_results()

    def _send_results(self) -> None:
        if self._results:
            random.shuffle(self._results)
            self._link.send(self._encoder.results(self._results))
            self._results, self._results_size = [], 0

    async def close(self) -> str:
        self._send_results()
        return await self._link.close()


def _judge(seats: list[Seat], answers: pb.Answers, seconds: float) -> Reply:
    """Turn a bot's choices into actions, and say what was wrong with the others."""
    note = answers.note[:_NOTE_LENGTH].replace("\0", "") if answers.note else ""
    if len(answers.choices) != len(seats):
        detail = f"gave {len(answers.choices)} choices for {len(seats)} turn(s)" + (f" ({note})" if note else "")
        return Reply(seats, [None] * len(seats), seconds, Offence(FaultKind.PROTOCOL, detail))

    actions = chosen_actions(seats, answers.choices[:])
    crashed_ids = set(answers.crashed_turns)
    if crashed := [seat for seat in seats if seat.turn_id in crashed_ids] if crashed_ids else []:
        actions = [None if seat.turn_id in crashed_ids else action for seat, action in zip(seats, actions, strict=True)]
        return Reply(seats, actions, seconds, Offence(FaultKind.CRASHED, note), crashed)
    if all(actions):
        return Reply(seats, actions, seconds)
    wrong = actions.index(None)
    detail = note or f"choice {answers.choices[wrong]} among {len(seats[wrong].game.legal)} legal actions"
    return Reply(seats, actions, seconds, Offence(FaultKind.ILLEGAL, detail))
