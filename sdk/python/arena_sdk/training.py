"""Plays games in this process, with no server, clock or sandbox: for training, tests and debuggers."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from random import Random
from typing import Any, TypeVar

from arena.bots.house import house_bot
from arena.games.actions import Action
from arena.games.deals import Deal, RandomDeal
from arena.games.errors import ArenaError, IllegalActionError
from arena.games.game import Event, State, Variant
from arena.games.records import parse_record
from arena.games.variant_files import load_variant
from arena.protocol import DEFAULT_MAX_TURNS, MOST_TURNS
from arena.protocol.conditions import Conditions
from arena_sdk.bot import (
    Bot,
    PlainTurn,
    Result,
    Turn,
    ask_many,
    choice_index,
    illegal_answer,
    instance_of,
    tell_results,
)

Entry = TypeVar("Entry")


class LocalSeat:
    """What one seat of a game in this process has been told, and remembers."""

    def __init__(self, variant: Variant, state: State, game: int, seat: int) -> None:
        self.variant, self.state, self.game, self.seat = variant, state, game, seat
        self.memory: dict[Any, Any] = {}
        self._events_seen = 0

    def news(self) -> list[Event]:
        """Return the events that the seat has seen since the last call."""
        events = self.state.events(self.seat, self._events_seen)
        self._events_seen = len(self.state.log or ())
        return events

    def result(self) -> Result:
        return Result(self.variant, self.game, self.seat, tuple(self.state.scores()), self.news(), self.memory)


class LocalTurn(PlainTurn):
    def __init__(self, seat: LocalSeat, legal: list[Action], seed: int) -> None:
        self.variant, self.game, self.seat = seat.variant, seat.game, seat.seat
        self.legal, self.seed = legal, seed
        self.seconds, self.bank_seconds = Conditions.turn_seconds, Conditions.bank_seconds  # Not enforced here.
        self.view, self.events, self.memory = seat.state.view(seat.seat), seat.news(), seat.memory


class _HouseBot(Bot):
    def __init__(self, name: str) -> None:
        self._policy = house_bot(name)

    def act(self, turn: Turn) -> str:
        return self._policy(turn.view, turn.legal, turn.rng)


def is_house(source: str | Path) -> bool:
    return str(source).lower().startswith("house:")


def as_bot(bot: Bot | type[Bot] | str) -> Bot:
    return _HouseBot(bot) if isinstance(bot, str) else instance_of(bot)


def decide(bot: Bot, turns: Sequence[Turn]) -> list[Action]:
    """Put turns to a bot, as many at once as it takes, and let its exceptions through."""
    if len(turns) > (most := min(bot.max_turns or DEFAULT_MAX_TURNS, MOST_TURNS)):
        return [action for start in range(0, len(turns), most) for action in decide(bot, turns[start : start + most])]
    offered = [tuple(turn.legal) for turn in turns]
    actions = []
    for turn, legal, answer in zip(turns, offered, ask_many(bot, turns), strict=True):
        choice = choice_index(turn.variant, legal, answer)
        if choice is None:
            raise IllegalActionError(f"{type(bot).__name__} is at fault: {illegal_answer(legal, answer)}")
        actions.append(legal[choice])
    return actions


def new_game(
    spec: str, *, seed: int | str | None = None, cards: Mapping[str, Any] | Sequence[Mapping[str, Any]] = ()
) -> State:
    """Deal a game to step through. `cards` lays out its first hand, or first hands, as a record does."""
    variant, deal = load_variant(spec).variant, RandomDeal(Random(seed))
    if not (hands := [cards] if isinstance(cards, Mapping) else list(cards)):
        return variant.start(deal)
    listed = parse_record({"variant": variant.spec, "hands": [{**hand, "actions": []} for hand in hands]}).deal()
    return variant.start(_PartlyChosenDeal(listed, deal))


class _PartlyChosenDeal(Deal):
    def __init__(self, chosen: Deal, others: Deal) -> None:
        self._chosen, self._others = chosen, others

    def shuffle(self, hand: int, deck: Sequence[str]) -> list[str]:
        return (self._chosen if self._chosen.is_known(hand) else self._others).shuffle(hand, deck)

    def chance(self, hand: int) -> bytes:
        return (self._chosen if self._chosen.is_known(hand) else self._others).chance(hand)


def play_forced_moves(state: State) -> list[Action]:
    """Play on until a seat has a choice, and return its legal actions. There are none once the game is over."""
    while len(legal := state.legal()) == 1:
        state.apply(legal[0])
    return legal


class LocalGame:
    """`seating` gives, for each seat, its bot's position at the table. Without `logged`, turns have no events."""

    def __init__(
        self, variant: Variant, number: int, deal: Deal, rng: Random, seating: Sequence[int], logged: bool = True
    ) -> None:
        self.state, self.rng, self.seating = variant.start(deal, logged), rng, seating
        self.seats = [
            LocalSeat(variant, self.state, number * variant.players + seat, seat) for seat in range(variant.players)
        ]

    def turn(self, legal: list[Action]) -> LocalTurn:
        return LocalTurn(self.seats[self.state.to_move], legal, self.rng.getrandbits(52))


