"""What a bot printed: bounded while it is collected, and harmless when it is shown."""

import re
import threading

# Control characters, and the marks that reverse the direction of the text around them.
_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,32}m")
_GAP_BYTES = 64  # Room for the line that stands for the missing middle.


def harmless(text: str) -> str:
    """Return `text` without anything that a terminal would obey."""
    return _UNSAFE.sub("\ufffd", _COLOUR.sub("", text).replace("\r\n", "\n").replace("\r", "\n"))


class Log:
    """Keeps the start and the end of a stream. One thread may write while another reads."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._half = max(1, (limit - _GAP_BYTES) // 2)
        self._head = b""
        self._tail = b""
        self._total = 0
        self._lock = threading.Lock()

    def write(self, data: bytes) -> None:
        with self._lock:
            room = self._half - len(self._head)
            self._head += data[:room]
            self._tail = (self._tail + data[max(room, len(data) - self._half) :])[-self._half :]
            self._total += len(data)

    def text(self) -> str:
        """Return valid text that takes at most the limit in UTF-8."""
        with self._lock:
            head, tail, total = self._head, self._tail, self._total
        if total == len(head) + len(tail):
            head = tail = _cleaned(head + tail)
            if len(head) <= self._limit:
                return head.decode()
        # A replacement character is longer than the byte that it stands for, so cut again.
        start = _cleaned(head)[: self._half].decode(errors="ignore")
        end = _cleaned(tail)[-self._half :].decode(errors="ignore")
        return f"{start}\n[... cut: {total:,} bytes in all ...]\n{end}"


def _cleaned(data: bytes) -> bytes:
    return harmless(data.decode(errors="replace")).encode()
