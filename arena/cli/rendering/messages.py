"""Prints the server's replies as JSON."""

from collections.abc import Iterable

from google.protobuf.message import Message

from arena.cli.rendering.output import print_json
from arena.protocol.plain import to_plain


def print_message(message: Message) -> None:
    print_json(to_plain(message))


def print_messages(messages: Iterable[Message]) -> None:
    print_json([to_plain(message) for message in messages])
