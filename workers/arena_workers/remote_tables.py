"""A worker's process for the tables with remote bots. They mostly wait, so they must not hold the worker itself."""

import asyncio
import sys
import threading

from arena.hosting.sandbox.detection import detect_sandbox
from arena.league.jobs.remote_loop import RemoteLoop
from arena.processes.daemons import Daemon, await_database
from arena.settings import load_settings


def play_remote_tables(daemon: Daemon) -> None:
    settings = load_settings()
    loop, ended = RemoteLoop(await_database(settings), detect_sandbox(), settings), threading.Event()
    daemon.interrupt, daemon.wind_up = loop.interrupt, ended.wait
    try:
        asyncio.run(loop.run())
    finally:
        ended.set()


if __name__ == "__main__":
    Daemon(f"remote tables of {sys.argv[1]}").run(play_remote_tables)
