"""A variant and a state with a default for all but the rules. They need no cards."""

import re
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import inf
from random import Random
from typing import Any, Final, Self

from arena.games.actions import Action, action
from arena.games.cards import HIDDEN, Card
from arena.games.deals import Deal
from arena.games.errors import CannotSampleError, GameError, IllegalActionError, MalformedError, ScoreError, raised_by
from arena.games.families import entry_for
from arena.games.game import EVERYONE, NOBODY, Event, Figure, HandResult, Layout, Scene, SeatScene, State, Variant, View
from arena.games.portability import attributes_of
from arena.games.sources import source_version
from arena.kit.views import PlainView, in_words, shown_data

MOST_ACTIONS_A_HAND: Final = 20_000
REVEALED: Final = "revealed"
"""The kind of event by which the rules tell something about hidden cards, on purpose."""
_SEAT: Final = re.compile(r"\b[Ss]eat (\d+)\b")


class PlainVariant(Variant):
    """A subclass gives `start`. The default match length is measured, and the rules version follows from the code."""

    def __init__(
        self, spec: str, players: int, *, hands: int = 1, score_limit: float = inf, rules_version: int | None = None
    ) -> None:
        entry = entry_for(spec)
        self.package = entry.package if entry else ""
        from_source = source_version(entry.package) if entry and not entry.is_ours else 1
        super().__init__(spec, players, hands, rules_version or from_source, match_deals=0)
        self.score_limit, self.draws_chance = float(score_limit), True

    def fault(self, what: str | Exception, kind: type[GameError] = GameError) -> GameError:
        """Return the error for something that the game did, or raised. An exception's own text may name cards."""
        if isinstance(what, GameError):
            return type(what)(what.game, str(what))
        name = self.spec.partition(":")[0]
        cause = what if isinstance(what, str) else f"raised {raised_by(what, self.package)}"
        return kind(name, f"the game {name} {cause}")

    def parse_action(self, text: str) -> Action:
        if not text.strip():
            raise MalformedError("an action is empty")
        return action(text.strip())

    def deck(self) -> list[Card]:
        return []

    def lay_out(self, hand: int, shuffled: Sequence[Card]) -> Layout:
        return {"cards": list(shuffled)} if shuffled else {}

    def narrate(self, event: Event, names: Sequence[str]) -> str:
        if event.kind == "hand-started":
            return f"Hand {event.numbers[0] + 1:g} begins."
        if event.kind == "hand-ended":
            points = ", ".join(f"{name} {number:.4g}" for name, number in zip(names, event.numbers, strict=True))
            return f"The hand's points: {points}."
        if event.kind in ("move", "own-move"):
            told = (
                " makes a hidden move."
                if event.text == HIDDEN
                else f": {event.text}" + "." * (event.text[-1] not in ".!")
            )
            return names[event.seat] + (told if event.kind == "move" else f", unseen by the others{told}")
        return _SEAT.sub(lambda seat: names[int(seat[1])] if int(seat[1]) < len(names) else seat[0], event.text)

    def explain(self) -> list[tuple[str, str]]:
        return [("Rules", "The game's author has not written its rules out.")]

    def figures(self, counts: Mapping[str, float]) -> list[Figure]:
        return []

    def all_actions(self) -> Iterable[str]:
        """Return every action that may ever be legal, for learning. By default they are found by random play."""
        return ()

    def describe(self, view: PlainView, names: Sequence[str]) -> str:
        """Tell a view in words, from its data alone."""
        return "\n".join(f"{key}: {in_words(value)}" for key, value in shown_data(view).items())

    def sampler(self, view: PlainView) -> Callable[[Random], State]:
        """Return what makes full states that agree with a view, from its data alone."""
        raise CannotSampleError(f"{self.spec} cannot make a whole game from a view, so a bot cannot search it")


