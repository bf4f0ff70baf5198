"""A bot for every game. It plays legally and badly: the functions at the bottom are yours to improve.

arena play sheepshead .           one match against the house bots
arena compare sheepshead . OLD    is this folder better than an older copy?
arena bot submit . --wait         put it on the ladders
"""

from arena_sdk import Bot, SheepsheadView, ShitheadView, Turn, run


class MyBot(Bot):
    def act(self, turn: Turn) -> str:
        """Return one of `turn.legal`, such as "pick" or "play QC"."""
        if isinstance(turn.view, SheepsheadView):
            return sheepshead(turn, turn.view)
        if isinstance(turn.view, ShitheadView):
            return shithead(turn, turn.view)
        return any_game(turn)


def any_game(turn: Turn) -> str:
    """Play a game that the organiser has added. `arena variants GAME` tells its rules."""
    # Your ideas go here. See print(turn.view) or print(turn.text), and turn.sample_state() to look ahead.
    return turn.rng.choice(turn.legal)


def sheepshead(turn: Turn, view: SheepsheadView) -> str:
    """Play sheepshead and sheepshead-bid."""
    if view.phase == "pick":
        trumps = [card for card in view.hand if view.is_trump(card)]
        return "pick" if len(trumps) >= 4 else "pass"
    # Your ideas go here. See view.trick, view.beats_trick(card) and view.points(card), or print(view).
    return turn.rng.choice(turn.legal)


def shithead(turn: Turn, view: ShitheadView) -> str:
    """Play shithead, shithead-trumps and dogfight."""
    if view.phase == "swap":
        return max(turn.legal, key=lambda action: sum(view.worth(rank) for rank in action.args))
    # Your ideas go here. See view.hand, view.pile and view.seats[view.next_seat], or print(view).
    return turn.rng.choice(turn.legal)


if __name__ == "__main__":
    run(MyBot)
