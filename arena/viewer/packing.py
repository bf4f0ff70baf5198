"""Packs frames as JSON for static/frames.js."""

from collections.abc import Iterable, Sequence

from arena.games.replay import Frame


def seat_marks(players: int) -> list[str]:
    """Return the names to narrate with. The page puts the real ones in, so a bot called AS is not drawn as a card."""
    return [f"{{{seat}}}" for seat in range(players)]


def pack_frames(frames: Sequence[Frame], moves: Iterable[int] | None = None) -> dict[str, object]:
    """Number the frames by `moves`, or from 0. Most of a scene is as it was, so each distinct part is sent once."""
    parts: dict[object, int] = {}
    packed = []
    for move, frame in zip(range(len(frames)) if moves is None else moves, frames, strict=True):
        scene = frame.scene
        shown = [parts.setdefault(part, len(parts)) for part in (scene.facts, scene.middle, *scene.seats)]
        packed.append((move, scene.hand, frame.mover, frame.lines, shown))
    return {"parts": list(parts), "frames": packed}
