"""What anyone may see of a bot, and what its owner may do with it."""

from collections.abc import Iterator
from typing import NamedTuple

from arena.games.errors import ArenaError
from arena.league.bots import reviews, submissions
from arena.league.bots.lookup import find_bot, find_version, shown_version
from arena.league.ladders.lookup import find_ladder
from arena.league.reports import bots as reports
from arena.league.reports.ladders import ranked_entries
from arena.league.reports.tournaments import list_matches
from arena.league.use_cases.gate import Call, reads, writes
from arena.league.use_cases.permissions import ANYONE, BOT_OWNER
from arena.protocol.v1 import league_pb2 as pb
from arena.store.files import read_file


class BotOnLadder(NamedTuple):
    """A version's record and matches on one ladder."""

    specs: list[str]
    """Every ladder on which it is rated."""
    spec: str
    profile: pb.BotProfile
    matches: pb.Matches


class Rank(NamedTuple):
    """A bot's place on a ladder."""

    ladder: str
    """Its name. Empty if the bot is rated on none."""
    rank: int = 0
    """0 if the bot is not ranked there."""
    total: int = 0


@reads(ANYONE)
def list_bots(call: Call, request: pb.ListBotsRequest) -> pb.Bots:
    return reports.list_bots(call.session, request)


@reads(ANYONE)
def get_bot(call: Call, request: pb.GetBotRequest) -> pb.BotProfile:
    return reports.get_bot(call.session, request)


@reads(ANYONE)
def get_bot_on_ladder(call: Call, request: pb.ListMatchesRequest) -> BotOnLadder:
    """Return how a version has done on the ladder named, or else on the first that rates it."""
    session, bot, version = call.session, request.bot, request.version
    specs = reports.rated_specs(session, shown_version(session, find_bot(session, bot), version))
    spec = find_ladder(session, request.variant).spec if request.variant else next(iter(specs), "")
    profile = reports.get_bot(session, pb.GetBotRequest(bot=bot, version=version, variant=spec))
    wanted = pb.ListMatchesRequest(bot=bot, version=version, variant=spec, offset=request.offset, limit=request.limit)
    return BotOnLadder(specs, spec, profile, list_matches(session, wanted))


@reads(ANYONE)
def get_rank(call: Call, request: pb.GetBotRequest) -> Rank:
    """Return a bot's rank on the ladder named, or else on the first that rates it."""
    session, bot = call.session, find_bot(call.session, request.bot)
    spec = request.variant or next(iter(reports.rated_specs(session, shown_version(session, bot, 0))), "")
    if not spec:
        return Rank("")
    ladder = find_ladder(session, spec)
    entries = ranked_entries(session, ladder)
    rank = next((entry.rank for entry in entries if entry.bot == bot.name), 0)
    return Rank(ladder.name or ladder.spec, rank, len(entries))


@writes(BOT_OWNER)
def activate_bot(call: Call, request: pb.VersionRequest) -> pb.Bot:
    bot = find_bot(call.session, request.bot)
    submissions.activate_number(call.session, call.caller, bot, request.version, call.arena.settings)
    return reports.bot_messages(call.session, [bot])[0]


@writes(BOT_OWNER)
def retire_bot(call: Call, request: pb.RetireBotRequest) -> pb.Bot:
    bot = find_bot(call.session, request.bot)
    submissions.retire(call.session, call.caller, bot)
    return reports.bot_messages(call.session, [bot])[0]


@reads(BOT_OWNER)
def get_bot_logs(call: Call, request: pb.VersionRequest) -> pb.BotLogs:
    version = find_version(call.session, find_bot(call.session, request.bot), request.version)
    return reports.bot_logs(call.session, version)


@reads(BOT_OWNER)
def download_bot(call: Call, request: pb.VersionRequest) -> Iterator[bytes]:
    version = find_version(call.session, find_bot(call.session, request.bot), request.version)
    if not version.bundle_file:
        raise ArenaError(f"{version.bot.name} v{version.number} is a {version.kind} bot, so it has no upload.")
    return read_file(call.arena.database, version.bundle_file)


@reads(BOT_OWNER)
def review_bot(call: Call, request: pb.ReviewBotRequest) -> pb.Review:
    return reviews.review(call.session, find_bot(call.session, request.bot), request.version, request.variant)
