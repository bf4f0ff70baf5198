"""Serves league.proto. A call that has no entry in METHODS, and so no access rule, stops the server starting."""

import asyncio
from collections.abc import Iterator
from typing import Any

import grpc
from google.protobuf.descriptor import MethodDescriptor

from arena.api.calls import STALL_SECONDS, Access, Arena, Context, bearer_token, refusals
from arena.api.methods import METHODS, Method
from arena.api.uploads import submit_bot
from arena.games.errors import ArenaError
from arena.league.errors import UnauthenticatedError
from arena.protocol.v1 import league_pb2 as pb

LEAGUE = pb.DESCRIPTOR.services_by_name["League"]
_CHUNK_BYTES = 1024 * 1024


def league_handler(arena: Arena) -> grpc.GenericRpcHandler:
    handlers = {method.name: _handler(arena, method) for method in LEAGUE.methods}
    return grpc.method_handlers_generic_handler(LEAGUE.full_name, handlers)


def _handler(arena: Arena, described: MethodDescriptor) -> "grpc.RpcMethodHandler[Any, Any]":
    codecs = (
        getattr(pb, described.input_type.name).FromString,
        getattr(pb, described.output_type.name).SerializeToString,
    )

    async def upload(_requests: object, context: Context) -> pb.Submission:
        async with refusals(context):
            return await submit_bot(arena, context)

    if described.client_streaming:
        return grpc.stream_unary_rpc_method_handler(upload, *codecs)
    method = METHODS[described.name]

    async def call(request: object, context: Context) -> object:
        async with refusals(context):
            return await asyncio.to_thread(method.handle, arena, await arena.caller(context, method.access), request)

    async def download(request: object, context: Context) -> None:
        async with refusals(context):
            await _download(arena, method, request, context)

    if described.server_streaming:
        return grpc.unary_stream_rpc_method_handler(download, *codecs)
    return grpc.unary_unary_rpc_method_handler(call, *codecs)


async def _download(arena: Arena, method: Method, request: object, context: Context) -> None:
    # Strangers share one allowance of streams, so whoever has a token gets their own.
    access = Access.USER if method.access is Access.ANYONE and bearer_token(context) else method.access
    try:
        caller = await arena.caller(context, access)
    except UnauthenticatedError:
        caller = await arena.caller(context, method.access)
    with arena.stream_of(caller):
        pieces: Iterator[bytes] = await asyncio.to_thread(method.handle, arena, caller, request)
        while (piece := await asyncio.to_thread(next, pieces, None)) is not None:
            for start in range(0, len(piece), _CHUNK_BYTES):
                try:
                    await asyncio.wait_for(
                        context.write(pb.Chunk(data=piece[start : start + _CHUNK_BYTES])), STALL_SECONDS
                    )
                except TimeoutError:
                    raise ArenaError(f"The download stalled for {STALL_SECONDS} s. Start it again.") from None
