"""Tells an author whose engine is plain Python that it is slower than a server's."""

import os
from functools import cache

from arena.cli.rendering.output import note
from arena.install.compiled import why_plain


@cache
def note_if_slow() -> None:
    """Say so once, unless plain Python was asked for."""
    if (cause := why_plain()) and os.environ.get("ARENA_COMPILE") != "0":
        note(
            f"The engine runs as plain Python here, as {cause}. That is about ten times slower than on a server, so a "
            "bot that searches may be late here and in time there. To mend it, install a C compiler with Python's "
            "headers, and then Card Arena again, with pip's --force-reinstall."
        )
