"""The bytes that are written by hand: protobuf headers that join serialised messages, and hosted bots' frames."""

from typing import Final

FRAMES_VARIABLE: Final = "ARENA_REFEREE_FRAMES"
"""Holds the path of the socket for frames."""
VARIANTS_VARIABLE: Final = "ARENA_VARIANTS"
"""Holds the specs that a hosted bot is about to play, one a line."""
LENGTH_BYTES: Final = 4
_LENGTH_DELIMITED: Final = 2
_LAST_FIELD: Final = 2**29 - 1
_LOW: Final = 16
_SHORT: Final = 1024
_SMALL: Final = 64
"""What is encoded is kept for fields, lengths and numbers below these."""
_BYTES: Final = [bytes([number]) for number in range(128)]
_HEADERS: Final[list[bytes | None]] = [None] * (_LOW * _SHORT)
_NUMBERS: Final[list[bytes | None]] = [None] * (_LOW * _SMALL)


def header(field: int, length: int) -> bytes:
    """Return the tag and the length that precede a nested message."""
    if not (0 <= field < _LOW and 0 <= length < _SHORT):
        return _header(field, length)
    key = field * _SHORT + length
    known = _HEADERS[key]
    if known is None:
        known = _HEADERS[key] = _header(field, length)
    return known


def number_field(field: int, number: int) -> bytes:
    """Return a field whose value is an unsigned integer or an enum's number."""
    if not (0 <= field < _LOW and 0 <= number < _SMALL):
        return tag(field) + varint(number)
    key = field * _SMALL + number
    known = _NUMBERS[key]
    if known is None:
        known = _NUMBERS[key] = tag(field) + varint(number)
    return known


def _header(field: int, length: int) -> bytes:
    return tag(field, _LENGTH_DELIMITED) + varint(length)


def tag(field: int, wire_type: int = 0) -> bytes:
    """Return what precedes a field's value. The default wire type is that of a varint."""
    if not 1 <= field <= _LAST_FIELD:
        raise ValueError(f"protobuf has no field number {field}")
    return varint(field << 3 | wire_type)


def varint(number: int) -> bytes:
    if number < 0:
        raise ValueError(f"a varint cannot be {number}")
    if number <= 0x7F:
        return _BYTES[number]
    groups = bits = 0
    while number > 0x7F:
        groups |= (number & 0x7F | 0x80) << bits
        number, bits = number >> 7, bits + 8
    return (groups | number << bits).to_bytes(bits // 8 + 1, "little")


def framed(message: bytes) -> bytes:
    """Return a serialised PlayRequest or PlayResponse with its length before it.

    Frames carry the Play stream between a worker and the Python SDK that it mounts, and spare each bot gRPC's import
    and threads. Both ends are always of one release, so they are no part of the public protocol.
    """
    return len(message).to_bytes(LENGTH_BYTES, "big") + message
