"""One of OpenSpiel's games as a variant, and a play of it as a state."""

import re
import zlib
from array import array
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable, Iterable, Sequence
from random import Random
from typing import Any, Final

import pyspiel

from arena.games.deals import RandomDeal
from arena.games.game import NOBODY, ScoreUnits, State
from arena.kit import Action, Deal, PlainState, PlainVariant, PlainView, Scene, SeatScene
from arena.kit.plain import MOST_ACTIONS_A_HAND
from arena.openspiel.sights import CHANCE, pick, sight_of

_REVISION: Final = 1
"""Raise it whenever a change here makes a stored game replay differently."""
_TERMINAL: Final = int(pyspiel.PlayerId.TERMINAL)
_COLOURS: Final = re.compile(r"\x1b\[[0-9;]*m")


def rules_version(release: str) -> int:
    """Return 1020002 for revision 1 on OpenSpiel 2.0.2. Any of its releases may change a game."""
    major, minor, patch, *_ = *map(int, re.findall(r"\d+", release)), 0, 0
    return ((_REVISION * 100 + major) * 100 + minor) * 100 + patch


def _plain(text: str) -> str:
    return _COLOURS.sub("", text) if "\x1b" in text else text


class SpielVariant(PlainVariant):
    def __init__(self, spec: str, game: Any) -> None:
        self.game, self.sight = game, sight_of(game)
        """OpenSpiel's own game, and who sees what in it."""
        kind, players, least, most = game.get_type(), game.num_players(), game.min_utility(), game.max_utility()
        limit = max(-least, most) if kind.utility.name == "ZERO_SUM" else (most - least) * (players - 1) / players
        super().__init__(spec, players, score_limit=limit, rules_version=rules_version(pyspiel.__version__))
        self.score_units = ScoreUnits("Returns", "A score is OpenSpiel's return less the mean of the table.")
        self.texts = [each for each in ("information_state", "observation") if getattr(kind, f"provides_{each}_string")]
        """The keys of a view's texts."""
        self._told = self.texts[-1:] if kind.information.name == "PERFECT_INFORMATION" else self.texts
        tensors = (f"{each}_tensor" for each in ("information_state", "observation"))
        self._tensor = next((name for name in tensors if getattr(kind, f"provides_{name}")), None)

    def start(self, deal: Deal, logged: bool = True) -> "SpielState":
        return SpielState(self, deal, self.game.new_initial_state()).begin(logged)

    def explain(self) -> list[tuple[str, str]]:
        kind, options = self.game.get_type(), sorted(self.game.get_parameters().items())
        return [
            ("Rules", f"This is {kind.long_name}, as OpenSpiel {pyspiel.__version__} plays {kind.short_name}."),
            ("Options", ", ".join(f"{name}={value}" for name, value in options if value != "") or "It has none."),
            ("Scoring", self.score_units.score),
        ]

    def sections(self, view: PlainView) -> list[tuple[str, str]]:
        """Return the texts that a person needs, each with a heading."""
        headings = {getattr(view, key).strip("\n"): key.replace("_", " ").capitalize() for key in self._told}
        return [(heading, text) for text, heading in headings.items()]

    def describe(self, view: PlainView, names: Sequence[str]) -> str:
        return "\n".join(f"{heading}:\n{text}" for heading, text in self.sections(view))

    def view_of(self, spiel: Any, seat: int) -> PlainView:
        data: dict[str, Any] = {key: _plain(getattr(spiel, f"{key}_string")(seat)) for key in self.texts}
        if (history := self.sight.history(spiel, seat)) is not None:
            data["history"] = history
        elif self._tensor:  # Without a history, a bot could not make it again.
            data["_tensor"] = b2a_base64(zlib.compress(self._packed_tensor(spiel, seat), 1), newline=False).decode()
        return PlainView(self, seat, data)

    def tensor_of(self, view: PlainView) -> bytes:
        """Return OpenSpiel's tensor of a view as packed float32, or nothing if the game has none."""
        if not self._tensor:
            return b""
        if packed := view.to_dict().get("_tensor"):
            return zlib.decompress(a2b_base64(packed))
        return self._packed_tensor(self.sight.sample(view.history, view.seat, Random(0)), view.seat)

    def _packed_tensor(self, spiel: Any, seat: int) -> bytes:
        return array("f", getattr(spiel, str(self._tensor))(seat)).tobytes()

    def sampler(self, view: PlainView) -> Callable[[Random], State]:
        if (history := view.to_dict().get("history")) is None:
            return super().sampler(view)

        def sample(rng: Random) -> PlainState:
            return SpielState(self, RandomDeal(rng), self.sight.sample(history, view.seat, rng)).begin(logged=False)

        return sample


