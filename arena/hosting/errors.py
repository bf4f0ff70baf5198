"""What can go wrong in hosting. Each class says whose fault it is."""

from arena.games.errors import ArenaError


class BundleError(ArenaError):
    """An upload that cannot be a bot. The author's fault."""


class BuildError(ArenaError):
    """A bot whose requirements or build command failed. The author's fault."""

    def __init__(self, message: str, log: str = "") -> None:
        super().__init__(message)
        self.log = log


class HostError(ArenaError):
    """This machine failed. Never charged to a bot, and worth another try."""
