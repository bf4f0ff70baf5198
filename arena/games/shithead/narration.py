"""Commentary on a game: one line for each event."""

from collections.abc import Sequence
from typing import Final

from arena.games.game import Event
from arena.games.scene import ScoreUnits
from arena.games.shithead.rules import Rules

_LINES: Final = {
    "dealt": "{who} is dealt {cards}.",
    "dealt-face-up": "{who} is dealt {cards} face up.",
    "ready": "{who} chooses face-up cards.",
    "face-up": "{who} lays {cards} face up.",
    "start": "{who} starts.",
    "play": "{who} plays {cards}.",
    "jump": "{who} jumps in with {cards}.",
    "pass": "{who} could jump in, and does not.",
    "flip": "{who} flips a face-down card: {cards}.",
    "draw": "{who} draws {cards}.",
    "skip": "{who} is skipped.",
    "reverse": "{who} reverses the direction of play.",
}
_BETWEEN_TWO: Final = {
    "exchange": "{who} must trade a best card for one of {other}'s worst.",
    "give": "{who} gives {cards} to {other}.",
    "attack": "{who} attacks {other}.",
}


def ordinal(place: int) -> str:
    return str(place) + {1: "st", 2: "nd", 3: "rd"}.get(place, "th")


def cards_counted(count: int) -> str:
    return "1 card" if count == 1 else f"{count} cards"


def narrate(rules: Rules, event: Event, names: Sequence[str]) -> str:
    kind, cards = event.kind, " ".join(event.cards)
    who = names[event.seat] if event.seat >= 0 else ""
    if kind in _LINES:
        return _LINES[kind].format(who=who, cards=cards)
    if kind == "hand-ended":
        return _result(rules, event.numbers, names)
    if kind == "pickup":
        taken = f"{cards_counted(len(event.cards))}: {cards}" if cards else "nothing, and loses the turn"
        return f"{who} picks up {taken}."
    number = int(event.numbers[0]) if event.numbers else 0
    if kind in _BETWEEN_TWO:
        return _BETWEEN_TWO[kind].format(who=who, cards=cards, other=names[number])
    return {
        "hand-started": f"Hand {number + 1}: {who} deals.",
        "burn": f"{who} burns the pile of {cards_counted(number)}.",
        "out": f"{who} is out {ordinal(number)}" + (" and wins the hand." if rules.first_out_wins else "."),
        "turn-limit": f"The hand is stopped at the limit of {number} turns.",
        "left": f"{who} is left with {cards_counted(number)}.",
    }.get(kind, "")


def _result(rules: Rules, points: tuple[float, ...], names: Sequence[str]) -> str:
    if rules.first_out_wins:
        penalties = [f"{penalty:.0f} for {names[seat]}" for seat, penalty in enumerate(points)]
        return f"The hand is over. Penalties: {', '.join(penalties)}."
    order = sorted(range(len(points)), key=lambda seat: -points[seat])
    scores = ", ".join([f"{round(points[seat], 2):+g} for {names[seat]}" for seat in order])
    loser = f", and {names[order[-1]]} is the Shithead" if points[order[-1]] == -1 else ""
    return f"The hand is over{loser}. Place scores: {scores}."


def score_units(rules: Rules) -> ScoreUnits:
    if rules.first_out_wins:
        places = "from +1 for the fewest to −1 for the most. Hands won break a tie"
        return ScoreUnits("Penalty points", f"The score is the place by penalty points, {places}.")
    places = "from +1 for first out to −1 for last"
    return ScoreUnits("Place scores", f"The score is the mean of the hands' place scores, which run {places}.")
