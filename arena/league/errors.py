"""Refusals that the fronts give a status of their own. Any other ArenaError is a bad request."""

from arena.games.errors import ArenaError


class NotFoundError(ArenaError):
    """What was asked for does not exist."""


class UnauthenticatedError(ArenaError):
    """The caller sent no token, or one that does not work."""


class ForbiddenError(ArenaError):
    """The caller may not do this."""


class LimitError(ArenaError):
    """The request is over a limit or a quota."""
