"""The interface that every game offers: a variant is the rules, a state is one play of them."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import Any, Final, NamedTuple

from arena.games.actions import Action
from arena.games.cards import Card
from arena.games.deals import Deal
from arena.games.errors import CannotSampleError
from arena.games.portability import CompilableABC, attributes_of, mypyc_attr, public_data, restored_state

NOBODY: Final = -1
EVERYONE: Final = -1
"""As an audience: a bit mask with every seat's bit set."""
WINNING: Final = "winning"
"""The role of the seat whose card is the best of the trick on the table."""

OptionValue = bool | int | str
Options = Mapping[str, OptionValue]
Layout = dict[str, list[Card] | list[list[Card]]]
"""One hand's cards as dealt, under the keys that a record uses."""


class Event(NamedTuple):
    """Something that a seat saw happen. Each family's .proto file lists its kinds."""

    kind: str
    seat: int = NOBODY
    cards: tuple[str, ...] = ()
    """Cards, ranks or a suit."""
    numbers: tuple[float, ...] = ()
    text: str = ""
    """In a game with no kinds of its own: the move as this seat saw it, or a line of commentary."""


Log = list[tuple[int, Event]]
"""Events with their audiences, one bit a seat."""


class HandResult(NamedTuple):
    points: tuple[float, ...]
    """By seat: game points, penalties or the place score."""
    details: Mapping[str, tuple[int, ...]]
    """Further figures by seat, under their keys in `arena replay check`."""


class Figure(NamedTuple):
    """One of a game's own statistics about a bot, such as its pick rate."""

    label: str
    value: float
    is_share: bool
    samples: int


class Pile(NamedTuple):
    """Cards that lie together, bottom first. Those that the viewer may not see are `HIDDEN`."""

    name: str
    """At a seat: `hand`, `face-up`, `face-down`, `played` (to this trick), `buried`, `under` or `blind`.
    In the middle: `pile`, `stock`, `burnt` or `blind`."""
    cards: tuple[Card, ...]


class SeatScene(NamedTuple):
    piles: tuple[Pile, ...]
    roles: tuple[str, ...]
    """What the viewer knows this seat to be: `dealer`, `picker`, `partner`, `President`, `out 1st`..."""
    note: str
    """How the seat stands in this hand, such as `2 tricks, 34 points`."""
    total: float
    """Its points from the finished hands."""


class Scene(NamedTuple):
    """A table as an onlooker would draw it, in terms that suit every game."""

    hand: int
    seats: tuple[SeatScene, ...]
    middle: tuple[Pile, ...]
    facts: tuple[tuple[str, str], ...]
    """Labelled facts about the hand: trump, the called card, the stakes, what may be played next."""


class ScoreUnits(NamedTuple):
    total: str
    """What a seat's total counts, such as `Game points`."""
    score: str
    """How the game's score follows from the totals, in a sentence."""


@mypyc_attr(allow_interpreted_subclasses=True, serializable=True)
class _Stored:
    pass


@mypyc_attr(allow_interpreted_subclasses=True)
class Portable(_Stored):
    """A base whose subclasses work with `pickle` and `vars`, compiled or not.

    Do not make one an ABC: mypyc would then skip its `__init__` when plain Python creates it.
    """

    @property
    def __dict__(self) -> dict[str, Any]:  # type: ignore[override]
        return attributes_of(self, _Stored)


@mypyc_attr(allow_interpreted_subclasses=True)
class View(Portable):
    """All that one seat knows. It never changes, and holds no reference to the state."""

    def __init__(self, seat: int) -> None:
        self.seat = seat

    def __deepcopy__(self, memo: object) -> "View":
        return self

    def __eq__(self, other: object) -> bool:
        return isinstance(other, View) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[object, ...]:
        """Return the values that equal views share."""
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """Return every public attribute, in lists and dicts that JSON can hold. The variant is its spec."""
        return public_data(self)

    def describe(self, names: Sequence[str]) -> str:
        """Tell the position in plain words, calling the seats by these names, for a reader who remembers nothing."""
        return "\n".join([f"{name}: {value}" for name, value in self.to_dict().items()])

    def sample_state(self, rng: Random) -> "State":
        """Return a full state, with this seat to move, that agrees with all that the seat knows."""
        raise CannotSampleError("this game cannot make a whole state from a view, so a bot cannot search it")

    def sample_holding(self, hands: Mapping[int, Sequence[str]], rng: Random) -> "State":
        """Return such a state in which other seats hold these cards, or raise ArenaError to say why none exists."""
        raise CannotSampleError("this game has no way to set hidden hands; sample states until one suits you")


