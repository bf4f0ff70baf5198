"""What the supervisor tells the server and the site process."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple, Self

from arena.server.listening import Listening


class LaunchPlan(NamedTuple):
    listening: Listening
    workers: int
    site_socket: Path
    """Where the server reaches the site process."""

    def to_json(self) -> str:
        return json.dumps([asdict(self.listening), self.workers, str(self.site_socket)])

    @classmethod
    def from_json(cls, text: str) -> Self:
        listening, workers, site_socket = json.loads(text)
        return cls(Listening(**listening), workers, Path(site_socket))
