"""A review's marks on a game, as its record holds them and the viewer shows them."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from arena.comparison.seated import SeatedGame
from arena.games.actions import clean_note
from arena.games.errors import MalformedError
from arena.games.records import Record
from arena.protocol.v1 import league_pb2 as pb

_RECORD_KEY = "marks"


class Mark(NamedTuple):
    offset: int
    """The index of the action in the game."""
    better: str
    loss: float
    low: float
    high: float


def marks_in(decisions: Iterable[pb.CostlyDecision], match: int, deal: int, rotation: int) -> list[Mark]:
    own = (each for each in decisions if (each.match, each.deal, each.rotation) == (match, deal, rotation))
    return sorted(Mark(each.offset, each.better, each.loss, each.low, each.high) for each in own)


def attach_records(review: pb.Review, game_of: Callable[[pb.CostlyDecision], SeatedGame]) -> None:
    """Give each listed decision its game's record, with all the marks on that game."""
    for decision in review.decisions:
        marks = marks_in(review.decisions, decision.match, decision.deal, decision.rotation)
        decision.record = game_of(decision).record(**{_RECORD_KEY: [mark._asdict() for mark in marks]})


def recorded_marks(record: Record) -> list[Mark]:
    try:
        marks = [Mark(**mark) for mark in record.extra.get(_RECORD_KEY) or ()]
        if all(_is_possible(mark, len(record.actions())) for mark in marks):
            return [mark._replace(better=clean_note(mark.better)) for mark in marks]
    except TypeError:
        pass
    raise MalformedError(
        f'"{_RECORD_KEY}" must list objects with the offset of an action, better, loss, low and high, '
        "as `arena review` writes"
    )


def _is_possible(mark: Mark, actions: int) -> bool:
    has_figures = all(type(each) in (int, float) and abs(each) < 1e15 for each in (mark.loss, mark.low, mark.high))
    return has_figures and type(mark.offset) is int and 0 <= mark.offset < actions and isinstance(mark.better, str)
