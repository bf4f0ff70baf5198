"""What an author writes against: a bot, its turns and its results."""

from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

from arena.games.actions import Action
from arena.games.errors import ArenaError, MalformedError
from arena.games.game import Event, State, Variant

_COROUTINE_FLAG = 0x80  # inspect.CO_COROUTINE; that module is slow to import.


class Turn(ABC):
    """One decision. It holds all that is needed to make it."""

    variant: Variant
    game: int
    """The same for all of this seat's turns in one game."""
    seat: int
    seed: int
    legal: list[Action]
    """Two or more actions. Each is a string such as "play QC", with a `kind` and `args`."""
    seconds: float
    """This turn's share of the time allowance."""
    bank_seconds: float
    """What is left in the bank, for all the turns that came with this one."""

    @property
    @abstractmethod
    def view(self) -> Any:
        """All that the seat knows. Its attributes are the game's own, and `to_dict()` has them all."""

    @property
    @abstractmethod
    def events(self) -> list[Event]:
        """What the seat saw since its last turn in this game."""

    @property
    @abstractmethod
    def memory(self) -> dict[Any, Any]:
        """A dict for what you want to remember in this game. Attributes of the bot are shared by many games at once."""

    @cached_property
    def text(self) -> str:
        """The events, the view and the legal actions in plain words. `variant.rules_text` has the rules."""
        from arena.games.turn_text import turn_text  # Few bots need it.

        return turn_text(self.variant, self.view, self.events, self.legal)

    @cached_property
    def rng(self) -> Random:
        """Random numbers that repeat when a seeded match is played again."""
        return Random(self.seed)

    def sample_state(self, rng: Random | None = None, *, hands: Mapping[int, Iterable[str]] | None = None) -> State:
        """Return a full state that agrees with all that the seat knows, to copy and play on.

        `hands` gives other seats some or all of their cards, and raises ArenaError if they cannot hold those.
        """
        if hands is None:
            state: State = self.view.sample_state(rng or self.rng)
            return state
        from arena.bots.guessing import state_holding

        return state_holding(self.view, hands, rng or self.rng)

    def likely_states(
        self,
        count: int,
        *,
        model: Callable[[Any, Sequence[Action], Random], str | Mapping[Any, float]] | None = None,
        weight: Callable[[State], float] | None = None,
        rng: Random | None = None,
    ) -> list[State]:
        """Return states like `sample_state`'s, each drawn as often as it explains the bids and the play so far.

        `model(view, legal, rng)` replaces the house's idea of the others: it returns the action that a seat would
        take, or a dict of chances. `weight(state)` makes a state so many times likelier again.
        """
        from arena.bots.guessing import likely_states

        return likely_states(self.view, count, rng or self.rng, model, weight)

    def attach_note(self, note: str | Mapping[Any, Any]) -> None:  # noqa: B027
        """Have replays show this at the move, to you alone: a text, or a dict such as your value for each action.

        A later note on the same turn replaces it. It is cut at 500 characters, and ignored where nothing is recorded.
        """

    def __repr__(self) -> str:
        return f"Turn({self.variant.spec}, seat {self.seat}, legal={self.legal})"


class PlainTurn(Turn):
    """A turn whose view, events and memory are set as attributes, where a hosted bot's are decoded on demand."""

    view: Any = None
    events: Any = None
    memory: Any = None


class Result(NamedTuple):
    """How one game ended."""

    variant: Variant
    game: int
    seat: int
    scores: tuple[float, ...]
    events: list[Event]
    """What the seat saw since its last turn."""
    memory: dict[Any, Any]
    forfeited: bool = False

    @property
    def score(self) -> float:
        return self.scores[self.seat]


class Bot:
    """The base class of a bot. Override `act`, or `act_many` to decide many turns at once. Any method may be async."""

    max_turns = 256
    """The most turns that `act_many` is given at once; up to 1024."""
    concurrency = 32
    """The most calls of an async `act` or `game_over` that are under way at once."""

    def act(self, turn: Turn) -> str | Awaitable[str]:
        """Return one of `turn.legal`."""
        raise NotImplementedError(f"{type(self).__name__} must define act(self, turn) or act_many(self, turns)")

    def act_many(self, turns: Sequence[Turn]) -> Sequence[str | Awaitable[str]] | Awaitable[Sequence[str]]:
        """Return an action for each turn. They are of one variant, and each is of another game."""
        return [self.act(turn) for turn in turns]

    def game_over(self, result: Result) -> Awaitable[None] | None:
        """Called once for every game that the bot sat in."""


def instance_of(bot: Bot | type[Bot]) -> Bot:
    """Return the bot, or make one of the class: on the event loop, if it has an async method."""
    if not isinstance(bot, type):
        return bot
    codes = (getattr(getattr(bot, name, None), "__code__", None) for name in ("act", "act_many", "game_over"))
    if not any(code and code.co_flags & _COROUTINE_FLAG for code in codes):
        return bot()
    from arena_sdk.awaiting import made_on_loop

    return made_on_loop(bot)


def outcomes(bot: Bot, returned: list[object]) -> list[object]:
    """Await whichever of the bot's return values need it. One that raises is replaced by its exception."""
    if not any(hasattr(kind, "__await__") for kind in set(map(type, returned))):
        return returned
    from arena_sdk import awaiting

    if not isinstance(bot.concurrency, int) or bot.concurrency < 1:
        raise ArenaError(f"{type(bot).__name__}.concurrency must be a whole number from 1, not {bot.concurrency!r}")
    return awaiting.outcomes(returned, bot.concurrency)


def _awaited(bot: Bot, returned: list[object]) -> list[Any]:
    values = outcomes(bot, returned)
    if values is not returned:
        for value in values:
            if isinstance(value, BaseException):
                raise value
    return values


def ask_many(bot: Bot, turns: Sequence[Turn]) -> list[object]:
    """Return the bot's answers, checking only that there is one for each turn."""
    (returned,) = _awaited(bot, [bot.act_many(tuple(turns))])
    answers = _awaited(bot, list(returned))
    if len(answers) != len(turns):
        raise ValueError(f"act_many returned {len(answers)} actions for {len(turns)} turns")
    return answers


def tell_results(bot: Bot, results: Iterable[Result]) -> None:
    _awaited(bot, [bot.game_over(result) for result in results])


def choice_index(variant: Variant | None, offered: tuple[str, ...], answer: object) -> int | None:
    """Return where the answer stands among the actions, however it is spelt; None if it is not there.

    `offered` is a copy of `turn.legal` from before the bot saw it: the bot may have sorted or emptied its own.
    """
    if not isinstance(answer, str):
        return None
    try:
        return offered.index(answer)
    except ValueError:
        pass
    try:
        return offered.index(variant.parse_action(answer) if variant else answer)
    except (ValueError, MalformedError):
        words = answer.casefold().split()
        alike = [index for index, action in enumerate(offered) if action.casefold().split() == words]
        return alike[0] if len(alike) == 1 else None


def illegal_answer(offered: Sequence[str], answer: object) -> str:
    return f"it returned {answer!r:.100}, but the legal actions were {', '.join(offered)}"
