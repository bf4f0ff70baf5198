"""The class in which an author writes the rules of a card game, and nothing else."""

from collections.abc import Iterable, Sequence
from math import inf
from random import Random
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeVar

from arena.games.actions import Action
from arena.games.cards import RANKS, SUITS, Card
from arena.games.families import Family
from arena.games.game import Option
from arena.kit.plain import REVEALED

if TYPE_CHECKING:
    from arena.kit.card_state import CardState

Value = TypeVar("Value", bool, int, str)


class Place(NamedTuple):
    """An attribute that not every seat may see."""

    by_seat: bool
    seen_by: str
    holds_cards: bool = True


def seat_pile(seen_by: Literal["owner", "all", "nobody"]) -> list[list[Card]]:
    """Declare a list of cards for each seat. They are empty when a hand is dealt."""
    return _declared(Place(True, seen_by), ("owner", "all", "nobody"))  # type: ignore[no-any-return]


def middle_pile(seen_by: Literal["all", "nobody"]) -> list[Card]:
    """Declare one list of cards, with its top card last. It is empty when a hand is dealt."""
    return _declared(Place(False, seen_by), ("all", "nobody"))  # type: ignore[no-any-return]


def seat_secret() -> list[Any]:
    """Declare a value for each seat, such as a sealed bid, that the others see as None. It is None at the deal."""
    return _declared(Place(True, "owner", holds_cards=False), ("owner",))  # type: ignore[no-any-return]


def _declared(place: Place, choices: Sequence[str]) -> Any:
    if place.seen_by not in choices:
        raise ValueError(f"seen_by is one of {', '.join(choices)}, not {place.seen_by!r}")
    return place


def option(default: Value, help: str, *, choices: Sequence[str] = (), least: int = 0, most: int = 100) -> Value:
    """Declare a setting that a spec may give. In a game, the attribute holds its value."""
    if isinstance(default, str) and (default not in choices or any(each != each.lower() for each in choices)):
        raise ValueError("an option that is text needs `choices`, in lower case, with its default among them")
    return Option("", default, help, tuple(choices), least, most)  # type: ignore[return-value]


class CardGame:
    """One game in progress. A subclass writes `deal`, `legal` and `play`, and tells its rules in its docstring.

    Every card lies in a declared pile. Every seat sees all the other attributes, but for those that start with `_`.
    """

    __slots__ = ("__dict__", "_state")
    _state: "CardState"

    players = 2
    deck: Sequence[Card] = tuple(rank + suit for suit in SUITS for rank in RANKS)
    """A card is any word. Those such as `QC` are drawn as playing cards."""
    hands_per_game = 1
    score_limit = inf
    """No score is further from zero."""
    rules_version: int | None = None
    """By default it changes whenever the package's code does."""

    hands = seat_pile(seen_by="owner")
    stock = middle_pile(seen_by="nobody")
    """At the deal it holds the whole deck, shuffled."""

    to_move: int
    """The seat to act. Each hand starts one seat further on, unless `deal` says otherwise."""
    hand_number: int
    """From 0."""
    totals: list[float]
    """By seat: the points of the finished hands."""

    def deal(self) -> None:
        """Begin a hand: move cards from the stock, and set any other attributes."""
        raise NotImplementedError

    def legal(self) -> Iterable[str]:
        """Return the actions open to `to_move`, such as "pass" or "play QC"."""
        raise NotImplementedError

    def play(self, action: Action) -> None:
        """Make a legal move. Then set `to_move`, or call `end_hand`."""
        raise NotImplementedError

    def scores(self) -> Sequence[float]:
        """Return the scores by seat, which sum to zero. By default they are the totals, less their mean."""
        mean = sum(self.totals) / len(self.totals)
        return [total - mean for total in self.totals]

    def seen_as(self, action: Action) -> str | None:
        """Return what the others see of the move just made. By default, hidden cards in it are covered."""
        return None

    def may_hold(self, seat: int | None, card: Card) -> bool:
        """Say, from the public attributes, whether a hidden card can be with a seat or, for None, in the middle."""
        return True

    def guess(self, rng: Random) -> None:
        """In a sampled game, fill in the other seats' secrets and the attributes that start with `_`."""

    def all_actions(self) -> Iterable[str]:
        """Return every action that may ever be legal, for learning. By default they are found by random play."""
        return ()

    def end_hand(self, points: Iterable[float], last: bool = False) -> None:
        """End the hand once `play` returns, with each seat's points. With `last`, the game ends early."""
        self._state.end_hand(points, last)

    def say(self, text: str, to: int | None = None) -> None:
        """Add a line to the commentary, for all or for one seat. It must give no hidden card away."""
        self._state.tell(text, to)

    def reveal(self, text: str, to: int | None = None) -> None:
        """Add a line by which the rules tell something about hidden cards, such as a declared meld."""
        self._state.tell(text, to, REVEALED)

    def random(self) -> float:
        """Return a number from 0 up to 1. It follows from the deal's key, as all chance must."""
        return self._state.draw()

    def shuffle(self, cards: list[Any]) -> None:
        cards.sort(key=lambda _: self.random())

    @classmethod
    def as_family(cls, name: str) -> Family:
        from arena.kit.card_variant import family_of_class  # It needs this module.

        return family_of_class(cls, name)
