"""Rules of thumb for the timid: risk nothing, and spend the cheapest card."""

from arena_sdk import Action, Bot, SheepsheadView, ShitheadView, Turn, run


class Cautious(Bot):
    def act(self, turn: Turn) -> str:
        if isinstance(turn.view, SheepsheadView):
            return sheepshead(turn.view, turn.legal)
        return shithead(turn.view, turn.legal)


def sheepshead(view: SheepsheadView, legal: list[Action]) -> str:
    if view.phase == "pick":
        sure_thing = sum(map(view.is_trump, view.hand)) >= len(view.hand) - 2
        return "pick" if sure_thing else "pass"
    if "pass" in legal:
        return "pass"
    if view.phase == "trump":
        suits = [card[1] for card in view.hand if not view.is_trump(card)]
        return max(legal, key=lambda action: suits.count(action.args[0]))
    if view.phase == "bury":
        return min(legal, key=lambda action: (view.is_trump(action.args[0]), -view.points(action.args[0])))
    if view.phase == "play":
        return min(legal, key=lambda action: view.points(action.args[0]) + view.strength(action.args[0]))
    return legal[0]


def shithead(view: ShitheadView, legal: list[Action]) -> str:
    if view.phase == "swap":
        return max(legal, key=lambda action: sum(map(view.worth, action.args)))
    plays = [action for action in legal if action.args]
    if not plays:
        return "flip"
    # One card at a time, in case the others are needed later.
    return min(plays, key=lambda action: (view.worth(action.args[0]), len(action.args)))


if __name__ == "__main__":
    run(Cautious)
