"""The Gymnasium vector environment: many games of one seat, whose opponents answer in batches."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from arena.games.actions import Action
from arena.games.errors import ArenaError, unknown
from arena_sdk.rl._encoder import NO_GAME
from arena_sdk.rl.one_seat import Observation, OneSeatEnv, OpposedGame, advance

Flags = NDArray[np.bool_]


class OneSeatVectorEnv(VectorEnv[Observation, Any, Any]):
    """It plays as Gymnasium's SyncVectorEnv of the same environments would."""

    def __init__(self, envs: Sequence[OneSeatEnv], autoreset_mode: AutoresetMode | str) -> None:
        try:
            self.autoreset_mode = AutoresetMode(autoreset_mode)
        except ValueError:
            modes = [mode.value for mode in AutoresetMode]
            raise ArenaError(unknown("autoreset_mode", str(autoreset_mode), modes)) from None
        first = envs[0]
        self.envs, self.num_envs, self.encoder, self.render_mode = envs, len(envs), first.encoder, first.render_mode
        self.metadata = {**first.metadata, "autoreset_mode": self.autoreset_mode}
        self.single_observation_space, self.single_action_space = first.observation_space, first.action_space
        self.observation_space = batch_space(first.observation_space, len(envs))
        self.action_space = batch_space(first.action_space, len(envs))
        for number, env in enumerate(envs):
            env.game_numbers = env.game_numbers[number :: len(envs)]
        self._games: dict[int, OpposedGame] = {}
        """By environment. There are none before the first reset, nor after an opponent has raised."""

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Deal new games, or those of `options["reset_mask"]`. Seeds count up from `seed`, unless it is a list."""
        if seed is None or isinstance(seed, int | np.integer):
            super().reset(seed=None if seed is None else int(seed))
            seed = [None if seed is None else int(seed) + number for number in range(self.num_envs)]
        chosen = (options or {}).get("reset_mask", [True] * self.num_envs)
        self._check_length("seeds", seed)
        self._check_length("flags in reset_mask", chosen)
        if not self._games and not all(chosen):
            raise ArenaError(NO_GAME)
        self._advance({}, {number: env.deal(seed[number]) for number, env in enumerate(self.envs) if chosen[number]})
        observations = [env.outcome(self._games[number], pays=False)[0] for number, env in enumerate(self.envs)]
        return np.stack(observations), self._mask_info()

    def step(self, actions: Any) -> tuple[Observation, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        self._check_length("actions", actions)
        envs, chosen = self.envs, self._legal_actions(actions)
        self._advance(
            {number: envs[number].play(action) for number, action in chosen.items()},
            {number: env.deal(None) for number, env in enumerate(envs) if number not in chosen},
        )
        outcomes = [env.outcome(self._games[number], pays=number in chosen) for number, env in enumerate(envs)]
        observations = np.stack([observation for observation, _ in outcomes])
        over = np.array([not self._games[number].legal for number in range(self.num_envs)])
        infos: dict[str, Any] = {}
        for number, action in chosen.items():
            if action is None:
                self._add_info(infos, {"illegal_action": True}, number)
        if self.autoreset_mode == AutoresetMode.SAME_STEP:
            ended = over.nonzero()[0].tolist()
            self._advance({}, {number: envs[number].deal(None) for number in ended})
            for number in ended:
                self._add_info(infos, {"final_obs": outcomes[number][0], "final_info": {}}, number)
                observations[number] = envs[number].outcome(self._games[number], pays=False)[0]
        rewards = np.array([reward for _, reward in outcomes])
        return observations, rewards, over, np.zeros_like(over), infos | self._mask_info()

    def _check_length(self, what: str, values: Any) -> None:
        if np.shape(values) != (self.num_envs,):
            raise ArenaError(f"{self.num_envs} environments need as many {what}, not the shape {np.shape(values)}")

    def _legal_actions(self, actions: Any) -> dict[int, Action | None]:
        """Judge all the actions before any is played. Those of games that have ended are ignored."""
        if not self._games:
            raise ArenaError(NO_GAME)
        chosen, has_warned = {}, any(env.has_warned for env in self.envs)
        for number, env in enumerate(self.envs):
            if self._games[number].legal or self.autoreset_mode == AutoresetMode.DISABLED:
                env.has_warned = has_warned
                try:
                    chosen[number] = env.legal_action(actions[number])
                except ArenaError as error:
                    raise type(error)(f"environment {number}: {error}") from None
                has_warned = env.has_warned
        return chosen

    def _advance(self, played: dict[int, OpposedGame], dealt: dict[int, OpposedGame]) -> None:
        games, self._games = self._games | dealt, {}
        advance([*played.values(), *dealt.values()])
        while dealt := {number: self.envs[number].deal_again(game) for number, game in dealt.items() if not game.legal}:
            advance(list(dealt.values()))
            games |= dealt
        self._games = games

    def _mask_info(self) -> dict[str, Any]:
        return {"action_mask": self.action_masks().view(np.int8), "_action_mask": np.ones(self.num_envs, np.bool_)}

    def action_masks(self) -> Flags:
        """Return a row for each game. One that has ended allows every id, since a softmax over none would fail."""
        masks = np.stack([env.action_masks() for env in self.envs])
        masks[~masks.any(axis=1)] = True
        return masks

    def state(self) -> Observation:
        return np.stack([env.state() for env in self.envs])

    @property
    def state_space(self) -> Any:
        return batch_space(self.envs[0].state_space, self.num_envs)

    def render(self) -> tuple[Any, ...]:
        return tuple(env.render() for env in self.envs)
