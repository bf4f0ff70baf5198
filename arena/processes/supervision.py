"""What the supervisor and its children agree on. It imports little, so that the children are started early."""

import signal

SUPERVISED = "--supervised"


def stop_signals() -> list[signal.Signals]:
    """Return the signals that stop a process. A closed terminal's SIGHUP is one, except under nohup."""
    hang_up = [] if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN else [signal.SIGHUP]
    return [signal.SIGINT, signal.SIGTERM, *hang_up]
