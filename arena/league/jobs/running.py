"""The long jobs of a worker: playing a batch, and building and validating a submission."""

import logging
import tempfile
from functools import partial
from pathlib import Path

from arena.hosting.builds.building import BuildError, build
from arena.hosting.bundles.bundle import open_bundle
from arena.hosting.limits import Limits
from arena.hosting.sandbox.detection import Sandbox
from arena.league.jobs.batches import Batch, PackedMatch, finish_batch
from arena.league.jobs.players import PlayerFactory
from arena.league.jobs.validations import Validation, finish_validation
from arena.protocol.v1 import league_pb2 as pb
from arena.referee.dispatcher import play_matches
from arena.referee.matches import Match
from arena.referee.validation import validate
from arena.settings import Settings
from arena.store import models
from arena.store.database import Database
from arena.store.files import fetch_file, store_file

log = logging.getLogger(__name__)


async def play_batch(database: Database, batch: Batch, sandbox: Sandbox, settings: Settings) -> None:
    async with PlayerFactory(database, sandbox, settings) as factory:
        players = {id_: factory.player(version, batch.conditions) for id_, version in batch.versions.items()}
        matches = {
            match_id: Match(batch.variant, [players[id_] for id_ in seated], deals, batch.deal_count)
            for match_id, (seated, deals) in batch.tables.items()
        }

        def show_progress(stored: models.Match) -> None:
            stored.progress = matches[stored.id].games_played / matches[stored.id].games

        batch.lease.on_renewal = show_progress
        await play_matches(list(matches.values()))
    played = {match_id: PackedMatch.of(match, batch.tables[match_id][0]) for match_id, match in matches.items()}
    logs = {id_: "\n".join(player.logs) for id_, player in players.items()}
    with database.write() as session:
        stored = finish_batch(session, batch, played, logs)
    decisions = sum(conduct.decisions for match in matches.values() for conduct in match.conduct)
    log.info("played a batch", extra={"tournament": batch.tournament_id, "matches": stored, "decisions": decisions})


async def run_validation(database: Database, validation: Validation, sandbox: Sandbox, settings: Settings) -> None:
    # A compiler may need more than a ladder allows a bot at play.
    limits = Limits(memory_mb=max([Limits.memory_mb, *(each.memory_mb for each in validation.ladders.values())]))
    try:
        build_log = _build_once(database, validation.version, sandbox, limits)
    except BuildError as error:
        report = pb.Submission(error=str(error), log=error.log)
    else:
        async with PlayerFactory(database, sandbox, settings) as factory:
            report = await validate(partial(factory.player, validation.version), validation.ladders)
        report.log = f"{build_log}\n{report.log}".strip()
    with database.write() as session:
        finish_validation(session, validation, report, settings)
    log.info("validated a version", extra={"bot": validation.version.bot.name, "passed": not report.error})


def _build_once(database: Database, version: models.Version, sandbox: Sandbox, limits: Limits) -> str:
    """Give the version its build, and return what the build printed."""
    if version.build_file or not version.bundle_file:
        return ""
    with tempfile.TemporaryDirectory(prefix="arena-build-") as scratch:
        source = Path(scratch, "bundle.zip")
        fetch_file(database, version.bundle_file, source)
        built = build(open_bundle(source), Path(scratch), sandbox, limits)
        file = version.bundle_file if built.path == source else store_file(database, built.path)
    with database.write() as session:
        stored = session.get_one(models.Version, version.id)
        if not stored.build_file:
            stored.build_file, stored.build_digest = file, built.digest
        version.build_file, version.build_digest = stored.build_file, stored.build_digest
    return built.log
