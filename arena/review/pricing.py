"""The judge's jobs. Each is short, follows from its seed alone, and returns plain numbers.

A decision's cost is what the judge expects from its own choice, less what it expects from the bot's. It chooses as
house:expert plays, and prices the two on other samples. So noise gives a negative cost as readily as a positive one,
and for a bot that plays as the judge does, the two choices are alike in every way and the mean cost is zero.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Final, NamedTuple

from arena.bots.house import expert
from arena.bots.judging import action_values
from arena.comparison.matches import Progress
from arena.comparison.seated import SeatedGame
from arena.games.actions import Action
from arena.games.game import View
from arena.games.replay import steps

_EFFORT: Final = 1.0
_SECOND_THOUGHTS: Final = 6
_SECOND_EFFORT: Final = 6.0
_FINAL_LOOKS: Final = 20


class Position(NamedTuple):
    """All that the judge is given: what the seat knew, and what it chose."""

    view: View
    legal: list[Action]
    chose: Action
    rng: Random

    def judges_choice(self) -> Action:
        return expert(self.view, self.legal, self.rng)

    def cost(self, better: Action, effort: float) -> float:
        if better == self.chose:
            return 0.0
        expected, got = action_values(self.view, [better, self.chose], self.rng, effort)
        return expected - got


@dataclass(frozen=True)
class Job:
    game: SeatedGame
    indexes: Sequence[int]
    """Of the decisions, among the game's actions, in order."""
    seed: str

    @property
    def key(self) -> str:
        """Equal keys have equal results."""
        return f"{type(self).__name__}/{self.seed}/{','.join(map(str, self.indexes))}"

    def __call__(self, progress: Progress) -> list[float]:
        return [figure for position in self._positions() for figure in self.judge(position)]

    def _positions(self) -> Iterator[Position]:
        state, wanted = self.game.start(), set(self.indexes)
        for index, action in enumerate(steps(state, self.game.actions[: self.indexes[-1] + 1])):
            if index in wanted:
                rng = Random(f"{type(self).__name__}/{self.seed}/{index}")
                yield Position(state.view(state.to_move), state.legal(), Action(action), rng)

    def judge(self, position: Position) -> list[float]:
        raise NotImplementedError


class FirstLook(Job):
    """Gives each decision's cost, roughly and without bias."""

    def judge(self, position: Position) -> list[float]:
        return [position.cost(position.judges_choice(), _EFFORT)]


class SecondLook(Job):
    """Gives a closer cost, and the place of the judge's usual choice among the legal actions.

    It gives nothing if the judge, asked again, ever does as the bot did.
    """

    def judge(self, position: Position) -> list[float]:
        choices: Counter[Action] = Counter()
        for _ in range(_SECOND_THOUGHTS):
            choices[position.judges_choice()] += 1
            if position.chose in choices:
                return []
        ((better, _),) = choices.most_common(1)
        return [position.cost(better, _SECOND_EFFORT), position.legal.index(better)]


@dataclass(frozen=True)
class FinalLook(Job):
    """Gives independent costs on new samples, since those by which a decision came to the top overstate it."""

    better: Action

    @property
    def key(self) -> str:
        return f"{super().key}/{self.better}"

    def judge(self, position: Position) -> list[float]:
        return [position.cost(self.better, _EFFORT) for _ in range(_FINAL_LOOKS)]
