"""From a roster's bytes to its people."""

from contextlib import suppress
from dataclasses import replace

from arena.games.errors import MalformedError
from arena.games.text import decode_text, is_unicode, unpasted
from arena.league.rosters.encodings import LEGACY, WESTERN, checked_encoding, is_western, samples
from arena.league.rosters.errors import EncodingError, RosterError
from arena.league.rosters.people import check_names, find_people
from arena.league.rosters.roster import Roster
from arena.league.rosters.tables import split_table

MOST_BYTES = 5 * 1024 * 1024
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


def read_roster(data: bytes, column: str | None = None, encoding: str | None = None) -> Roster:
    """Return the people that a file lists, or raise RosterError. `column` is the heading over their names."""
    if len(data) > MOST_BYTES:
        raise RosterError(f"The file is larger than {MOST_BYTES >> 20} MB, so it is not a roster.")
    if data.startswith(_WORKBOOKS):
        raise RosterError("The file is a workbook. Save it as CSV, in UTF-8.")
    try:
        if encoding:
            roster = _read_as_told(data, column, checked_encoding(encoding))
        elif is_unicode(data):
            roster = _read(data, column, None)
        else:
            roster = _read_legacy(data, column)
    except MalformedError:
        raise RosterError(
            f"The file is not text{f' in {encoding}' if encoding else ''}. Save it as CSV, in UTF-8."
        ) from None
    check_names(roster)
    return roster


def _read(data: bytes, column: str | None, encoding: str | None) -> Roster:
    text = unpasted(decode_text(data, "the roster", encoding))
    roster = find_people(split_table(text, column), column)
    return replace(roster, encoding=encoding) if encoding else roster


def _read_as_told(data: bytes, column: str | None, encoding: str) -> Roster:
    if is_unicode(data) and not data.isascii() and not encoding.startswith("utf"):
        raise RosterError(f"The file is in Unicode, and reading it as {encoding} would garble it. Name no encoding.")
    return _read(data, column, encoding)


def _read_legacy(data: bytes, column: str | None) -> Roster:
    """Read it in every likely encoding, and accept it only if the choice makes no difference to the names."""
    readings: dict[str, list[str]] = {}
    failure: RosterError | None = None
    for encoding in LEGACY:
        try:
            with suppress(MalformedError):
                roster = _read(data, column, encoding)
                if not readings and all(name.isascii() for name in roster.names):
                    return replace(roster, encoding_assumed=True)
                readings[encoding] = roster.names
        except RosterError as error:
            if not column or column.isascii():  # Then no other encoding would find the column either.
                raise
            failure = failure or error
    if not readings:
        raise failure or MalformedError()
    if not is_western(readings):
        raise EncodingError(samples(readings))
    return replace(_read(data, column, WESTERN), encoding_assumed=True)
