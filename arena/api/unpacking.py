"""Turns an upload that the server has received into a submission, in the site process."""

from pathlib import Path

from arena.api.calls import Arena
from arena.api.methods import get_submission
from arena.api.uploads import count_refusal
from arena.games.errors import ArenaError
from arena.hosting.bundles.bundle import normalise
from arena.hosting.bundles.manifest import suggested_name
from arena.hosting.errors import HostError
from arena.league.accounts import Caller
from arena.league.bots import submissions
from arena.protocol.v1 import league_pb2 as pb


def store_bot(arena: Arena, caller: Caller, header: pb.SubmissionHeader, upload: Path) -> pb.Submission:
    try:
        bundle = normalise(upload, header.filename, upload.parent)
        name = header.name or bundle.manifest.name or suggested_name(header.filename)
        submission_id, notes = submissions.submit(
            arena.database, caller, bundle, name, header.variants, not header.skip_placement, arena.settings
        )
    except ArenaError as error:
        # Counted here, since hanging up cancels the call but not this thread.
        if not isinstance(error, HostError):
            count_refusal(arena, caller)
        raise
    reply = get_submission(arena, caller, pb.GetSubmissionRequest(id=submission_id))
    reply.notes.extend(notes)
    return reply
