"""Passes a worker's messages to a remote bot's stream, and the answers back."""

import hmac

import grpc

from arena.api.calls import Context, bearer_token
from arena.api.lobby import Lobby
from arena.protocol.relay.v1 import relay_pb2 as pb
from arena.protocol.relay.v1.relay_pb2_grpc import RelayServicer
from arena.referee.agents import BotFaultError
from arena.referee.remote import RemoteBot


class Relay(RelayServicer):
    def __init__(self, lobby: Lobby, secret: str) -> None:
        self._lobby, self._secret = lobby, secret.encode()

    async def _bot(self, version_id: int, context: Context) -> RemoteBot:
        if not hmac.compare_digest((bearer_token(context) or "").encode(), self._secret):
            await context.abort(grpc.StatusCode.PERMISSION_DENIED, "The relay is for the arena's own workers.")
        return self._lobby.bot(version_id)

    async def Find(self, request: pb.FindRequest, context: Context) -> pb.FindResponse:
        bot = await self._bot(request.version_id, context)
        try:
            return pb.FindResponse(max_turns=await bot.open())
        except BotFaultError as fault:
            return pb.FindResponse(forfeit=pb.Forfeit(**fault.offence._asdict()))

    async def Ask(self, request: pb.AskRequest, context: Context) -> pb.AskResponse:
        bot = await self._bot(request.version_id, context)
        try:
            answers, seconds, _ = await bot.exchange(request.id, request.message, request.seconds)
        except BotFaultError as fault:
            return pb.AskResponse(forfeit=pb.Forfeit(**fault.offence._asdict()))
        return pb.AskResponse(answers=answers.SerializeToString() if answers else None, seconds=seconds)

    async def Tell(self, request: pb.TellRequest, context: Context) -> pb.TellResponse:
        (await self._bot(request.version_id, context)).send(request.message)
        return pb.TellResponse()
