"""Receives a bot, in the server, and hands it to the site process to be unpacked."""

import asyncio
import os
import tempfile
from contextlib import ExitStack
from pathlib import Path

from arena.api.calls import STALL_SECONDS, Context, caller_of
from arena.api.site_link import SiteLink, passed_on
from arena.games.errors import ArenaError
from arena.hosting.limits import MAX_PACKED_BYTES, MB
from arena.league.errors import LimitError
from arena.league.use_cases import Arena, OpenStreams, uploads
from arena.protocol.relay.v1.site_pb2 import StoreRequest
from arena.protocol.v1 import league_pb2 as pb


async def receive_bot(arena: Arena, streams: OpenStreams, site: SiteLink, context: Context) -> bytes:
    """Receive an upload, have it stored, and return the serialised Submission."""
    caller = await caller_of(arena, context)
    await asyncio.to_thread(uploads.check_may_upload, arena, caller, None)
    with ExitStack() as held:
        held.enter_context(streams.counting(caller))
        upload = Path(held.enter_context(tempfile.TemporaryDirectory(prefix="arena-upload-")), "upload")
        try:
            header = await _receive(context, upload)
        except ArenaError:
            await asyncio.to_thread(uploads.count_refused_upload, arena, caller, None)
            raise
        # To `read`, a call that was cut off looks like one that is complete. Sending on it fails.
        await context.send_initial_metadata(())
        await site.ready()
        request = StoreRequest(header=header.SerializeToString(), path=os.fsencode(upload))
        storing = asyncio.ensure_future(site.stub.Store(request, metadata=passed_on(context)))
        # Hanging up does not stop the unpacking, so the folder and the place among the streams are kept until it ends.
        kept = held.pop_all()
        storing.add_done_callback(lambda _: kept.close())
        storing.add_done_callback(asyncio.Future.exception)  # Or asyncio logs a refusal that nobody stayed to hear.
    return (await asyncio.shield(storing)).submission


async def _receive(context: Context, upload: Path) -> pb.SubmissionHeader:
    first = await _next_part(context)
    if first is None or not first.HasField("header"):
        raise ArenaError("An upload begins with a SubmissionHeader.")
    with upload.open("wb") as file:
        while part := await _next_part(context):
            if file.tell() + len(part.data) > MAX_PACKED_BYTES:
                raise LimitError(f"A bot may be at most {MAX_PACKED_BYTES // MB} MB packed.")
            file.write(part.data)
    return first.header


async def _next_part(context: Context) -> pb.SubmitBotRequest | None:
    try:
        part = await asyncio.wait_for(context.read(), STALL_SECONDS)
    except TimeoutError:
        raise ArenaError(f"The upload stalled for {STALL_SECONDS} s. Submit it again.") from None
    return part if isinstance(part, pb.SubmitBotRequest) else None
