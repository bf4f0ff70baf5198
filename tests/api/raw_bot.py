"""A remote bot written from referee.proto alone."""

import queue
import threading
from contextlib import suppress

import grpc

from arena.protocol.v1 import referee_pb2 as pb
from arena.protocol.v1.referee_pb2_grpc import RefereeStub


class Stream:
    def __init__(self, arena, token, name, address=None, **hello):
        self.outbox, self.channel = queue.SimpleQueue(), grpc.insecure_channel(address or arena.local)
        self.outbox.put(pb.PlayRequest(hello=pb.Hello(**{"protocol_version": 1, "bot": name, **hello})))
        metadata = [("authorization", f"Bearer {token}")]
        self.call = RefereeStub(self.channel).Play(iter(self.outbox.get, None), metadata=metadata, timeout=120)
        self.welcome = next(self.call).welcome
        self.heard = []

    def next_turns(self):
        for message in self.call:
            self.heard.append(message)
            if message.HasField("ping"):
                self.outbox.put(pb.PlayRequest(answers=pb.Answers(id=message.ping.id)))
            if message.HasField("turns"):
                return message.turns
        return None

    def turns_heard(self):
        return [turn for message in self.heard for turn in message.turns.turns]

    def answer(self, turns):
        notes = [turn.legal[0].text for turn in turns.turns]
        self.outbox.put(pb.PlayRequest(answers=pb.Answers(id=turns.id, choices=[0] * len(notes), turn_notes=notes)))

    def play(self, messages):
        for _ in range(messages):
            self.answer(self.next_turns())

    def play_on(self):
        def play():
            with suppress(grpc.RpcError):
                while turns := self.next_turns():
                    self.answer(turns)

        threading.Thread(target=play, daemon=True).start()

    def hang_up(self):
        self.call.cancel()
        self.outbox.put(None)
        self.channel.close()


def duel(arena, name, variant="shithead", deals=3, **plan):
    return arena.admin.start_tournament(variant, bots=[name, "house:heuristic"], deals=deals, **plan).id


def part_of(arena, tournament_id, name):
    arena.admin.wait_for_tournament(tournament_id)
    (match,) = arena.admin.matches(tournament=tournament_id)
    return next(player for player in match.players if player.bot == name)
