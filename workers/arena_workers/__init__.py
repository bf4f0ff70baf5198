"""The Celery app and its thin tasks over the league."""

from arena.processes.supervision import pause_collector_if_supervised

pause_collector_if_supervised()