@mypyc_attr(allow_interpreted_subclasses=True)
class State(CompilableABC):
    """One game in progress. It deals each hand itself, and leaves forced moves to the caller."""

    def __init__(self) -> None:
        self.to_move = NOBODY
        """The seat to act; NOBODY once the game is over."""
        self.hand = 0
        """The number of the hand in play, from 0."""
        self.results: list[HandResult] = []
        self.log: Log | None = None
        """Copies and sampled states keep none."""
        self.on_hand_end: Callable[[], None] | None = None
        """Called once a hand is scored and logged, while its cards still lie there. Copies keep none."""

    def __deepcopy__(self, memo: object) -> "State":
        return self.copy()

    def __reduce__(self) -> tuple[object, tuple[object]]:
        return restored_state, (attributes_of(self, State),)

    @property
    def finished(self) -> bool:
        return self.to_move == NOBODY

    def events(self, seat: int, since: int = 0) -> list[Event]:
        """Return what the seat saw from position `since` of the log on."""
        if self.log is None:
            return []
        bit = 1 << seat
        return [event for audience, event in self.log[since:] if audience & bit]

    @abstractmethod
    def legal(self) -> list[Action]:
        """Return the actions open to `to_move`, in an order that depends only on its view."""

    @abstractmethod
    def apply(self, action: str) -> None:
        """Play an action in canonical text, or raise IllegalActionError and change nothing."""

    @abstractmethod
    def view(self, seat: int) -> View: ...

    @abstractmethod
    def scores(self) -> list[float]:
        """Return the game scores by seat, from the hands finished so far. Higher is better."""

    @abstractmethod
    def copy(self) -> "State": ...

    @abstractmethod
    def playout(self, rng: Random) -> int:
        """Play uniformly random actions to the end of this hand, and return how many were played."""

    @abstractmethod
    def scene(self, seat: int | None) -> Scene:
        """Return the table as the seat sees it or, for None, with all cards open."""

    @abstractmethod
    def counts(self, seat: int) -> dict[str, float]:
        """Return counters from the finished hands. Summed over games, they feed `Variant.figures`."""


@mypyc_attr(allow_interpreted_subclasses=True)
class Variant(CompilableABC):
    """A game with all its options resolved. Equal rules have equal specs."""

    def __init__(self, spec: str, players: int, hands: int, rules_version: int, match_deals: int) -> None:
        self.spec = spec
        self.family = spec.partition(":")[0]
        """The name that variants share if a bot for one can play the others."""
        self.players = players
        self.hands = hands
        self.rules_version = rules_version
        """Raised whenever a correction changes how a stored game would replay."""
        self.match_deals = match_deals
        """The deals of a match of the default length. Where a game gives 0, they are measured."""
        self.draws_chance = False
        """Whether it uses `Deal.draw`, so that its records must hold more than cards."""
        self.score_limit = 1.0
        """No game score is further from zero than this. The default suits place scores."""
        self.score_units = ScoreUnits("Points", "A higher score is better.")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Variant) and other.spec == self.spec

    def __hash__(self) -> int:
        return hash(self.spec)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.spec!r})"

    @property
    def rules_text(self) -> str:
        """The rules as configured, in plain words."""
        sections = [f"{heading}: {paragraph}" for heading, paragraph in self.explain()]
        return "\n\n".join([f"The rules of {self.spec}, a game for {self.players} players.", *sections])

    @abstractmethod
    def start(self, deal: Deal, logged: bool = True) -> State:
        """Deal the first hand. A game that is not `logged` keeps no events, and runs faster."""

    @abstractmethod
    def parse_action(self, text: str) -> Action:
        """Return the canonical form of an action as a person typed it, or raise MalformedError."""

    @abstractmethod
    def deck(self) -> list[Card]:
        """Return the cards in the fixed order that `Deal.shuffle` is given."""

    @abstractmethod
    def lay_out(self, hand: int, shuffled: Sequence[Card]) -> Layout:
        """Say where each card of a shuffled deck goes in hand number `hand`."""

    @abstractmethod
    def narrate(self, event: Event, names: Sequence[str]) -> str:
        """Tell an event in one line, calling the seats by these names; empty if not worth telling."""

    @abstractmethod
    def explain(self) -> list[tuple[str, str]]:
        """Return the rules as configured, as (heading, paragraph) pairs in a card player's words."""

    @abstractmethod
    def figures(self, counts: Mapping[str, float]) -> list[Figure]: ...


def place_scores(standing: Sequence[float]) -> list[float]:
    """Return (opponents behind − opponents ahead) / (players − 1) for each seat; higher stands ahead."""
    opponents = len(standing) - 1
    return [sum((other < own) - (other > own) for other in standing) / opponents for own in standing]


class Option(NamedTuple):
    """A setting that a spec may give, with its choices or its range."""

    name: str
    default: OptionValue
    """Its type is the option's type."""
    help: str
    choices: tuple[str, ...] = ()
    least: int = 0
    most: int = 0
    aliases: tuple[str, ...] = ()


class Preset(NamedTuple):
    """A named game of a family, with the options that it takes."""

    name: str
    summary: str
    options: tuple[Option, ...]
    build: Callable[[Options], Variant]
    """Takes only the options that were given, each already of the right type and in range.
    Raises VariantError for an impossible mix."""
    any_options: bool = False
    """Whether `build` judges the options itself. It is then given all names and values as text, as they were typed."""


def canonical_spec(name: str, values: Options, defaults: Options) -> str:
    """Name a variant by its preset and the options that differ from their defaults, sorted."""
    changed = [
        f"{option}={str(value).lower()}" for option, value in sorted(values.items()) if value != defaults[option]
    ]
    return f"{name}:{','.join(changed)}" if changed else name
