"""The Gymnasium environment: a game in which bots play every seat but one."""

import warnings
from collections.abc import Iterable, Sequence
from copy import copy, deepcopy
from random import Random
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from arena.bots.house import Policy, house_bot
from arena.games.actions import Action
from arena.games.deals import RandomDeal
from arena.games.errors import ArenaError, IllegalActionError
from arena.games.game import Variant
from arena_sdk.bot import Bot, instance_of, tell_results
from arena_sdk.rl._encoder import NO_GAME, Encoder, Observer, action_of, not_legal, reads_events
from arena_sdk.rl.onlooker import RENDERING, Onlooker
from arena_sdk.training import LocalGame, decide, play_forced_moves

Observation = NDArray[np.float32]
Opponent = Bot | Policy
"""A house bot stays a plain function, which needs no turn made for it."""


def seat_opponents(variant: Variant, given: object) -> list[Opponent]:
    """Return an opponent for each other seat, clockwise from the learner."""
    seats = variant.players - 1
    if isinstance(given, str) or not isinstance(given, Sequence):
        return [_opponent(given)] * seats
    if len(given) > seats:
        raise ArenaError(f"{variant.spec} seats the learner and {seats} more, and {len(given)} opponents were given")
    return [_opponent(each) for each in [*given, *["house:heuristic"] * (seats - len(given))]]


def _opponent(given: object) -> Opponent:
    if isinstance(given, str):
        return house_bot(given)
    if isinstance(given, type) and issubclass(given, Bot):
        return instance_of(given)
    if isinstance(given, Bot):
        return given
    raise ArenaError(f"an opponent is a Bot, its class or a name such as 'house:random', not {given!r:.60}")


class OpposedGame(LocalGame):
    """A game of the learner against its opponents."""

    def __init__(self, encoder: Encoder, opponents: Sequence[Opponent], seat: int, number: int, rng: Random) -> None:
        variant, logged = encoder.variant, reads_events(encoder) or any(isinstance(each, Bot) for each in opponents)
        super().__init__(variant, number, RandomDeal(rng), rng, range(variant.players), logged)
        self.seat, self.observer = seat, Observer(encoder, self.state)
        self.opponents = {(seat + step) % variant.players: each for step, each in enumerate(opponents, start=1)}
        self.legal: list[Action] = []
        """The learner's choices; none while it is not to move."""

    def next_question(self) -> tuple[Bot, list[Action]] | None:
        """Play on until a Bot must choose, and return it with its choices; None at the learner's turn or the end."""
        state = self.state
        while legal := play_forced_moves(state):
            if (seat := state.to_move) == self.seat:
                self.legal = legal
                break
            if isinstance(opponent := self.opponents[seat], Bot):
                return opponent, legal
            state.apply(opponent(state.view(seat), legal, self.rng))
        return None

    def __deepcopy__(self, memo: dict[int, Any]) -> "OpposedGame":
        deepcopy(self.observer, memo)  # This copies the state with its events, which bots are told.
        twin = copy(self)
        vars(twin).update(deepcopy(vars(self), memo))
        return twin


def advance(games: Sequence[OpposedGame]) -> None:
    """Play each game to the learner's next choice or to its end. A Bot gets all the turns that wait for it at once."""
    playing: Iterable[OpposedGame] = games
    while questions := [(game, *question) for game in playing if (question := game.next_question())]:
        # The bot with the most turns goes first, while those of the others gather.
        bot = max(_by_bot((each, game) for game, each, _ in questions), key=lambda group: len(group[1]))[0]
        asked = [(game, legal) for game, each, legal in questions if each is bot]
        for (game, _), action in zip(asked, decide(bot, [game.turn(legal) for game, legal in asked]), strict=True):
            game.state.apply(action)
        playing = [game for game, _, _ in questions]
    if ended := [game for game in games if not game.legal]:
        seats = ((each, game.seats[seat]) for game in ended for seat, each in game.opponents.items())
        for bot, own in _by_bot((each, seat) for each, seat in seats if isinstance(each, Bot)):
            tell_results(bot, [seat.result() for seat in own])


def _by_bot(pairs: Iterable[tuple[Bot, Any]]) -> list[tuple[Bot, list[Any]]]:
    """Group by identity, since a bot that is a dataclass has no hash."""
    groups: dict[int, tuple[Bot, list[Any]]] = {}
    for bot, item in pairs:
        groups.setdefault(id(bot), (bot, []))[1].append(item)
    return list(groups.values())


