"""Bots for the tests of comparisons, reviews and replayed turns."""

FUSSY = """
import zlib
turn.memory["story"] = turn.memory.get("story", "") + repr([(e.kind, e.seat, e.cards) for e in turn.events])
known = (turn.memory["story"], turn.game, turn.rng.random(), sorted(turn.view.hand))
return turn.legal[zlib.crc32(repr(known).encode()) % len(turn.legal)]
"""
"""Its choice hangs on everything that a replayed turn has to reproduce."""
