"""How large a bot may be, and what it may use."""

from dataclasses import dataclass

MB = 1024 * 1024

MAX_PACKED_BYTES = 100 * MB
MAX_UNPACKED_BYTES = 500 * MB
MAX_FILES = 10_000
MAX_PATH_BYTES = 512
MAX_REQUIREMENTS = 300

# A built bot also holds its requirements and whatever its build made.
MAX_BUILT_PACKED_BYTES = 300 * MB
MAX_BUILT_BYTES = 1000 * MB
MAX_BUILT_FILES = 50_000

MAX_CACHE_BYTES = 4096 * MB
MAX_CACHE_PROGRAMS = 500
REQUIREMENTS_KEPT_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class Limits:
    """What one bot, or one build, may use, all its processes together."""

    memory_mb: int = 1024
    processes: int = 64
    threads: int = 256
    open_files: int = 256
    scratch_mb: int = 64
    log_bytes: int = 64 * 1024
    build_seconds: float = 300.0
