"""The bots of one game, as the table asks them for their actions."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from random import Random

from arena.bots.house import house_bot
from arena.games.actions import Action
from arena.games.deals import Deal
from arena.games.game import State, Variant
from arena.games.records import Record, record_game

ADVISER = "house:search"
"""Gives the hints, and plays the person's cards afterwards."""


class Opponents(ABC):
    @abstractmethod
    def decide(self, state: State, played: int) -> Action:
        """Return the action of the bot that is to move, after so many actions of the game."""

    def hear(self, action: Action) -> None:  # noqa: B027
        """Take note of what the person chose among several legal actions."""

    def notices(self) -> list[str]:
        """Say which bots no longer play their own cards."""
        return []

    def record(self, variant: Variant, deal: Deal, actions: Sequence[str], names: Sequence[str]) -> Record:
        """Return the finished game's record, with the bots' notes and faults if they have any."""
        return record_game(variant, deal, actions, names)

    def close(self) -> None:  # noqa: B027
        """End the bots' processes, if they have any."""


class HouseOpponents(Opponents):
    """House bots, which decide in the caller's thread and hold nothing between turns."""

    def __init__(self, names: Sequence[str | None]) -> None:
        """Take the bots' names by seat, with None for the person."""
        self._policies = {seat: house_bot(name) for seat, name in enumerate(names) if name}
        self._rng = Random()

    def decide(self, state: State, played: int) -> Action:
        seat, legal = state.to_move, state.legal()
        return legal[0] if len(legal) == 1 else self._policies[seat](state.view(seat), legal, self._rng)
