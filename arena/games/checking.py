"""Checks a record against the rules."""

from typing import Any, Final, NamedTuple

from arena.games.actions import Action
from arena.games.errors import ArenaError, IllegalActionError
from arena.games.game import HandResult, State
from arena.games.layouts import ListedDeal
from arena.games.records import Record
from arena.games.replay import state_after

_SCORE_TOLERANCE: Final = 0.005
"""People type a third as 0.33."""
_STAND_INS: Final = 6


class Check(NamedTuple):
    """How a record stands after its last legal action."""

    error: str | None
    actions: list[Action]
    """The actions before the first illegal one, in canonical text."""
    hands: list[HandResult]
    scores: list[float] | None
    """None unless the game is over."""
    to_move: int | None
    legal: list[Action] | None
    """None where it depends on cards that the record does not list."""

    def standing(self) -> str:
        if self.scores is not None:
            return f"finished, with scores {', '.join(f'{round(score, 3):g}' for score in self.scores)}"
        if self.legal is None:
            return f"unfinished, and the cards of hand {len(self.hands) + 1} are not listed"
        return f"unfinished, with seat {self.to_move} to act: {', '.join(self.legal)}"

    def to_json(self) -> dict[str, Any]:
        return {
            "ok": self.error is None,
            "error": self.error,
            "finished": self.scores is not None,
            "scores": self.scores,
            "to_move": self.to_move,
            "legal": self.legal,
            "hands": [{"points": hand.points, **hand.details} for hand in self.hands],
        }


def check_record(record: Record | ArenaError) -> Check:
    """Replay an item of `read_records` as far as it is legal."""
    if isinstance(record, ArenaError):
        return Check(str(record), [], [], None, None, None)
    deal = record.deal()
    state = record.variant.start(deal, logged=False)
    played: list[Action] = []
    error = _play(record, state, played) or _wrong_scores(record, state)
    if error and record.rules_version not in (None, record.variant.rules_version):
        error += f" (played under rules version {record.rules_version}, not {record.variant.rules_version})"
    if state.finished:
        return Check(error, played, state.results, state.scores(), None, [])
    if deal.is_known(state.hand):
        return Check(error, played, state.results, None, state.to_move, state.legal())
    to_move, legal = _turn_in_unlisted_hand(record, deal, played)
    return Check(error, played, state.results, None, to_move, legal)


def _play(record: Record, state: State, played: list[Action]) -> str | None:
    for hand, listed in enumerate(record.hands):
        for number, text in enumerate(listed.actions, start=1):
            try:
                _require_hand(state, hand)
                action = record.variant.parse_action(text[:200])
                state.apply(action)
            except ArenaError as error:
                return f"hand {hand + 1}, action {number} ({text[:60]!r}): {error}"
            played.append(action)
    return None


def _require_hand(state: State, hand: int) -> None:
    if state.finished:
        raise IllegalActionError("the game is already over")
    if state.hand > hand:
        raise IllegalActionError("the hand is already over; the next hand needs an entry of its own")
    if state.hand < hand:
        raise IllegalActionError(f"hand {state.hand + 1} is not over: seat {state.to_move} is still to act")


def _wrong_scores(record: Record, state: State) -> str | None:
    if record.scores is None:
        return None
    replayed = state.scores()
    pairs = zip(record.scores, replayed, strict=True)
    if all(score - _SCORE_TOLERANCE <= stated <= score + _SCORE_TOLERANCE for stated, score in pairs):
        return None
    outcome = "its actions give" if state.finished else "it stops before the game's end, at"
    return f"the record states the scores {record.scores!s:.200}, but {outcome} {replayed}"


def _turn_in_unlisted_hand(
    record: Record, deal: ListedDeal, played: list[Action]
) -> tuple[int | None, list[Action] | None]:
    """Return the seat to move and its legal actions, each only if several shuffles of the hand agree on it."""
    states = [state_after(record.variant, ListedDeal(deal.decks, n, deal.chances), played) for n in range(_STAND_INS)]
    first = states[0]
    if any(state.to_move != first.to_move for state in states):
        return None, None
    return first.to_move, first.legal() if all(state.legal() == first.legal() for state in states) else None
