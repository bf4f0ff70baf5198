"""Errors that are shown to people as they are. Every layer raises these or their subclasses."""

from collections.abc import Iterable


class ArenaError(Exception):
    """A failure whose message names the cause and, where there is one, the remedy."""


class VariantError(ArenaError):
    """A spec or variant file that names no playable game."""


class MalformedError(ArenaError):
    """Text that is not a card, an action or a record."""


class IllegalActionError(ArenaError):
    """A well-formed action that the rules forbid here; the message says which rule."""


def unknown(what: str, given: str, valid: Iterable[str]) -> str:
    """Word the refusal of an unknown name, pointing to the nearest valid one."""
    from difflib import get_close_matches  # Rarely needed, and every bot process imports this module.

    names = list(valid)
    shown = given if len(given) <= 60 else given[:60] + "…"
    nearest = get_close_matches(shown.lower(), names, n=1, cutoff=0.0)
    if not nearest:
        return f"unknown {what} {shown!r}"
    choices = f" (valid: {', '.join(names)})" if 1 < len(names) <= 16 else ""
    return f"unknown {what} {shown!r}; did you mean {nearest[0]!r}?{choices}"
