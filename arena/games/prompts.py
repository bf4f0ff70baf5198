"""How a person at the table is asked for a move. The defaults suit any game, and a family may have its own."""

from collections.abc import Mapping, Sequence
from typing import ClassVar

from arena.games.actions import Action
from arena.games.cards import Card
from arena.games.game import State, Variant


class Prompts:
    """The offer of one turn. It may use only what the seat to move knows."""

    questions: ClassVar[Mapping[str, str]] = {}
    """By the kind of action. The first that is legal is asked."""
    unspoken: ClassVar[tuple[str, ...]] = ()
    """The kinds of event that the table shows by itself."""

    def __init__(self, variant: Variant, state: State) -> None:
        self.variant, self.state, self.legal = variant, state, state.legal()

    def question(self) -> str:
        kinds = {action.kind for action in self.legal}
        return next((text for kind, text in self.questions.items() if kind in kinds), "Your turn.")

    def chooses(self) -> int:
        """Return how many cards are selected together to make one action, or 0 if one card makes it."""
        return 0

    def label(self, action: Action) -> str:
        return action[:1].upper() + action[1:]

    def actions_of(self, pile: str, card: Card) -> list[Action]:
        """Return the actions that choosing one of the seat's own cards makes. All others get a button."""
        named = [action for action in self.legal if action.args == (card,) or action == card]
        return named if len(named) == 1 else []

    def buttons(self, by_card: Sequence[Action]) -> list[Action]:
        return [action for action in self.legal if action not in by_card]

    def attempt(self, pile: str, card: Card) -> Action | str:
        """For a card with no action, return a sentence that says why, or the Action that the rules would refuse."""
        if any(card in action.split(" ") for action in self.legal):
            return "Choose what to do with it from the buttons."
        return "That card has no move now."
