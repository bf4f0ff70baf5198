"""What a seat knows of a game's history, and how to make up the rest.

OpenSpiel does not say who sees a move, and its own resampling starts from the true state. So this is stated here, game
by game, and a sample is made from the seat's view alone. Of any other game with hidden information, nothing is told.
"""

from collections.abc import Sequence
from random import Random
from typing import Any, Final

from arena.kit import CannotSampleError

CHANCE: Final = -1
History = list[list[Any]]
"""Each step's player, or CHANCE, and OpenSpiel's id of its action, or None if the seat did not see it."""

_OPEN_MOVES: Final = "bridge dou_dizhu gin_rummy go_fish leduc_poker repeated_leduc_poker tiny_bridge_4p"


def pick(outcomes: Sequence[tuple[int, float]], fraction: float) -> int:
    """Return the outcome that lies this far, from 0 to 1, through their probabilities."""
    for outcome, probability in outcomes:
        if (fraction := fraction - probability) < 0:
            return outcome
    return next(outcome for outcome, probability in reversed(outcomes) if probability)


class Sight:
    """A seat knows its texts and, if the moves are open, those."""

    def __init__(self, game: Any, open_moves: bool = True) -> None:
        self.game, self._open_moves = game, open_moves

    def saw_last_move(self, spiel: Any) -> bool:
        """Say whether all the seats saw the move that a player has just made."""
        return self._open_moves

    def history(self, spiel: Any, seat: int) -> History | None:
        return None

    def sample(self, history: History, seat: int, rng: Random) -> Any:
        """Return an OpenSpiel state that agrees with the seat's history."""
        raise NotImplementedError


class PrivateDeal(Sight):
    """The game starts by giving each seat in turn so many cards or dice. All else is open."""

    def __init__(self, game: Any, each: int, deck: bool = True) -> None:
        super().__init__(game)
        self._each, self._deck, self._dealt = each, deck, each * game.num_players()

    def history(self, spiel: Any, seat: int) -> History:
        return [
            [step.player, step.action if index >= self._dealt or index // self._each == seat else None]
            for index, step in enumerate(spiel.full_history())
        ]

    def sample(self, history: History, seat: int, rng: Random) -> Any:
        spiel = self.game.new_initial_state()
        seen = {action for player, action in history if player == CHANCE and self._deck}
        for _, action in history:
            if action is None:
                action = rng.choice([outcome for outcome, _ in spiel.chance_outcomes() if outcome not in seen])
            spiel.apply_action(action)
        return spiel


class Hearts(Sight):
    """The history is the direction of the pass, the deal, three passed cards from each seat if any, and the play.

    A card's suit is its id modulo 4.
    """

    _DEALT: Final = 53
    _PASSED: Final = 65
    _HEARTS: Final = 2
    _QUEEN_OF_SPADES: Final = 43
    _TRIES: Final = 500

    def saw_last_move(self, spiel: Any) -> bool:
        steps = spiel.history()
        return not steps[0] or len(steps) > self._PASSED

    def history(self, spiel: Any, seat: int) -> History:
        steps = [[step.player, step.action] for step in spiel.full_history()]
        direction = steps[0][1]
        for index, step in enumerate(steps[1 : self._DEALT]):
            step[1] = step[1] if index % 4 == seat else None
        passes = steps[self._DEALT : self._PASSED] if direction else []
        received = sorted(card for player, card in passes if (player + direction) % 4 == seat and len(passes) == 12)
        for step in (step for step in passes if step[0] != seat):
            step[1] = received.pop(0) if received and (step[0] + direction) % 4 == seat else None
        return steps

    def sample(self, history: History, seat: int, rng: Random) -> Any:
        for _ in range(self._TRIES):
            if (steps := self._guess(history, seat, rng)) is None:
                continue
            spiel = self.game.new_initial_state()
            for (player, _), action in zip(history, steps, strict=False):
                if player != CHANCE and (player != spiel.current_player() or action not in spiel.legal_actions()):
                    break
                spiel.apply_action(action)
            else:
                return spiel
        raise CannotSampleError("no deal was found that agrees with this view")

    def _guess(self, history: History, seat: int, rng: Random) -> list[int] | None:
        """Return the actions of a whole history, or None if the unseen cards have come to a dead end."""
        direction, own = history[0][1], [card for _, card in history[1 + seat : self._DEALT : 4]]
        passes = history[self._DEALT : self._PASSED] if direction else []
        plays = history[self._DEALT + len(passes) :]
        passed = [[card for player, card in passes if player == each and card is not None] for each in range(4)]
        # Once the pass is over, the hands are dealt as they are after it, and then it is taken back.
        shift = direction if len(passes) == 12 else 0
        holders = dict.fromkeys(own, seat) | {card: player for player, card in plays}
        holders |= {card: (giver + shift) % 4 for giver in range(4) for card in passed[giver]}
        if (hands := self._hands(holders, self._voids(plays), rng)) is None:
            return None
        for giver in range(4) if direction else ():
            passed[giver] += rng.sample(
                [card for card in hands[(giver + shift) % 4] if card not in passed[giver]], 3 - len(passed[giver])
            )
        dealt = [
            [card for card in hands[each] if card not in passed[(each - shift) % 4]] + passed[each] for each in range(4)
        ]
        dealt[seat] = own
        deal = [hand[number] for number in range(13) for hand in dealt]
        return [direction, *deal, *(card for cards in passed for card in cards), *(card for _, card in plays)]

    @staticmethod
    def _hands(holders: dict[int, int], voids: list[set[int]], rng: Random) -> list[list[int]] | None:
        hands = [[card for card, holder in holders.items() if holder == each] for each in range(4)]
        unseen = rng.sample([card for card in range(52) if card not in holders], 52 - len(holders))
        lacking = [sum(suit in suits for suits in voids) for suit in range(4)]
        for card in sorted(unseen, key=lambda card: -lacking[card % 4]):
            room = [0 if card % 4 in suits else 13 - len(hand) for suits, hand in zip(voids, hands, strict=True)]
            if not any(room):
                return None
            rng.choices(hands, room)[0].append(card)
        return hands

    def _voids(self, plays: History) -> list[set[int]]:
        """Return the suits that each seat has shown itself to lack."""
        options = self.game.get_parameters()
        voids: list[set[int]] = [set() for _ in range(4)]
        is_broken = not options["must_break_hearts"]
        for index, (player, card) in enumerate(plays):
            led = plays[index - index % 4][1] % 4
            if card % 4 != led:
                voids[player].add(led)
            elif led == self._HEARTS and not is_broken:
                voids[player] |= {0, 1} if options["can_lead_hearts_instead_of_qs"] else {0, 1, 3}
            is_broken |= card % 4 == self._HEARTS or (card == self._QUEEN_OF_SPADES and options["qs_breaks_hearts"])
        return voids


def sight_of(game: Any) -> Sight:
    kind, options = game.get_type(), game.get_parameters()
    if kind.information.name == "PERFECT_INFORMATION":
        return PrivateDeal(game, 0)
    match kind.short_name:
        case "kuhn_poker" | "leduc_poker" if not options.get("suit_isomorphism"):
            return PrivateDeal(game, 1)
        case "universal_poker":
            return PrivateDeal(game, options["numHoleCards"])
        case "liars_dice":
            return PrivateDeal(game, options["numdice"], deck=False)
        case "hearts":
            return Hearts(game)
    return Sight(game, kind.short_name in _OPEN_MOVES.split())
