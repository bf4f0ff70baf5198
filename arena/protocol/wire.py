"""The little of protobuf's wire format that is written by hand, to join messages that are already serialised."""

from functools import lru_cache

_LENGTH_DELIMITED = 2
_LAST_FIELD = 2**29 - 1


@lru_cache(maxsize=16384)
def header(field: int, length: int) -> bytes:
    """Return the tag and the length that precede a nested message."""
    if not 1 <= field <= _LAST_FIELD:
        raise ValueError(f"protobuf has no field number {field}")
    return _varint(field << 3 | _LENGTH_DELIMITED) + _varint(length)


def _varint(number: int) -> bytes:
    groups = []
    while number > 0x7F:
        groups.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*groups, number])
