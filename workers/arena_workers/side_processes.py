"""Starts a worker's assistant and its process for remote tables, whenever they are needed."""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

from arena.processes.supervision import SUPERVISED

_LOOK_SECONDS = 1.0
_FROZEN_LOOKS = 5


def keep_running(module: str, worker_id: str, is_needed: Callable[[], bool]) -> None:
    """Each process follows its standard input, and so ends with the worker. It ends by itself when it is idle."""
    command = [sys.executable, "-P", "-m", module, worker_id, SUPERVISED]
    while True:
        time.sleep(_LOOK_SECONDS)
        if is_needed():
            with (
                suppress(OSError),
                subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as child,
            ):
                _wait_unless_frozen(child)


def _wait_unless_frozen(child: "subprocess.Popen[bytes]") -> None:
    """Wait for it to end, and kill it if it has been stopped, since it may hold the database's write lock."""
    stopped = 0
    while child.poll() is None:
        time.sleep(_LOOK_SECONDS)
        stopped = stopped + 1 if psutil.Process(child.pid).status() == psutil.STATUS_STOPPED else 0
        if stopped >= _FROZEN_LOOKS:
            child.kill()
