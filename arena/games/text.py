"""The one decoder for every text file that people save."""

import codecs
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


def decode_text(data: bytes, what: str) -> str:
    """Return the text with plain line ends and no byte order mark. `what` names the file in errors."""
    for encoding in _likely_encodings(data):
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            # Files that were joined keep their marks in the middle.
            return text.replace("\ufeff", "").replace("\r\n", "\n").replace("\r", "\n")
    raise MalformedError(f"{what} is not a text file; save it as plain text in UTF-8")


def unpasted(text: str) -> str:
    """Drop what pasting from a page or a chat adds: code fences and no-break spaces. Lines keep their numbers."""
    return _FENCE.sub("", text).replace("\u00a0", " ")


def read_text(path: Path, most_bytes: int) -> str:
    """Read and decode a file, refusing one that is missing, unreadable or too large."""
    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise MalformedError(f"cannot read {path}: {cause}; check the path") from None
    if len(data) > most_bytes:
        raise MalformedError(f"{path} is larger than the limit of {most_bytes:,} bytes")
    return decode_text(data, str(path))
