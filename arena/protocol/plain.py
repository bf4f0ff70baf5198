"""Between messages and plain Python data."""

from datetime import datetime
from typing import Any

from google.protobuf.message import Message
from google.protobuf.timestamp_pb2 import Timestamp


def to_plain(message: Message) -> dict[str, Any]:
    """Return every field under its .proto name; an absent one is None, and a time is RFC 3339 text."""
    data: dict[str, Any] = {}
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        if field.is_repeated:
            data[field.name] = [_value(item) for item in value]
        elif field.has_presence and not message.HasField(field.name):
            data[field.name] = None
        else:
            data[field.name] = _value(value)
    return data


def _value(value: object) -> object:
    if isinstance(value, Timestamp):
        return value.ToJsonString()
    return to_plain(value) if isinstance(value, Message) else value


def timestamp(moment: datetime) -> Timestamp:
    message = Timestamp()
    message.FromDatetime(moment)
    return message
