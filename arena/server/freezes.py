"""Tells a frozen child from one that is only short of CPU time."""

import psutil

_STOPPED_SECONDS, _ASLEEP_SECONDS, _SPINNING_SECONDS = 5.0, 60.0, 120.0
_STOPPED = (psutil.STATUS_STOPPED, psutil.STATUS_TRACING_STOP)
_WAITING_FOR_HOST = (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP)


class FreezeDetector:
    """Adds up the time since a child's last heartbeat, by how the child spent it.

    It counts the supervisor's samples and reads no clock, so a machine that was suspended has lost no time. Nor
    does waiting for a core or a disk count.
    """

    def __init__(self, pid: int) -> None:
        self._pid = pid
        self._stopped = self._asleep = 0.0
        self._cpu_at_first: float | None = None

    def sample(self, seconds: float) -> str | None:
        """Take one sample, which stands for so many seconds. Return how the child is frozen, if it is."""
        try:
            process = psutil.Process(self._pid)
            status, cpu = process.status(), sum(process.cpu_times()[:2])
        except psutil.Error:
            return None
        if self._cpu_at_first is None:
            self._cpu_at_first = cpu
        if status in _STOPPED:
            self._stopped += seconds
        elif status not in _WAITING_FOR_HOST:
            self._asleep += seconds
        if self._stopped >= _STOPPED_SECONDS:
            return f"stopped for {_STOPPED_SECONDS:.0f} s"
        if self._asleep >= _ASLEEP_SECONDS:
            return f"silent for {_ASLEEP_SECONDS:.0f} s"
        if cpu - self._cpu_at_first >= _SPINNING_SECONDS:
            return f"silent for {_SPINNING_SECONDS:.0f} s of CPU time"
        return None
