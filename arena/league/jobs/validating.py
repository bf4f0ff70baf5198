"""Builds and validates a leased submission."""

import logging
import tempfile
from pathlib import Path

from arena.hosting.builds.building import BuildError, build
from arena.hosting.bundles.bundle import open_bundle
from arena.hosting.errors import HostError
from arena.hosting.limits import Limits
from arena.hosting.sandbox.detection import Sandbox
from arena.league.jobs.players import PlayerFactory
from arena.league.jobs.validations import Validation, finish_validation
from arena.protocol.conditions import Conditions
from arena.protocol.v1 import league_pb2 as pb
from arena.referee.matches import Player
from arena.referee.validation import validate
from arena.settings import Settings
from arena.store import models
from arena.store.database import Database
from arena.store.files import fetch_file, keep_file, store_file

log = logging.getLogger(__name__)


async def run_validation(database: Database, validation: Validation, sandbox: Sandbox, settings: Settings) -> None:
    players: list[Player] = []

    def new_player(conditions: Conditions) -> Player:
        players.append(factory.player(validation.version, conditions))
        return players[-1]

    # A compiler may need more than a ladder allows a bot at play.
    limits = Limits(memory_mb=max([Limits.memory_mb, *(each.memory_mb for each in validation.ladders.values())]))
    try:
        build_log, build_notes = _build_once(database, validation.version, sandbox, limits, settings.programs)
    except BuildError as error:
        report = pb.Submission(error=str(error), log=error.log)
    else:
        async with PlayerFactory(database, sandbox, settings) as factory:
            report = await validate(new_player, validation.ladders)
        report.log = f"{build_log}\n{report.log}".strip()
        report.notes.extend(build_notes)
    with database.write() as session:
        finish_validation(session, validation, report, [player.footprint for player in players], settings)
    log.info("validated a version", extra={"bot": validation.version.bot.name, "passed": not report.error})


def _build_once(
    database: Database, version: models.Version, sandbox: Sandbox, limits: Limits, cache: Path
) -> tuple[str, tuple[str, ...]]:
    """Give the version its build, and return what the build printed and its notes."""
    if version.build_file or not version.bundle_file:
        return "", ()
    with tempfile.TemporaryDirectory(prefix="arena-build-") as scratch:
        source = Path(scratch, "bundle.zip")
        fetch_file(database, version.bundle_file, source)
        built = build(open_bundle(source), Path(scratch), sandbox, limits, cache)
        file = version.bundle_file if built.path == source else store_file(database, built.path)
        with database.write() as session:
            stored = session.get_one(models.Version, version.id)
            if not stored.bundle_file:
                raise HostError("the bot was deleted while it was being built")
            if not stored.build_file:
                stored.build_file, stored.build_digest = file, built.digest
                keep_file(session, file, built.path)
            version.build_file, version.build_digest = stored.build_file, stored.build_digest
    return built.log, built.notes
