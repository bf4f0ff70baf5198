"""The house bots' rows. Each contest has its own, so that it can rate and retire them by itself."""

from sqlalchemy.orm import Session

from arena.bots.house import HOUSE_BOTS
from arena.league.bots.lookup import named_bot
from arena.store.models import Bot, Kind, Status, Version

_DESCRIPTIONS = {
    "house:random": "Plays any legal action.",
    "house:heuristic": "Plays by a club player's rules of thumb.",
    "house:search": "Samples the hidden cards and plays each choice out.",
}


def add_house_bots(session: Session, contest_id: int) -> None:
    """Add those that the contest lacks."""
    for name in HOUSE_BOTS:
        if named_bot(session, contest_id, name) is None:
            version = Version(
                bot=Bot(contest_id=contest_id, name=name, folded_name=name, active_number=1),
                number=1,
                kind=Kind.HOUSE,
                digest=name,
                description=_DESCRIPTIONS[name],
                variants=[],
                status=Status.PASSED,
                seconds_a_decision=0.005 if name == "house:search" else 0.0,
            )
            session.add(version)
