"""The processes of `arena up`: the supervisor, and the server that holds the public ports."""

from arena.processes.supervision import pause_collector_if_supervised

pause_collector_if_supervised()
