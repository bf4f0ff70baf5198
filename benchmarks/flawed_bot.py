"""house:expert with one flaw, for benchmarks/reviews.py."""

from arena_sdk import Bot, expert, params, run


def weakest_lead(view, legal, rng):
    return None if view.trick else min(legal, key=lambda action: view.strength(action.args[0]))


def best_lead(view, legal, rng):
    return None if view.pile else max(legal, key=lambda action: max(map(view.worth, action.args), default=0))


def single_card(view, legal, rng):
    chosen = expert(view, legal, rng)
    single = " ".join(chosen.split()[:2])
    return single if single in legal else chosen


def height(action):
    return sum(map("23456789TJQKA".index, action.args))


FLAWS = {
    "never picks": ("pick", lambda view, legal, rng: "pass"),
    "buries its strongest": ("bury", lambda view, legal, rng: max(legal, key=lambda a: view.strength(a.args[0]))),
    "leads its weakest": ("play", weakest_lead),
    "always names diamonds": ("trump", lambda view, legal, rng: "trump D"),
    "picks by lot": ("pick", lambda view, legal, rng: "pick" if rng.random() < 1 / 3 else "pass"),
    "lays its worst face up": ("swap", lambda view, legal, rng: min(legal, key=lambda a: sum(map(view.worth, a.args)))),
    "sheds one card at a time": ("play", single_card),
    "swaps at random": ("swap", lambda view, legal, rng: rng.choice(legal)),
    "leads its best": ("play", best_lead),
    "lays its lowest face up": ("swap", lambda view, legal, rng: min(legal, key=height)),
}
"""Each is a phase, and what the bot does in it. None leaves the choice to the expert."""


class Flawed(Bot):
    def __init__(self, flaw):
        self.phase, self.choose = FLAWS[flaw]

    def act(self, turn):
        given = turn.view, turn.legal, turn.rng
        return (turn.view.phase == self.phase and self.choose(*given)) or expert(*given)


if __name__ == "__main__":
    run(Flawed(**params(flaw="never picks")))
