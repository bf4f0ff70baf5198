"""The PettingZoo environment."""

from collections.abc import Iterator
from operator import index
from random import Random
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv  # type: ignore[import-untyped]

from arena.games.actions import Action
from arena.games.deals import RandomDeal
from arena.games.errors import ArenaError, IllegalActionError, unknown
from arena.games.game import NOBODY, State
from arena_sdk.rl._encoder import NO_GAME, Encoder, Observer, action_of, not_legal, reads_events
from arena_sdk.rl.onlooker import RENDERING, Onlooker
from arena_sdk.training import play_forced_moves


class AllSeatsEnv(Onlooker, AECEnv):  # type: ignore[misc]
    """A game with the agent `player_N` in seat N. As in the arena, forced moves are played without asking.

    It makes the checks of PettingZoo's wrappers itself, since each wrapper would cost about as much as a step.
    """

    def __init__(self, encoder: Encoder, render_mode: str | None) -> None:
        super().__init__(encoder, render_mode)
        self.metadata = {"name": encoder.variant.spec, "is_parallelizable": False, **RENDERING}
        self.possible_agents = [f"player_{seat}" for seat in range(encoder.variant.players)]
        self.agents: list[str] = []
        ids = len(encoder.actions)
        self.action_spaces: dict[str, spaces.Space[Any]] = {name: spaces.Discrete(ids) for name in self.possible_agents}
        self.observation_spaces = {
            name: spaces.Dict(
                observation=spaces.Box(-1, 1, (encoder.size,), np.float32),
                action_mask=spaces.Box(0, 1, (ids,), np.int8),
            )
            for name in self.possible_agents
        }
        self._seats = {name: seat for seat, name in enumerate(self.possible_agents)}
        self._rng = Random()
        self._legal: list[Action] = []
        """Empty when no game is in play."""

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal a new game. A seed fixes its cards, and those of the games after it."""
        if seed is not None:
            self._rng = Random(index(seed))
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = self.rewards.copy()
        self.truncations = dict.fromkeys(self.agents, False)
        self.terminations = self.truncations.copy()
        self.infos: dict[str, dict[str, Any]] = {name: {} for name in self.agents}
        self._scores, self._hand, self._rewarded = [0.0] * len(self.agents), 0, False
        self._legal = []
        while not self._legal:  # A very short game may hold no choice at all.
            state = self.encoder.variant.start(RandomDeal(self._rng), logged=reads_events(self.encoder))
            self._legal = play_forced_moves(state)
        self._observer, self.agent_selection = Observer(self.encoder, state), self.agents[state.to_move]
        if self.render_mode == "human":
            self.render()

    def view(self, agent: str) -> Any:
        """Return all that the agent knows, as a bot's `turn.view` has it."""
        return self._observing().state.view(self._seat_of(agent))

    def _seat_of(self, agent: str) -> int:
        if agent not in self._seats:
            raise ArenaError(unknown("agent", str(agent), self._seats))
        return self._seats[agent]

    def observe(self, agent: str) -> dict[str, Any]:
        observation = self._observing().observe(self._seat_of(agent))
        legal = self._legal if agent == self.agent_selection else ()
        return {"observation": observation, "action_mask": self.encoder.mask(legal)}

    def agent_iter(self, max_iter: int = 2**63) -> Iterator[str]:
        self._observing()
        while self.agents and max_iter > 0:
            max_iter -= 1
            yield self.agent_selection

    def last(self, observe: bool = True) -> tuple[dict[str, Any] | None, float, bool, bool, dict[str, Any]]:
        if self._observer is None or not self.agents:
            raise ArenaError(NO_GAME)
        agent, encoder, observation = self.agent_selection, self.encoder, None
        if observe:  # As `observe` does, without the checks that the agent to move does not need.
            array = self._observer.observe(self._seats[agent])
            observation = {"observation": array, "action_mask": encoder.mask(self._legal)}
        reward = self._cumulative_rewards[agent]
        return observation, reward, self.terminations[agent], self.truncations[agent], self.infos[agent]

    def step(self, action: Any) -> None:
        """Play the action with this id. An illegal one raises an ArenaError, and changes nothing."""
        observer, legal = self._observer, self._legal
        if observer is None or not legal:
            self._step_after_the_end(action)
            return
        chosen, state = action_of(self.encoder, action), observer.state
        try:
            state.apply(chosen)
        except ArenaError:
            raise IllegalActionError(f"{self.agent_selection}: {not_legal(self.encoder, chosen, legal)}") from None
        self._legal = play_forced_moves(state)
        if self.render_mode == "human":
            self.render()
        self._cumulative_rewards[self.agent_selection] = 0.0
        if self._rewarded:
            self.rewards, self._rewarded = dict.fromkeys(self.agents, 0.0), False
        if (seat := state.to_move) == NOBODY:
            self.terminations = dict.fromkeys(self.agents, True)
            self._reward(state)
            return
        self.agent_selection = self.agents[seat]
        if state.hand != self._hand:
            self._reward(state)

    def _reward(self, state: State) -> None:
        """Give each agent the change in its score, at the end of a hand."""
        scores = state.scores()
        self.rewards = {name: scores[seat] - self._scores[seat] for name, seat in self._seats.items()}
        self._accumulate_rewards()
        self._scores, self._hand, self._rewarded = scores, state.hand, True

    def _step_after_the_end(self, action: object) -> None:
        if not self.agents:
            raise ArenaError(NO_GAME)
        if action is not None:
            raise IllegalActionError(f"the game is over, so {self.agent_selection} must step with None")
        self._was_dead_step(None)
