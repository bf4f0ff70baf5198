"""An error whose cause and remedy can be shown apart, as `arena doctor` shows them."""

from arena.games.errors import ArenaError


class RemediableError(ArenaError):
    """A failure whose message is the cause, a full stop and the remedy. With no remedy, it is the cause as given."""

    def __init__(self, *args: object, remedy: str = "") -> None:
        """Take any exception's arguments as the cause, since the SDK's released errors do."""
        super().__init__(*args)
        self.cause, self.remedy = str(self), remedy
        if remedy:
            self.args = (f"{self.cause}. {remedy}",)
