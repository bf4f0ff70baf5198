"""Receives a bot."""

import asyncio
import tempfile
from pathlib import Path

from arena.api.calls import STALL_SECONDS, Access, Arena, Context
from arena.api.methods import get_submission
from arena.games.errors import ArenaError
from arena.hosting.bundles import normalise
from arena.hosting.errors import HostError
from arena.hosting.limits import MAX_PACKED_BYTES, MB
from arena.hosting.manifest import suggested_name
from arena.league import quotas, submissions
from arena.league.accounts import Caller
from arena.league.errors import LimitError
from arena.protocol.v1 import league_pb2 as pb


async def submit_bot(arena: Arena, context: Context) -> pb.Submission:
    caller = await arena.caller(context, Access.USER)
    await asyncio.to_thread(_check_may_upload, arena, caller)
    with arena.stream_of(caller), tempfile.TemporaryDirectory(prefix="arena-upload-") as scratch:
        upload = Path(scratch, "upload")
        try:
            header = await _receive(context, upload)
        except ArenaError:
            await asyncio.to_thread(_count_refusal, arena, caller)
            raise
        return await asyncio.to_thread(_submit, arena, caller, header, upload)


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


def _check_may_upload(arena: Arena, caller: Caller) -> None:
    with arena.database.read() as session:
        quotas.check_may_upload(session, caller, arena.settings)


def _count_refusal(arena: Arena, caller: Caller) -> None:
    with arena.database.write() as session:
        quotas.count_fruitless_upload(session, caller)


def _submit(arena: Arena, caller: Caller, header: pb.SubmissionHeader, upload: Path) -> pb.Submission:
    try:
        bundle = normalise(upload, header.filename, upload.parent)
        name = header.name or bundle.manifest.name or suggested_name(header.filename)
        submission_id, notes = submissions.submit(
            arena.database, caller, bundle, name, header.variants, not header.skip_placement, arena.settings
        )
    except ArenaError as error:
        # Counted here, since hanging up cancels the call but not this thread.
        if not isinstance(error, HostError):
            _count_refusal(arena, caller)
        raise
    reply = get_submission(arena, caller, pb.GetSubmissionRequest(id=submission_id))
    reply.notes.extend(notes)
    return reply
