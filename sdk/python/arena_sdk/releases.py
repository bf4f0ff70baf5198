"""Tells an author when the server's rules are not this SDK's.

The bot plays on regardless: the legal actions come from the server, and other variants may not have changed.
"""

import re
import sys

from arena import __version__
from arena.games.errors import VariantError
from arena.games.variants import parse_spec
from arena.protocol.v1 import referee_pb2 as pb

_REMEDY = "Install the SDK that the server's home page offers."


def rules_mismatch(spec: str, rules_version: int | None = None) -> str | None:
    """Return how a variant of the server's differs from what this SDK knows, and the remedy."""
    try:
        own = parse_spec(spec).rules_version
    except VariantError:
        return f"The server's rules are newer than this SDK, which does not know {spec:.200}. {_REMEDY}"
    if not rules_version or rules_version == own:
        return None
    return (
        f"The server's rules are {'newer' if rules_version > own else 'older'} than this SDK: it plays {spec:.200} "
        f"by rules version {rules_version}, and the SDK has version {own}. {_REMEDY}"
    )


def release_mismatch(server_version: str) -> str | None:
    """Return a warning if the server is of a later release."""
    if _numbers(server_version) <= _numbers(__version__):
        return None
    return f"The server ({server_version}) is newer than this SDK ({__version__}), and its rules may be too. {_REMEDY}"


def _numbers(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]


class RulesCheck:
    """Checks the variant of each message, and prints each mismatch once."""

    def __init__(self) -> None:
        self._seen: dict[tuple[str, int], str | None] = {}

    def mismatch(self, variant: pb.Variant) -> str | None:
        key = variant.spec, variant.rules_version
        if key not in self._seen:
            self._seen[key] = rules_mismatch(*key)
            if self._seen[key]:
                print(self._seen[key], file=sys.stderr)
        return self._seen[key]