class SpielState(PlainState):
    """A game of OpenSpiel's is one hand here."""

    variant: SpielVariant

    def __init__(self, variant: SpielVariant, deal: Deal, spiel: Any) -> None:
        super().__init__(variant, deal)
        self.spiel = spiel
        """OpenSpiel's own state."""
        self._ids: dict[str, int] = {}
        self._was_seen = False
        self._first_outcomes = self._round = self._drawn = 0

    def deal_hand(self) -> None:
        self._go_on()

    def choices(self) -> Iterable[str]:
        name, seat, ids = self.spiel.action_to_string, self.to_move, self.spiel.legal_actions()
        self._ids = {" ".join(name(seat, each).split()): each for each in ids}
        if len(self._ids) < len(ids) or "" in self._ids:
            raise self.variant.fault("has legal actions that their action strings do not tell apart")
        return self._ids

    def play(self, action: Action) -> None:
        self.spiel.apply_action(self._ids[action])
        self._was_seen = self.variant.sight.saw_last_move(self.spiel)
        self._go_on()

    def seen_as(self, action: Action, seat: int) -> str | None:
        """Even the number of another seat's moves may be a secret, as in Kriegspiel."""
        return action if self._was_seen else None

    def _go_on(self) -> None:
        if (player := self._after_chance()) == _TERMINAL:
            self.end_hand(self.spiel.returns())
        else:
            self.to_move = player

    def _after_chance(self) -> int:
        """Let chance act, and return the next player.

        The draws are numbered apart from the players' moves, so that rotations share them. They start a new round
        when chance has as many outcomes as at first, so that a second hand's cards do not depend on the first's end.
        """
        while (player := self.spiel.current_player()) == CHANCE:
            outcomes = self.spiel.chance_outcomes()
            self._first_outcomes = self._first_outcomes or len(outcomes)
            if len(outcomes) == self._first_outcomes:
                self._round, self._drawn = self._round + 1, 0
            self.spiel.apply_action(pick(outcomes, self.deal.draw(0, self._round << 32 | self._drawn)))
            self._drawn += 1
        return int(player)

    def playout(self, rng: Random) -> int:
        """Without a log, no action needs its string, and those take most of the time."""
        if self.log is not None or self.to_move == NOBODY:
            return super().playout(rng)
        for played in range(1, MOST_ACTIONS_A_HAND + 1):
            if not (ids := self.spiel.legal_actions()):
                raise self.variant.fault("has come to a position with no legal action")
            self.spiel.apply_action(ids[int(rng.random() * len(ids))])
            if self._after_chance() == _TERMINAL:
                self.finish_playout(self.spiel.returns())
                return played
        raise self.variant.fault(f"has not ended after {MOST_ACTIONS_A_HAND:,} actions")

    def view(self, seat: int) -> PlainView:
        return self.variant.view_of(self.spiel, seat)

    def unshare(self) -> None:
        self.spiel = self.spiel.clone()

    def scene(self, seat: int | None) -> Scene:
        if seat is None:
            facts = [("Position", _plain(str(self.spiel)).strip("\n"))]
        else:
            facts = self.variant.sections(self.view(seat))
        return Scene(0, tuple(SeatScene((), (), "", total) for total in self.totals), (), tuple(facts))
