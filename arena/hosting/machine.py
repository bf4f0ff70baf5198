"""What this machine has for bots."""

import resource
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

_MOST_OPEN_FILES = 65536


@cache
def machine_memory() -> int:
    """Return the bytes of memory, or the limit of a container or a service if that is lower."""
    limits = [int(psutil.virtual_memory().total)]
    with suppress(OSError):
        own = Path(Path("/proc/self/cgroup").read_text().rpartition("::")[2].strip().lstrip("/"))
        files = [Path("/sys/fs/cgroup", group, "memory.max") for group in (own, *own.parents)]
        for file in (*files, Path("/sys/fs/cgroup/memory/memory.limit_in_bytes")):
            with suppress(OSError, ValueError):
                limits.append(int(file.read_text()))
    return min(limits)


@cache
def allow_open_files() -> int:
    """Raise this process's limit on open files as far as it may go, and return it. A running bot takes a dozen."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _MOST_OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _MOST_OPEN_FILES)
    if 0 <= soft < wanted:
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
            return wanted
    return soft if soft > 0 else _MOST_OPEN_FILES
