"""What may be worth an organiser's look: pairs whose results together are odd, and entries with the same files."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import groupby

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.games.errors import ArenaError
from arena.hosting.bundles.manifest import MANIFEST
from arena.league.callers import Caller
from arena.league.ladders.catalogue import find_ladder
from arena.league.ladders.ranking import field_of
from arena.league.tournaments.deadlines import entrants_owners
from arena.league.tournaments.lifecycle import find_tournament
from arena.protocol.v1 import league_pb2 as pb
from arena.ratings.anomalies import find_anomalies
from arena.store.models import Chunk, Kind, LadderPair, TournamentPair, Version


def get_anomalies(session: Session, reader: Caller, request: pb.GetAnomaliesRequest) -> pb.Anomalies:
    if bool(request.tournament) == bool(request.variant):
        raise ArenaError("Name either a tournament or a ladder.")
    if request.tournament:
        tournament = find_tournament(session, reader, request.tournament)
        ladder, owners = tournament.ladder, entrants_owners(session, tournament)
        tallies = TournamentPair.tallies(session, tournament.id)
    else:
        ladder = find_ladder(session, reader.contest_id, request.variant)
        owners = {member.version_id: member.owner for member in field_of(session, ladder)}
        tallies = LadderPair.tallies(session, ladder.id)

    def named(version: Version) -> pb.NamedVersion:
        owner = owners.get(version.id, version.bot.owner)
        return pb.NamedVersion(bot=version.bot.name, version=version.number, owner=reader.name_of(owner))

    variant, reply = ladder.outline, pb.Anomalies()
    for found in find_anomalies(tallies, variant.players, variant.score_limit):
        loser, gainer = (named(session.get_one(Version, id_)) for id_ in (found.loser, found.gainer))
        reply.pairs.add(**found._asdict() | {"loser": loser, "gainer": gainer})
    for group in _with_same_files(session, owners):
        reply.same_files.add(versions=map(named, group))
    return reply


def _with_same_files(session: Session, version_ids: Collection[int]) -> list[list[Version]]:
    """Group the versions whose files have the same contents. Those whose code is deleted match only exact copies."""
    hosted = select(Version).where(Version.id.in_(version_ids), Version.kind == Kind.HOSTED).order_by(Version.id)
    versions = session.scalars(hosted).all()
    contents, groups = _contents(session, versions), defaultdict(list)
    for version in versions:
        groups[contents.get(version.digest) or version.digest].append(version)
    return [group for group in groups.values() if len(group) > 1]


def _contents(session: Session, versions: Sequence[Version]) -> dict[str, frozenset[tuple[int, int]]]:
    """Return the checksums and sizes of each bundle's files, by digest. A copier changes names, and bot.toml."""
    digests = {version.bundle_file: version.digest for version in versions if version.bundle_file}
    chunks = select(Chunk.digest, Chunk.data).where(Chunk.digest.in_(digests)).order_by(Chunk.digest, Chunk.number)
    contents = {}
    for file, rows in groupby(session.execute(chunks.execution_options(yield_per=20)), key=lambda row: row.digest):
        with zipfile.ZipFile(io.BytesIO(b"".join(row.data for row in rows))) as archive:
            files = (each for each in archive.infolist() if each.filename != MANIFEST and each.file_size)
            contents[digests[file]] = frozenset((each.CRC, each.file_size) for each in files)
    return contents
