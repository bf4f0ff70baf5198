"""All attack: pick on a thin hand, double whenever asked, take every trick and bury the next player."""

from arena_sdk import Action, Bot, SheepsheadView, ShitheadView, Turn, run

BIG_PILE = 7


class Bold(Bot):
    def act(self, turn: Turn) -> str:
        if isinstance(turn.view, SheepsheadView):
            return sheepshead(turn.view, turn.legal)
        return shithead(turn.view, turn.legal)


def sheepshead(view: SheepsheadView, legal: list[Action]) -> str:
    if view.phase == "pick":
        # In a bid game only queens and jacks are trump so far, and a suit is yet to come.
        trumps = sum(map(view.is_trump, view.hand)) + (view.trump is None)
        return "pick" if trumps >= len(view.hand) / 2 else "pass"
    if "pass" in legal:
        return view.phase  # "blitz", "rap" or "re-rap"
    if view.phase == "trump":
        suits = [card[1] for card in view.hand if not view.is_trump(card)]
        return max(legal, key=lambda action: suits.count(action.args[0]))
    if view.phase == "bury":
        return min(legal, key=lambda action: view.strength(action.args[0]))
    if view.phase == "play":
        by_strength = sorted(legal, key=lambda action: view.strength(action.args[0]))
        return by_strength[-1] if view.beats_trick(by_strength[-1].args[0]) else by_strength[0]
    return legal[0]


def shithead(view: ShitheadView, legal: list[Action]) -> str:
    if view.phase == "swap":
        return max(legal, key=lambda action: sum(map(view.worth, action.args)))
    plays = [action for action in legal if action.args]
    if not plays:
        return "flip"
    plain = [action for action in plays if view.power(action.args[0]) == "plain"]
    if not plain:
        return min(plays, key=len)
    if len(view.pile) >= BIG_PILE:
        # The higher the card, the likelier that the next player takes the pile.
        return max(plain, key=lambda action: (view.worth(action.args[0]), len(action.args)))
    return max(plain, key=lambda action: (len(action.args), -view.worth(action.args[0])))


if __name__ == "__main__":
    run(Bold)
