"""Prints data on stdout and notes on stderr, with users' text only as text."""

import json
import re
import sys

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Replace the characters that a terminal would obey rather than show."""
    return _CONTROL.sub("\ufffd", text.replace("\r\n", "\n"))


def say(text: str = "") -> None:
    """Print a result, on stdout."""
    print(printable(text), flush=True)


def note(text: str) -> None:
    """Print a remark or an error, on stderr."""
    print(printable(text), file=sys.stderr, flush=True)


def print_json(data: object) -> None:
    print(json.dumps(data, indent=2), flush=True)
