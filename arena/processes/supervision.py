"""What the supervisor and its children agree on. It imports little, so that the children are started early."""

import gc
import signal
import sys

SUPERVISED = "--supervised"


def stop_signals() -> list[signal.Signals]:
    """Return the signals that stop a process. A closed terminal's SIGHUP is one, except under nohup."""
    hang_up = [] if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else [signal.SIGHUP]
    return [signal.SIGINT, signal.SIGTERM, *hang_up]


def pause_collector_if_supervised() -> None:
    """Keep the collector off until `Daemon` starts: searching what the imports load takes a fifth of their time."""
    if SUPERVISED in sys.argv:
        gc.disable()
