"""The log that the supervisor's children share."""

import json
import logging
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from logging.handlers import RotatingFileHandler
from pathlib import Path

_LOG_BYTES, _OLD_LOGS = 10 * 1024 * 1024, 2


class _LogFile(RotatingFileHandler):
    def handleError(self, record: logging.LogRecord) -> None:
        """Drop a line that a full disk will not take. If it is a warning, it still reaches the terminal."""


class SharedLog:
    """One rotating file of JSON lines. Warnings and errors are also passed to `alert`."""

    def __init__(self, path: Path, alert: Callable[[str], None]) -> None:
        path.parent.mkdir(mode=0o700, exist_ok=True)
        self.path = path
        self._file = _LogFile(path, maxBytes=_LOG_BYTES, backupCount=_OLD_LOGS, encoding="utf-8")
        self._alert = alert

    def write(self, process: str, line: str, level: str = "info") -> dict[str, str]:
        """Log a line and return its entry. One that is not our JSON, such as a library's or a crash's, is wrapped."""
        entry = {"time": datetime.now(UTC).isoformat(timespec="milliseconds"), "level": level, "process": process}
        try:
            entry |= json.loads(line) if line.startswith('{"time"') else {"event": line}
        except ValueError:
            entry["event"] = line
        self._file.handle(logging.makeLogRecord({"msg": json.dumps(entry)}))
        if entry["level"] != "info":
            with suppress(OSError):  # The terminal may have gone, and the children's pipes must still be read.
                self._alert(": ".join(filter(None, (process, entry["event"], entry.get("cause")))))
        return entry

    def close(self) -> None:
        with suppress(OSError):
            self._file.close()
