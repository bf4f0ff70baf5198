"""Refusals that the fronts give a status of their own. Any other ArenaError is a bad request."""

from arena.games.errors import ArenaError


class NotFoundError(ArenaError):
    pass


class UnauthenticatedError(ArenaError):
    pass


class ForbiddenError(ArenaError):
    pass


class LimitError(ArenaError):
    pass