class OneSeatEnv(Onlooker, gymnasium.Env[Observation, Any]):
    """One seat of a game against bots. A step is one choice of the learner's, and all that follows up to its next.

    A vector environment calls the parts of `reset` and `step` itself, so that it can advance all its games together.
    """

    metadata = RENDERING

    def __init__(
        self, encoder: Encoder, opponents: Sequence[Opponent], seat: int | None, strict: bool, render_mode: str | None
    ) -> None:
        variant = encoder.variant
        if seat is not None and seat not in range(variant.players):
            raise ArenaError(f"there is no seat {seat!r}: {variant.spec} has seats 0 to {variant.players - 1}")
        super().__init__(encoder, render_mode)
        self.observation_space = gymnasium.spaces.Box(-1, 1, (encoder.size,), np.float32)
        self.action_space = gymnasium.spaces.Discrete(len(encoder.actions))
        self._opponents, self._seat, self._strict = opponents, None if seat is None else int(seat), strict
        self._game: OpposedGame | None = None
        self.game_numbers = range(1, 2**40)
        """Those still to use. Environments that share an opponent must share none."""
        self.has_warned = False
        self._score, self._hand = 0.0, 0
        """The learner's score and the hand's number when it was last rewarded."""

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Deal a new game. A seed fixes the cards, the seat and the opponents' randomness, in later games too."""
        game = self.deal(seed)
        advance([game])
        while not game.legal:
            advance([game := self.deal_again(game)])
        return self.outcome(game, pays=False)[0], {"action_mask": self.encoder.mask(game.legal)}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        advance([game := self.play(chosen := self.legal_action(action))])
        observation, reward = self.outcome(game)
        info: dict[str, Any] = {"action_mask": self.encoder.mask(game.legal)}
        if chosen is None:
            info["illegal_action"] = True
        return observation, reward, not game.legal, False, info

    def deal(self, seed: int | None) -> OpposedGame:
        super().reset(seed=seed)
        rng = Random(self.np_random.bit_generator.random_raw())
        return self._start(rng.randrange(self.encoder.variant.players) if self._seat is None else self._seat, rng)

    def deal_again(self, game: OpposedGame) -> OpposedGame:
        """Replace a game that was so short that it gave the learner no choice at all."""
        return self._start(game.seat, game.rng)

    def _start(self, seat: int, rng: Random) -> OpposedGame:
        game = self._game = OpposedGame(self.encoder, self._opponents, seat, self.game_numbers[0], rng)
        self._observer, self._first_seat, self.game_numbers = game.observer, seat, self.game_numbers[1:]
        self._score, self._hand = 0.0, 0
        return game

    def legal_action(self, action: Any) -> Action | None:
        """Return the action of an id, or None if a random one is to be played for it."""
        if self._game is None or not self._game.legal:
            raise ArenaError(NO_GAME)
        if (chosen := action_of(self.encoder, action)) in self._game.legal:
            return chosen
        self._report_illegal(not_legal(self.encoder, chosen, self._game.legal))
        return None

    def play(self, action: Action | None) -> OpposedGame:
        game = self._game
        assert game
        game.state.apply(action or game.rng.choice(game.legal))
        game.legal = []
        return game

    def outcome(self, game: OpposedGame, pays: bool = True) -> tuple[Observation, float]:
        """Return the observation and the reward of a game that has been advanced."""
        state, reward = game.state, 0.0
        if pays and (state.hand != self._hand or not game.legal):
            score = state.scores()[game.seat]
            reward, self._score, self._hand = score - self._score, score, state.hand
        if self.render_mode == "human":
            self.render()
        return game.observer.observe(game.seat), reward

    def action_masks(self) -> NDArray[np.bool_]:
        """Return which ids are legal now. sb3-contrib looks for this name."""
        if self._game is None:
            raise ArenaError(NO_GAME)
        return self.encoder.mask(self._game.legal).view(np.bool_)

    def view(self) -> Any:
        """Return all that the learner knows, as a bot's `turn.view` has it."""
        if self._game is None:
            raise ArenaError(NO_GAME)
        return self._game.state.view(self._game.seat)

    def _report_illegal(self, cause: str) -> None:
        if self._strict:
            raise IllegalActionError(cause)
        if not self.has_warned:
            remedy = "A random one is played for each such action; choose by action_masks(), or pass strict=True"
            warnings.warn(f"{cause}. {remedy}", RuntimeWarning, stacklevel=4)
            self.has_warned = True
