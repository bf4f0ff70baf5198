"""The Gymnasium environment: a game in which bots play every seat but one."""

import pickle
import warnings
from collections.abc import Sequence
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
from arena_sdk.rl._encoder import NO_GAME, Encoder, action_of, not_legal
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
    """A game that waits at a choice of the learner's, or has ended."""

    def __init__(self, variant: Variant, opponents: Sequence[Opponent], seat: int, number: int, rng: Random) -> None:
        logged = any(isinstance(each, Bot) for each in opponents)
        super().__init__(variant, number, RandomDeal(rng), rng, range(variant.players), logged)
        self.seat = seat
        self._opponents = {(seat + step) % variant.players: each for step, each in enumerate(opponents, start=1)}
        self.legal: list[Action] = []
        """The learner's choices; none once the game is over, or an opponent has raised."""
        self._advance()

    def play(self, action: Action) -> None:
        self.state.apply(action)
        self.legal = []
        self._advance()

    def _advance(self) -> None:
        state = self.state
        while legal := play_forced_moves(state):
            if (seat := state.to_move) == self.seat:
                self.legal = legal
                return
            if isinstance(opponent := self._opponents[seat], Bot):
                state.apply(decide(opponent, [self.turn(legal)])[0])
            else:
                state.apply(opponent(state.view(seat), legal, self.rng))
        for seat, opponent in self._opponents.items():
            if isinstance(opponent, Bot):
                tell_results(opponent, [self.seats[seat].result()])

    def __deepcopy__(self, memo: dict[int, Any]) -> "OpposedGame":
        """Copy the state by pickling it, since its own copy drops the events that bots are told."""
        memo[id(self.state)] = pickle.loads(pickle.dumps(self.state))
        twin = copy(self)
        vars(twin).update(deepcopy(vars(self), memo))
        return twin


class OneSeatEnv(gymnasium.Env[Observation, Any]):
    """One seat of a game against bots. A step is one choice of the learner's, and all that follows up to its next."""

    def __init__(self, encoder: Encoder, opponents: object, seat: int | None, strict: bool) -> None:
        variant = encoder.variant
        if seat is not None and seat not in range(variant.players):
            raise ArenaError(f"there is no seat {seat!r}: {variant.spec} has seats 0 to {variant.players - 1}")
        self.encoder = encoder
        self.observation_space = gymnasium.spaces.Box(-1, 1, (encoder.size,), np.float32)
        self.action_space = gymnasium.spaces.Discrete(len(encoder.actions))
        self._opponents = seat_opponents(variant, opponents)
        self._seat, self._strict = None if seat is None else int(seat), strict
        self._game: OpposedGame | None = None
        self._games, self._has_warned = 0, False
        self._score, self._hand = 0.0, 0
        """The learner's score and the hand's number when it was last rewarded."""

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Deal a new game. A seed fixes the cards, the seat and the opponents' randomness, in later games too."""
        super().reset(seed=seed)
        variant, rng = self.encoder.variant, Random(self.np_random.bit_generator.random_raw())
        seat = rng.randrange(variant.players) if self._seat is None else self._seat
        self._game, self._score, self._hand = None, 0.0, 0
        while self._game is None or not self._game.legal:  # A very short game may give the seat no choice at all.
            self._games += 1
            self._game = OpposedGame(variant, self._opponents, seat, self._games, rng)
        return self.encoder.observe(self.view()), {"action_mask": self.encoder.mask(self._game.legal)}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        game, encoder = self._game, self.encoder
        if game is None or not game.legal:
            raise ArenaError(NO_GAME)
        chosen, state = action_of(encoder, action), game.state
        info: dict[str, Any] = {}
        if chosen not in game.legal:
            self._report_illegal(not_legal(encoder, chosen, game.legal))
            chosen, info["illegal_action"] = game.rng.choice(game.legal), True
        game.play(chosen)
        reward = 0.0
        if state.hand != self._hand or not game.legal:
            score = state.scores()[game.seat]
            reward, self._score, self._hand = score - self._score, score, state.hand
        info["action_mask"] = encoder.mask(game.legal)
        return encoder.observe(state.view(game.seat)), reward, not game.legal, False, info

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
        if not self._has_warned:
            remedy = "A random one is played for each such action; choose by action_masks(), or pass strict=True"
            warnings.warn(f"{cause}. {remedy}", RuntimeWarning, stacklevel=3)
            self._has_warned = True