class PlainState(State):
    """A subclass gives the five abstract methods. This checks actions, logs events, and goes from hand to hand.

    `Variant.start` makes one, and calls `begin`.
    """

    def __init__(self, variant: PlainVariant, deal: Deal) -> None:
        super().__init__()
        self.variant, self.deal = variant, deal
        self.totals = (0.0,) * variant.players
        """By seat: the points of the finished hands."""
        self._legal: list[Action] | None = None
        self._ending: tuple[tuple[float, ...], bool] | None = None
        self._actions = self._draws = 0
        """How many there have been in this hand."""

    @abstractmethod
    def deal_hand(self) -> None:
        """Begin hand number `self.hand`, and set `to_move`."""

    @abstractmethod
    def choices(self) -> Iterable[str]:
        """Return the actions open to `to_move`, in an order that depends only on its view."""

    @abstractmethod
    def play(self, action: Action) -> None:
        """Make a legal move. Then set `to_move`, or call `end_hand`."""

    @abstractmethod
    def view(self, seat: int) -> View: ...

    @abstractmethod
    def unshare(self) -> None:
        """In a new shallow copy, replace whatever `play` would change in place with a copy of it."""

    def seen_as(self, action: Action, seat: int) -> str | None:
        """Return what the other seats see of the move that `seat` has just made, or None if they do not notice it."""
        return HIDDEN

    def begin(self, logged: bool) -> Self:
        self.log = [] if logged else None
        try:
            self._deal()
        except Exception as error:
            raise self.variant.fault(error) from error
        return self

    def draw(self) -> float:
        """Return the hand's next random number, from 0 up to 1. It follows from the deal's key."""
        self._draws += 1
        return self.deal.draw(self.hand, self._draws - 1)

    def tell(self, text: str, to: int | None = None, kind: str = "said") -> None:
        """Log a line for one seat, or for all. "Seat 2" in it is shown as that player's name."""
        if self.log is not None:
            self.log.append((EVERYONE if to is None else 1 << to, Event(kind, text=text)))

    def end_hand(self, points: Iterable[float], last: bool = False) -> None:
        """End the hand once `play` returns, with each seat's points. With `last`, the game ends early."""
        self._ending = tuple(map(float, points)), last

    def scores(self) -> list[float]:
        mean = sum(self.totals) / len(self.totals)
        return [total - mean for total in self.totals]

    def legal(self) -> list[Action]:
        return self._offered().copy()

    def _offered(self) -> list[Action]:
        if self._legal is None:
            try:
                self._legal = [] if self.to_move == NOBODY else [*map(action, dict.fromkeys(self.choices()))]
            except Exception as error:
                raise self.variant.fault(error) from error
        if not self._legal and self.to_move != NOBODY:
            raise self.variant.fault(f"has no legal action for seat {self.to_move}, and has not ended the hand")
        return self._legal

    def apply(self, action: str) -> None:
        if action not in (legal := self._offered()):
            open_to_it = f"seat {self.to_move} may choose {', '.join(legal):.300}" if legal else "the game is over"
            raise IllegalActionError(f"that is not legal now: {open_to_it}")
        self._play(legal[legal.index(action)])  # type: ignore[arg-type]

    def _play(self, action: Action) -> None:
        mover, log = self.to_move, self.log
        logged_before = len(log or ())
        self._legal = None
        self._actions += 1
        try:
            self.play(action)
            if log is not None:
                seen = self.seen_as(action, mover)
                audience, text = (1 << mover, action) if seen is None else (EVERYONE, seen)
                log.insert(logged_before, (audience, Event("move", mover, text=str(text))))
                if text != action:
                    log.insert(logged_before + 1, (1 << mover, Event("own-move", mover, text=str(action))))
            if self._ending:
                self._close_hand(*self._ending)
            elif self._actions > MOST_ACTIONS_A_HAND:
                raise self.variant.fault(f"has not ended a hand after {MOST_ACTIONS_A_HAND:,} actions")
            else:
                self._check_mover()
        except Exception as error:
            raise self.variant.fault(error) from error

    def _close_hand(self, points: tuple[float, ...], last: bool) -> None:
        if len(points) != self.variant.players or not all(-inf < number < inf for number in points):
            raise self.variant.fault("has ended a hand without one number for each seat")
        self._ending = None
        self.results.append(HandResult(points, {}))
        self.totals = tuple(total + number for total, number in zip(self.totals, points, strict=True))
        if self.log is not None:
            self.log.append((EVERYONE, Event("hand-ended", NOBODY, (), points)))
        if self.on_hand_end is not None:
            self.on_hand_end()
        if last or self.hand + 1 == self.variant.hands:
            self.to_move = NOBODY
            self._check_scores()
        else:
            self.hand += 1
            self._deal()

    def _deal(self) -> None:
        self._actions = self._draws = 0
        if self.log is not None:
            self.log.append((EVERYONE, Event("hand-started", NOBODY, (), (self.hand,))))
        self.deal_hand()
        if self._ending:
            raise self.variant.fault("has ended a hand before any action; offer one, even if it is forced")
        self._check_mover()

    def _check_mover(self) -> None:
        if not 0 <= self.to_move < self.variant.players:
            raise self.variant.fault(f"has given the move to seat {self.to_move}, which is not at the table")

    def _check_scores(self) -> None:
        """Ratings rest on these, so a game that breaks them must not be stored."""
        scores, limit = self.scores(), self.variant.score_limit
        if len(scores) != self.variant.players or not abs(sum(scores)) <= 1e-6 * max(1, *map(abs, scores)):
            raise self.variant.fault("has scores that do not sum to zero over its seats", ScoreError)
        if max(map(abs, scores)) > limit * (1 + 1e-9):
            raise self.variant.fault(f"has a score beyond its score_limit of {limit:g}", ScoreError)

    def playout(self, rng: Random) -> int:
        hand, played = self.hand, 0
        while self.hand == hand and (legal := self._offered()):
            self._play(legal[int(rng.random() * len(legal))])
            played += 1
        return played

    def finish_playout(self, points: Iterable[float]) -> None:
        """End the hand at once, from a `playout` of your own that has gone round `play` for speed."""
        self._legal = None
        self._close_hand(tuple(map(float, points)), last=False)

    def copy(self) -> "PlainState":
        twin = type(self).__new__(type(self))
        for name, value in attributes_of(self, State).items():
            setattr(twin, name, value)
        twin.results, twin.log, twin.on_hand_end = self.results.copy(), None, None
        twin.unshare()
        return twin

    def scene(self, seat: int | None) -> Scene:
        """By default there are no piles, and the facts are the viewer's data or, with all cards open, everyone's."""
        known: list[dict[str, Any]] = [
            shown_data(self.view(each)) for each in range(self.variant.players) if seat in (None, each)
        ]
        facts = []
        for key in dict.fromkeys(key for data in known for key in data):
            values = [in_words(data.get(key)) for data in known]
            label = key.replace("_", " ").capitalize()
            by_seat = [(f"{label} of seat {each}", value) for each, value in enumerate(values)]
            facts += by_seat if len(set(values)) > 1 else [(label, values[0])]
        return Scene(self.hand, tuple(SeatScene((), (), "", total) for total in self.totals), (), tuple(facts))

    def counts(self, seat: int) -> dict[str, float]:
        return {}
