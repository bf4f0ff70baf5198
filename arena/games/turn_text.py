"""A turn in plain words, for a language model. A game's own part is `View.describe`."""

from collections.abc import Sequence

from arena.games.game import Event, Variant, View


def turn_text(variant: Variant, view: View, events: Sequence[Event], legal: Sequence[str]) -> str:
    """Tell what happened since the seat's last turn, the position, and the legal actions as they must be answered."""
    names = [f"Seat {seat}" + " (you)" * (seat == view.seat) for seat in range(variant.players)]
    happened = [line for event in events if (line := variant.narrate(event, names))]
    sections = [
        [f"You are Seat {view.seat} of {variant.players} in a game of {variant.spec}. Seats count clockwise from 0."],
        ["What has just happened:", *happened] if happened else [],
        ["The position:", view.describe(names)],
        ["Your legal actions, one a line. Answer with one of them, exactly as it is written:", *legal],
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)
