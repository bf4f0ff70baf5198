"""Charges a job for computing and for sleeping, but not for waiting on a busy host."""

from arena.hosting.sandbox.meters import Usage


class Stopwatch:
    """CPU time is read from the kernel. Sleep is sampled: each look that finds the job asleep counts for its tick."""

    def __init__(self, sleep_rate: float) -> None:
        self._sleep_rate = sleep_rate
        self._cpu_at_start = self._cpu_seconds = 0.0
        self.asleep = 0.0
        self.waited = 0.0
        """Counted in ticks, so that time in which the observer itself stood still is nobody's fault."""

    @property
    def cpu(self) -> float:
        return self._cpu_seconds - self._cpu_at_start

    @property
    def charged(self) -> float:
        return self.cpu + self.asleep * self._sleep_rate

    def restart(self) -> None:
        """Start from nothing. CPU time that has not been read yet is charged from here on."""
        self._cpu_at_start, self.asleep, self.waited = self._cpu_seconds, 0.0, 0.0

    def read(self, cpu_seconds: float) -> None:
        self._cpu_seconds = max(cpu_seconds, self._cpu_seconds)

    def look(self, usage: Usage, tick: float) -> None:
        self.read(usage.cpu_seconds)
        self.waited += tick
        if not usage.runnable:
            self.asleep += tick
