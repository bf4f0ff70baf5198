"""The one reader of TOML that people write.

tomllib needs memory quadratic in the parts of a dotted key, recurses into nested values, and makes numbers too long to
print. A limit on size stops none of that, so the text's shape is checked first.
"""

import re
import tomllib
from typing import Any, Final

from arena.games.errors import MalformedError

MOST_KEY_PARTS: Final = 8
MOST_DEPTH: Final = 8
LONGEST_WORD: Final = 100

# A string that is never closed runs to the end of its line or of the text, and tomllib stops there too.
_TOKEN: Final = re.compile(
    r"""
      "{3} (?: [^"\\] | \\. | "(?!"") )*+ "{0,5}
    | '{3} (?: [^'] | '(?!'') )*+ '{0,5}
    | " (?: [^"\\\n] | \\. )*+ "?
    | ' [^'\n]*+ '?
    | \# [^\n]*+
    | (?P<word> [\w-]++ )
    | (?P<mark> [][{}.,=\n] )
    """,
    re.VERBOSE | re.DOTALL,
)


def parse_toml(text: str) -> dict[str, Any]:
    """Return the text's table, or raise MalformedError with the cause and its line."""
    _check_shape(text)
    try:
        return tomllib.loads(text)
    except ValueError as error:
        cause, at, place = str(error).rpartition(" (at ")  # The cause may quote a key of any length.
        raise MalformedError(f"{cause[:200]}{at}{place}") from None


def _check_shape(text: str) -> None:
    parts, depth = 1, 0
    for token in _TOKEN.finditer(text):
        if mark := token["mark"]:
            parts = parts + 1 if mark == "." else 1
            depth += (mark in "[{") - (mark in "]}")
        if parts > MOST_KEY_PARTS:
            cause = f"a key has more than {MOST_KEY_PARTS} dotted parts"
        elif depth > MOST_DEPTH:
            cause = f"lists or tables are nested more than {MOST_DEPTH} deep"
        elif len(token["word"] or "") > LONGEST_WORD:
            cause = f"a key or a number is longer than {LONGEST_WORD} characters"
        else:
            continue
        line = 1 + text.count("\n", 0, token.start())
        raise MalformedError(f"{cause} (at line {line})")