def play_games(
    spec: str,
    bots: Sequence[Bot | type[Bot] | str],
    games: int = 1,
    *,
    seed: int | str | None = None,
    at_once: int = 256,
) -> list[tuple[float, ...]]:
    """Play games and return each one's scores, in the order of `bots`.

    A bot may be a house bot's name, and house:heuristic fills the empty seats. The bots move one seat on
    with every game. `at_once` games are in play together, so that `act_many` gets batches.
    """
    variant = load_variant(spec).variant
    if games < 0 or at_once < 1:
        raise ArenaError(f"games must be 0 or more and at_once 1 or more, not {games} and {at_once}")
    table, rng, players = full_table(variant, bots), Random(seed), variant.players

    def game(number: int) -> LocalGame:
        seating = [(seat + number) % players for seat in range(players)]
        return LocalGame(variant, number, RandomDeal(rng), Random(rng.getrandbits(64)), seating)

    batches = ([*map(game, range(first, min(first + at_once, games)))] for first in range(0, games, at_once))
    return [scores for batch in batches for scores in play_together(batch, table)]


def full_table(variant: Variant, bots: Sequence[Bot | type[Bot] | str]) -> list[Bot]:
    if isinstance(bots, str | type | Bot):
        raise ArenaError('bots must be a list, such as [MyBot, "house:random"]')
    if len(bots) > variant.players:
        raise ArenaError(f"{variant.spec} seats {variant.players} players, and {len(bots)} bots were given")
    return [as_bot(bot) for bot in [*bots, *["house:heuristic"] * (variant.players - len(bots))]]


def field_seats(variant: Variant, field: Sequence[Entry]) -> list[Entry | str]:
    """Return the bots for all seats but one: those of the field in turn, or house:heuristic."""
    seats = variant.players - 1
    if isinstance(field, str) or not isinstance(field, Sequence):
        raise ArenaError('the field must be a list, such as ["house:random"]')
    if len(field) > seats:
        raise ArenaError(f"{variant.spec} has {seats} other seat(s), and the field has {len(field)} bots.")
    return [field[seat % len(field)] if field else "house:heuristic" for seat in range(seats)]


def play_together(games: Sequence[LocalGame], table: Sequence[Bot]) -> list[tuple[float, ...]]:
    """Play the games to their ends, tell the bots, and return each game's scores by position."""
    while waiting := _waiting_turns(games):
        for position, asked in waiting.items():
            for (game, _), action in zip(asked, decide(table[position], [turn for _, turn in asked]), strict=True):
                game.state.apply(action)
    for position, bot in enumerate(table):
        tell_results(bot, [game.seats[game.seating.index(position)].result() for game in games])
    return [tuple(score for _, score in sorted(zip(game.seating, game.state.scores(), strict=True))) for game in games]


def _waiting_turns(games: Sequence[LocalGame]) -> dict[int, list[tuple[LocalGame, Turn]]]:
    waiting: dict[int, list[tuple[LocalGame, Turn]]] = defaultdict(list)
    for game in games:
        if legal := play_forced_moves(game.state):
            waiting[game.seating[game.state.to_move]].append((game, game.turn(legal)))
    return waiting
