"""The one decoder for every text file that people save."""

import codecs
import io
import os
import re
from pathlib import Path

from arena.games.errors import MalformedError

# UTF-32's little-endian mark starts with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_FENCE = re.compile(r"^```\w*[ \t]*$", re.MULTILINE)
_PIECE_BYTES = 64 * 1024


def _likely_encodings(data: bytes) -> tuple[str, ...]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return (encoding,)
    # Unmarked UTF-16 shows in the zero half of its first character.
    if data[1:2] == b"\0":
        return ("utf-16-le",)
    if data[:1] == b"\0":
        return ("utf-16-be",)
    return ("utf-8", "cp1252")


def is_unicode(data: bytes) -> bool:
    """Say whether `decode_text` can read this without assuming Windows-1252."""
    try:
        data.decode(_likely_encodings(data)[0])
    except UnicodeDecodeError:
        return False
    return True


def decode_text(data: bytes, what: str, encoding: str | None = None) -> str:
    """Return the text with plain line ends and no byte order mark. `what` names the file in errors."""
    for candidate in (encoding,) if encoding else _likely_encodings(data):
        try:
            text = data.decode(candidate)
        except UnicodeError:
            continue
        if "\0" not in text:
            # Files that were joined keep their marks in the middle.
            return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    raise MalformedError(f"{what} is not a text file; save it as plain text in UTF-8")


def unpasted(text: str) -> str:
    """Drop what pasting from a page or a chat adds: code fences and no-break spaces. Lines keep their numbers."""
    return _FENCE.sub("", text).replace("\u00a0", " ")


def read_bytes(path: Path, most_bytes: int) -> bytes:
    """Read a file or a pipe, refusing one that is missing, unreadable or too large.

    It is read in pieces, because `read(n)` reserves n bytes however small the file is.
    """
    data = io.BytesIO()
    try:
        with path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size  # A pipe says 0.
            while max(size, data.tell()) <= most_bytes and (piece := file.read(_PIECE_BYTES)):
                data.write(piece)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise MalformedError(f"cannot read {path!s:.500}: {cause}; check the path") from None
    if max(size, data.tell()) > most_bytes:
        raise MalformedError(f"{path} is larger than the limit of {most_bytes:,} bytes")
    return data.getvalue()


def read_text(path: Path, most_bytes: int) -> str:
    return decode_text(read_bytes(path, most_bytes), str(path))
