"""Narrates a recorded game as text: each hand's cards as dealt, then the commentary."""

from collections.abc import Iterator
from typing import Any

from arena.games.checking import Check
from arena.games.records import Record
from arena.games.replay import frames
from arena.protocol.scenes import table_lines


class Narration:
    """One game of a record file, with all cards open or as one seat saw it."""

    def __init__(self, number: int, record: Record, check: Check, seat: int | None) -> None:
        self.number, self.record, self.check, self.seat = number, record, check, seat
        self.frames = frames(record.variant, record.deal(), check.actions, seat)

    def to_json(self) -> dict[str, Any]:
        return {
            "game": self.number,
            "variant": self.record.variant.spec,
            "seat": self.seat,
            "bots": self.record.bots,
            "finished": self.check.scores is not None,
            "scores": self.check.scores,
            "frames": [frame.to_json() for frame in self.frames],
        }

    def lines(self) -> Iterator[str]:
        viewpoint = "with all cards open" if self.seat is None else f"as seat {self.seat} saw it"
        yield f"Game {self.number}: {self.record.variant.spec}, {viewpoint}"
        for seat, bot in enumerate(self.record.bots or ()):
            yield f"  Seat {seat} is {' '.join(bot.split())}"
        number = 0
        for frame in self.frames:
            number = 0 if frame.action is None else number + 1
            if frame.action is None:
                yield from ("", *frame.lines[:1])
                yield from (f"    {line}" for line in frame.lines[1:])
                yield from ("", *table_lines(frame.scene), "")
            else:
                # As `replay turn --action` counts. A seat does not see every action, so its view has no numbers.
                label = f"{number:>4}. " if self.seat is None else "  "
                yield from (label + line for line in frame.lines[:1] or [frame.action] * (self.seat is None))
                yield from (f"{'':{len(label)}}  {line}" for line in frame.lines[1:])
        # Who is to act, and how, would tell one seat of another's cards.
        is_secret = self.check.scores is None and self.seat not in (None, self.check.to_move)
        yield f"\nThe game is {'unfinished' if is_secret else self.check.standing()}."
