"""A running bot, as the referee sees it."""

import asyncio
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from arena.hosting.builds.programs import Program
from arena.hosting.bundles.parameters import parameter_environment
from arena.hosting.errors import HostError
from arena.hosting.limits import Limits
from arena.hosting.sandbox.detection import Sandbox
from arena.hosting.sandbox.jobs import Job
from arena.hosting.sandbox.supervisor import Supervisor
from arena.hosting.tools import required_tool


class BotProcess(Supervisor):
    """Starts a bot that will dial the referee on `socket` or `frames`. It and all its descendants end together."""

    def __init__(
        self,
        program: Program,
        socket: Path,
        sandbox: Sandbox,
        limits: Limits,
        frames: Path | None = None,
        variables: Mapping[str, str] | None = None,
    ):
        if (tool := required_tool(program.command)) and shutil.which(tool, path=sandbox.search_path) is None:
            raise HostError(f"this bot needs `{tool}`, which this machine lacks; install it and put it on PATH")
        passed = {name: os.environ[name] for name in program.passed_variables if name in os.environ} | {
            **(variables or {})
        }
        job = Job(
            program.folder, program.command, limits, socket, passed | parameter_environment(program.params), frames
        )
        super().__init__(sandbox.enclose(job))
        self._program = program  # Keeps its folder in the cache.
        self.exit = asyncio.wrap_future(self.ended)
        """Resolves to why the bot ended, or to HostError if the host failed."""
        self.exit.add_done_callback(lambda done: done.cancelled() or done.exception())  # Or asyncio logs it as unread.

    async def stop(self, grace: float = 0.0) -> None:
        """Give the bot `grace` seconds to exit, then kill whatever is left of it."""
        try:
            if grace > 0:
                await asyncio.wait([self.exit], timeout=grace)
        finally:
            self.kill()
        await asyncio.wait([self.exit])
