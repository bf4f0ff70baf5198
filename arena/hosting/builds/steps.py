"""Runs one step of a build to its end, against the clock."""

from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar

from arena.hosting.errors import HostError
from arena.hosting.logs import Log
from arena.hosting.sandbox.jobs import Enclosure
from arena.hosting.sandbox.stopwatch import Stopwatch
from arena.hosting.sandbox.supervisor import Ending, Supervisor

_TICK_SECONDS = 0.1
_BACKSTOP_FACTOR, _BACKSTOP_SECONDS = 5, 60

called_off: ContextVar[Callable[[], bool]] = ContextVar("called_off", default=lambda: False)
"""Set by a caller that may stop wanting the build. The step then ends with HostError."""


def run_step(enclosure: Enclosure, log: Log, charge_sleep: bool = True) -> Ending:
    """Return how the step ended. The caller closes the enclosure, once it has taken the result."""
    step = Supervisor(enclosure)
    try:
        return _timed(step, enclosure.job.limits.build_seconds, charge_sleep)
    finally:
        step.kill()
        step.ended.exception()  # Waits until its processes have gone.
        log.write(step.log.text().encode())


def _timed(step: Supervisor, allowed: float, charge_sleep: bool) -> Ending:
    """Wait for the step to end, or to use up its time."""
    watch = Stopwatch(sleep_rate=1.0 if charge_sleep else 0.0)
    while True:
        with suppress(TimeoutError):
            return step.ended.result(_TICK_SECONDS)
        if called_off.get()():
            raise HostError("the build was called off")
        watch.look(step.usage(), _TICK_SECONDS)
        if watch.charged > allowed or watch.waited > _BACKSTOP_FACTOR * allowed + _BACKSTOP_SECONDS:
            return Ending(f"took more than {allowed:g} seconds")
