"""Keeps ladders in step with the games that the server has installed, which may come, change and go."""

import hashlib
import logging
from math import isfinite

from sqlalchemy import select
from sqlalchemy.orm import Session

from arena.conformance.secrecy import piles_of
from arena.conformance.trials import deal_of, played_game
from arena.games.errors import GameError, GameMissingError
from arena.games.families import game_fault, may_go_missing, require_unchanged
from arena.games.game import Variant
from arena.games.variants import installed_variant
from arena.kit.outlines import Facts
from arena.ratings.stakes import typical_score
from arena.store.models import Bot, Kind, Ladder, Status, Tournament, Version, known_families

log = logging.getLogger(__name__)

_ACTIONS_IN_DIGEST = 2000


def review_games(session: Session) -> None:
    """Note, as the server starts, which ladders' games are missing or have changed. Their matches then wait."""
    for ladder in session.scalars(select(Ladder)).all():
        if ladder.game:
            try:
                adopt_game(session, ladder)
            except GameError as error:
                ladder.trouble = str(error)
                if ladder.open:
                    log.warning("a ladder's game cannot be played", extra={"ladder": ladder.spec, "cause": str(error)})


def adopt_game(session: Session, ladder: Ladder) -> None:
    """Have a ladder go by its game as it is installed here, or raise GameError if it cannot."""
    variant = installed_variant(ladder.spec)
    if not may_go_missing(ladder.spec):
        return
    known, found = ladder.game, _facts_of(variant)
    if known:
        _require_compatible(ladder.spec, known, found)
        # The stored skills are on the known scale.
        found = found._replace(typical_score=known.typical_score, earlier=known.earlier)
        if known.rules_version != found.rules_version:
            found = found._replace(earlier=(*known.earlier, (known.rules_version, known.digest)))
            change = f"from rules version {known.rules_version} to {found.rules_version}"
            log.warning("a ladder's game has changed", extra={"ladder": ladder.spec, "change": change})
            running = select(Tournament).where(Tournament.ladder_id == ladder.id, Tournament.status == Status.RUNNING)
            for tournament in session.scalars(running):
                tournament.add_notes(f"Its game changed {change} while it was being played.")
    ladder.game, ladder.trouble = found, ""


def _facts_of(variant: Variant) -> Facts:
    limit = variant.score_limit if isfinite(variant.score_limit) else None
    try:
        measured = typical_score(variant), _digest_of_play(variant)
    except Exception as error:
        name = variant.spec.partition(":")[0]
        raise game_fault(error) or GameError(name, f"the game {name} fails in random play: {error}") from error
    return Facts(
        variant.family, variant.players, variant.hands, variant.rules_version, variant.match_deals, limit, *measured
    )


def _digest_of_play(variant: Variant) -> str:
    """Sum up the cards, actions and scores of some seeded games. The wording of a game is no part of it."""
    digest, seed, played = hashlib.sha256(), 0, 0
    while played < _ACTIONS_IN_DIGEST:
        state, actions = played_game(variant, seed)
        dealt = sorted(pile.cards for _, pile in piles_of(variant.start(deal_of(seed)).scene(None)))
        digest.update(repr((dealt, actions, [round(score, 6) for score in state.scores()])).encode())
        seed, played = seed + 1, played + max(len(actions), 20)
    return digest.hexdigest()[:16]


def _require_compatible(spec: str, known: Facts, found: Facts) -> None:
    if (known.players, known.score_limit, known.family) != (found.players, found.score_limit, found.family):
        raise GameMissingError(
            spec,
            f"the game {spec} has other players or another score limit than its ladder was opened for; install the "
            "earlier game again, or give the new one another name",
        )
    if known.rules_version == found.rules_version and known.digest != found.digest:
        raise GameMissingError(
            spec, f"the game {spec} plays differently, but still has rules version {known.rules_version}; raise that"
        )


def trouble_of(ladder: Ladder) -> str:
    """Say why a ladder's game cannot be played, if it cannot."""
    try:
        if ladder.game:
            require_unchanged(ladder.variant.spec)
    except GameError as error:
        return str(error)
    return ""


def families_in_play(session: Session, contest_id: int) -> list[str]:
    """Return what a version that lists no variants is meant for today."""
    playable = select(Ladder).where(Ladder.contest_id == contest_id, Ladder.open, Ladder.trouble == "")
    return sorted({*known_families(), *(ladder.outline.family for ladder in session.scalars(playable))})


def versions_from_before(session: Session, ladder: Ladder) -> int:
    """Count the active versions that list no variants, and do not play this one since it came after them."""
    active = Bot.contest_id == ladder.contest_id, Bot.active_number == Version.number, Version.kind != Kind.HOUSE
    found = session.execute(select(Version.variants, Version.families).join(Bot).where(*active))
    return sum(not variants and ladder.outline.family not in families for variants, families in found)
