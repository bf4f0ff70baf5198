"""Tells whether the names in a file that is not Unicode can be read in only one way."""

import codecs
import re
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import pairwise

from arena.league.rosters.errors import RosterError

WESTERN = "windows-1252"
_RIVALS = (
    *("windows-1250", "windows-1251", "windows-1253", "windows-1254", "windows-1255", "windows-1256"),
    *("mac-roman", "cp932", "gbk", "cp949", "big5"),
)
# These make other plausible letters of ë or ä, so as rivals they would put every Western file in doubt.
_RARE = ("windows-1257", "cp850")
LEGACY = (WESTERN, *_RIVALS, *_RARE)

_CHARACTER_SET = re.compile(r"utf-(8|16|32)|ascii|cp\d|iso|mac|koi|gb|big5|euc|shift|tis")
_SAMPLES = 3


def checked_encoding(name: str) -> str:
    """Return a name that `bytes.decode` takes. Python also has codecs that are no character sets, such as `hex`."""
    try:
        if _CHARACTER_SET.match(codecs.lookup(name.strip()).name):
            return name.strip().lower()
    except (LookupError, ValueError):
        pass
    raise RosterError(f"{name[:60]!r} is not an encoding. The usual ones are utf-8, {', '.join(LEGACY)}.")


def is_western(readings: Mapping[str, Sequence[str]]) -> bool:
    """Say whether Windows-1252 gives plausible names, and no rival gives other plausible ones."""
    plausible = _plausible(readings)
    return WESTERN in plausible and all(plausible.get(rival) in (None, plausible[WESTERN]) for rival in _RIVALS)


def samples(readings: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    """Return a few names of each different reading: those that tell it from the others."""
    distinct: dict[tuple[str, ...], str] = {}
    for encoding, names in (_plausible(readings) or readings).items():
        distinct.setdefault(tuple(names), encoding)
    agreed = set.intersection(*map(set, distinct)) if len(distinct) > 1 else set()
    return {
        encoding: [name for name in names if not name.isascii() and name not in agreed][:_SAMPLES]
        for names, encoding in distinct.items()
    }


def _plausible(readings: Mapping[str, Sequence[str]]) -> dict[str, Sequence[str]]:
    return {encoding: names for encoding, names in readings.items() if all(map(_is_plausible, names))}


def _is_plausible(name: str) -> bool:
    """Say whether a name reads well. A wrong encoding makes symbols, mixed alphabets, or capitals within words."""
    for word in re.split(r"[\x00-@\[-`{-\x7f’]+", name[:200]):
        if word.isascii():
            continue
        if not word.isalpha() or not unicodedata.is_normalized("NFKC", word):
            return False
        if len({unicodedata.name(letter, "").startswith("LATIN") for letter in word}) > 1:
            return False
        if any(a.islower() and b.isupper() and not b.isascii() for a, b in pairwise(word)):
            return False
    return True
