"""What the long-running processes share: the server, the scheduler and the workers."""

import logging
import os
import signal
import sys
import threading
import time
from collections.abc import Callable

from arena.games.errors import ArenaError
from arena.logs import log_as_json

SUPERVISED = "--supervised"
_LAST_SECONDS = 4.0


def run_daemon(name: str, main: Callable[[], None]) -> None:
    log_as_json(name)
    if SUPERVISED in sys.argv:
        threading.Thread(target=_follow_supervisor, daemon=True).start()
    try:
        main()
    except ArenaError as error:
        logging.getLogger("arena").error(str(error))
        sys.exit(1)


def _follow_supervisor() -> None:
    """The supervisor holds the other end of stdin, which closes however it ends: even by kill -9."""
    while os.read(0, 1):
        pass
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_LAST_SECONDS)
    os._exit(1)
