"""Games that are sound pass every check, and each check fails on a game that is broken for it."""

import re

import pytest

from arena.conformance.checks import CHECKS, outcome_of
from arena.conformance.trials import Trial
from arena.games.variants import parse_spec
from tests.kit.installing import GAMES, STARTER, changed

DICE, AUCTION = ((GAMES / f"{name}.py").read_text() for name in ("dice", "auction"))
PLAY = "        self.hands[seat].remove(card)\n"
DEAL = "        self.led: str | None = None\n"
HOLD = "    def may_hold("
LATE = "self.hand_number == 2"  # Loading a game plays its first hand.


def outcomes(spec, names=CHECKS):
    trial = Trial(parse_spec(spec), range(4))
    return {name: outcome_of(name, CHECKS[name], trial) for name in names}


@pytest.mark.parametrize(
    ("spec", "skipped"),
    [
        ("whist", []),
        ("auction", []),
        ("packed:cards=2,players=2", []),
        ("dice-6:Players=9", ["hidden cards", "conserved cards", "samples"]),
    ],
)
def test_a_sound_game_passes(site_packages, spec, skipped):
    site_packages.install_all()
    found = outcomes(spec)
    assert [each for each in found.values() if each.status == "failed"] == []
    assert [name for name, each in found.items() if each.status == "skipped"] == skipped


def starter(*pairs):
    return "whist", changed(STARTER, *pairs), "Starter"


def dice(*pairs):
    return "dice-6", changed(DICE, *pairs), "GAME"


def auction(*pairs):
    return "auction", changed(AUCTION, *pairs), "GAME"


def after(line, added):
    return starter(line, f"{line}        {added}\n")


def with_method(method):
    return starter(HOLD, f"    {method}\n\n{HOLD}")


BROKEN = [
    ("legal play", r"no legal action", starter("following or hand", f"following or ([] if {LATE} else hand)")),
    ("legal play", r"raised ZeroDivisionError in play \(__init__.py, line \d+\)", after(PLAY, f"1 / (not {LATE})")),
    ("legal play", r"seat 7", starter("winner, None", f"7 if {LATE} else winner, None")),
    ("legal play", r"one line", starter('f"play {card}"', 'f"play {card} "')),
    ("legal play", r"has a deque in `trail`", after(DEAL, "self.trail = __import__('collections').deque()")),
    ("legal play", r"in its piles", starter("self.taken += pile", "pass")),
    (
        "legal play",
        r"is accepted",
        dice("    def unshare", "    def apply(self, action):\n        self._play(action)\n\n    def unshare"),
    ),
    ("zero sum", r"do not sum to zero", with_method("def scores(self): return self.totals")),
    ("zero sum", r"beyond its score_limit of 0.1", with_method("score_limit = 0.1")),
    (
        "repeatable deals",
        r"never from `random`",
        starter(
            "    def deal(self) -> None:\n", "    def deal(self):\n        __import__('random').shuffle(self.stock)\n"
        ),
    ),
    ("other processes", r"Sort any set", starter("in following or hand", "in set(following or hand)")),
    ("copies", r"changes its original", dice("self.dice = self.dice.copy()", "pass")),
    (
        "copies",
        r"goes on differently",
        starter(
            DEAL,
            f"{DEAL}        self.won = self.tricks = [0] * 3\n",
            "        self.tricks = [0] * self.players\n",
            "",
            "self.tricks[winner] +=",
            "self.won[winner] +=",
        ),
    ),
    ("copies", r"a view changes", dice('{"die": self.dice[seat]}', '{"dice": self.dice}')),
    ("hidden cards", r"view of seat \d \(`next_card`\)", after(DEAL, "self.next_card = self.stock[-1]")),
    ("hidden cards", r"view of seat \d \(`aces`\)", after(DEAL, "self.aces = ['AS' in hand for hand in self.hands]")),
    (
        "hidden cards",
        r"events of seat \d: .Seat \d holds",
        after(PLAY, "self.say(f'Seat {seat} holds {self.hands[seat]}')"),
    ),
    ("hidden cards", r"is shown the hand of seat", with_method("hands = seat_pile(seen_by='all')")),
    (
        "hidden cards",
        r"legal actions of seat",
        starter(
            "in following or hand]",
            "in following or hand if card != max(hand) or len(following or hand) < 2 or self.stock[0] < 'J']",
        ),
    ),
    (
        "hidden cards",
        r"events of seat \d: 'discard",
        auction("    def guess", "    def seen_as(self, action):\n        return action\n\n    def guess"),
    ),
    (
        "conserved cards",
        r"more often than the deck",
        starter("self.played[seat].append(card)", "self.played[seat].append('AS')"),
    ),
    ("samples", r"leaves no way to deal", starter("seat is None or card[1] not in", "seat is not None and card[1] in")),
    (
        "samples",
        r"does not give back the view",
        auction("        self.bids = [rng", "        self.bidders = set()\n        self.bids = [rng"),
    ),
    ("replays", r"has no words", after(PLAY, "self.say('')")),
    ("house bots", r"house:heuristic chose 'fold'", auction("return legal[-1]", "return 'fold'")),
]


@pytest.mark.parametrize(("check", "cause", "game"), BROKEN, ids=[f"{check}: {cause}" for check, cause, _ in BROKEN])
def test_a_check_fails_on_a_game_that_is_broken_for_it(site_packages, check, cause, game):
    spec, source, attribute = game
    site_packages.install(spec.partition("-")[0], source, attribute)
    found = outcomes(spec, [check])[check]
    assert found.status == "failed"
    assert re.search(cause, found.detail), found.detail


def test_every_check_is_shown_to_fail():
    assert {check for check, _, _ in BROKEN} == set(CHECKS)


def test_what_the_rules_reveal_on_purpose_is_no_leak(site_packages):
    site_packages.install(*after(PLAY, "self.reveal(f'Seat {seat} has {self.hands[seat][:1]}')"))
    assert outcomes("whist", ["hidden cards"])["hidden cards"].status == "passed"
