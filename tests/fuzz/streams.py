"""What a bot may send, as protobuf or as lines, and the referee's and the bridge's way of reading it."""

import asyncio
import io
from contextlib import redirect_stderr

from arena.games.deals import MatchDeals, new_key
from arena.games.errors import ArenaError
from arena.games.variants import parse_spec
from arena.protocol import PROTOCOL_VERSION
from arena.protocol.conditions import Conditions
from arena.protocol.turns import TurnEncoder
from arena.protocol.v1 import referee_pb2 as pb
from arena.referee.agents import BotFaultError
from arena.referee.games import Game
from arena.referee.house import house_player
from arena.referee.linked import Exchange, Link, LinkedAgent
from arena.referee.matches import Match
from arena.referee.streams import BotStream
from arena_sdk.bridge import Bridge
from tests.fuzz.mutations import spoil_bytes, spoil_text

_BETWEEN = b"<next message>"


def _first_seat(spec):
    variant = parse_spec(spec)
    players = [house_player("house:random")] * variant.players
    return Game(Match(variant, players, MatchDeals(new_key("fuzz"), variant.players), 1), 0, 0, True).advance(None)


def make_messages(rng):
    numbers = (0, 0, 1, 2, 99, 2**32 - 1)
    answers = pb.Answers(
        id=rng.choice((1, 1, 1, 0, 2**64 - 1)),
        choices=rng.choices(numbers, k=rng.choice((1, 1, 1, 0, 5000))),
        crashed_turns=rng.choices((*numbers, _first_seat("shithead").turn_id), k=rng.choice((0, 0, 1, 5000))),
        note=spoil_bytes(rng, b"a note").decode(errors="replace"),
    )
    hello = pb.Hello(protocol_version=PROTOCOL_VERSION, max_turns=rng.choice(numbers))
    messages = [pb.PlayRequest(hello=hello).SerializeToString(), pb.PlayRequest(answers=answers).SerializeToString()]
    if rng.random() < 0.7:
        spoilt = rng.choice((0, 1, 1))
        messages[spoilt] = spoil_bytes(rng, messages[spoilt])
    return _BETWEEN.join(messages)


class _Scripted(Link):
    """A link over a real BotStream. It is also the stream's gRPC context, and gives it these messages."""

    def __init__(self, messages):
        self.messages = iter(messages)
        self.stream = BotStream(self)

    async def read(self):
        return next(self.messages, None)

    async def write(self, message):
        pass

    def first_id(self):
        return 1

    async def open(self):
        await self.stream.read_hello()
        return self.stream.wishes

    async def exchange(self, message_id, message, seconds):
        answers = self.stream.ask(message_id, message)
        await self.stream.run()
        if not answers.done():
            raise self.stream.ended.result()
        return Exchange(answers.result(), 0.0)

    def send(self, message):
        self.stream.send(message)

    async def close(self):
        return ""


def read_messages(file):
    async def one_turn():
        agent, seat = LinkedAgent(_Scripted(file.read_bytes().split(_BETWEEN)), Conditions()), _first_seat("shithead")
        seat.turn = seat.encode_turn(TurnEncoder(seat.game.match.variant))
        await agent.open()
        reply = await agent.ask([seat])
        if reply.offence:
            raise BotFaultError(*reply.offence)
        assert reply.actions[0] in seat.game.legal

    try:
        asyncio.run(one_turn())
    except BotFaultError as fault:
        raise ArenaError(str(fault)) from fault


def make_lines(rng):
    return spoil_text(rng, rng.choice((b"0\n", b'"pick"\n', b"PASS\r\n", b"face-up A K 10\n", b"blind 1 6\n")))


def read_lines(file):
    seat = _first_seat(("shithead", "sheepshead")[file.stat().st_size % 2])
    encoder = TurnEncoder(seat.game.match.variant)
    turns = encoder.turns(1, pb.Clock(allowance_seconds=60), [seat.encode_turn(encoder)])
    with redirect_stderr(io.StringIO()):
        bridge = Bridge(["sh", "-c", 'read -r turn; cat "$0" 2>/dev/null; exit 0', str(file)])
        try:
            answers = bridge.handle(pb.PlayResponse.FromString(turns))
        finally:
            bridge.close()
    (choice,) = answers.choices
    if choice >= len(seat.game.legal):
        raise ArenaError(answers.note)
