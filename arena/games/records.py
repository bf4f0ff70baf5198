"""Records: one game as JSON, exported by the arena or typed in by a person."""

import json
import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import chain
from pathlib import Path
from typing import Any, Final, NamedTuple

from arena.games.actions import clean_note
from arena.games.deals import Deal
from arena.games.errors import ArenaError, MalformedError, unknown
from arena.games.game import Layout, Variant
from arena.games.layouts import ListedDeal, read_layout, stack_deck
from arena.games.replay import steps
from arena.games.text import read_text, unpasted
from arena.games.variant_files import load_variant
from arena.games.variants import parse_spec

FORMAT_VERSION: Final = 1
MOST_JSON_ERRORS: Final = 1000
"""`json` counts lines from the top of the file for every error, so a file full of them takes quadratic time."""
MAX_FILE_BYTES: Final = 512 * 1024 * 1024
_KEYS: Final = ("format_version", "variant", "rules_version", "bots", "scores", "hands")
_NOTES_KEY: Final = "decision_notes"
_CONTENT: Final = re.compile(r"[^\s,]")
_RECORD_START: Final = re.compile(r'(?<![,\[]\n)^\{|(?<=\n)\{.*"variant"', re.MULTILINE | re.IGNORECASE)
"""Where to read on after invalid JSON: a line that opens a record, not a hand of the broken one."""


class RecordedHand(NamedTuple):
    layout: Layout
    actions: list[str]
    """Every action, forced ones too. Those of a typed record are as typed, and may be illegal."""
    chance: bytes = b""
    """As `Deal.chance` gave it, for a game that has more chance than its shuffles."""

    def to_json(self) -> dict[str, Any]:
        return {**self.layout, **({"chance": self.chance.hex()} if self.chance else {}), "actions": self.actions}


@dataclass(frozen=True)
class Record:
    """A game's cards and actions. Its hands are whole decks; `check_record` judges the actions."""

    variant: Variant
    hands: list[RecordedHand]
    bots: list[str] | None = None
    """By seat."""
    scores: list[float] | None = None
    rules_version: int | None = None
    extra: dict[str, Any] = field(default_factory=dict)
    """Any other keys, which are kept as they are."""

    def actions(self) -> list[str]:
        return [action for hand in self.hands for action in hand.actions]

    def notes(self) -> dict[int, str]:
        """Return the bots' notes by the index of the action in `actions()`, or raise MalformedError."""
        notes, indexes = self.extra.get(_NOTES_KEY, {}), set(map(str, range(len(self.actions()))))
        if not isinstance(notes, dict) or not all(key in indexes and type(notes[key]) is str for key in notes):
            raise MalformedError(
                f'"{_NOTES_KEY}" must give texts by the index of an action, from 0, such as {{"3": "a weak hand"}}'
            )
        return {int(index): clean_note(text) for index, text in notes.items()}

    def deal(self) -> ListedDeal:
        decks = [stack_deck(self.variant, number, hand.layout) for number, hand in enumerate(self.hands)]
        return ListedDeal(decks, chances=[hand.chance for hand in self.hands])

    def to_json(self) -> dict[str, Any]:
        known = {
            "format_version": FORMAT_VERSION,
            "variant": self.variant.spec,
            "rules_version": self.rules_version,
            "bots": self.bots,
            "scores": self.scores,
        }
        hands = [hand.to_json() for hand in self.hands]
        stated = {key: value for key, value in known.items() if value is not None}
        return {**stated, **self.extra, "hands": hands}


def record_game(
    variant: Variant,
    deal: Deal,
    actions: Sequence[str],
    bots: Sequence[str] | None = None,
    notes: Mapping[int, str] | None = None,
) -> Record:
    """Return the record of a game from its deal and all of its actions, forced ones too."""
    state = variant.start(deal, logged=False)
    by_hand: dict[int, list[str]] = defaultdict(list)
    for action in steps(state, actions):
        by_hand[state.hand].append(str(action))
    hands_dealt = len(state.results) + (not state.finished)
    hands = [
        RecordedHand(
            variant.lay_out(number, deal.shuffle(number, variant.deck())),
            by_hand[number],
            deal.chance(number) if variant.draws_chance else b"",
        )
        for number in range(hands_dealt)
    ]
    scores = state.scores() if state.finished else None
    extra = {_NOTES_KEY: {str(index): text for index, text in notes.items()}} if notes else {}
    return Record(variant, hands, None if bots is None else list(bots), scores, variant.rules_version, extra)


def read_record_file(file: Path) -> Iterator[Record | ArenaError]:
    """Apply `read_records` to a file, or to standard input for `-`. A record's variant may be a file beside it."""

    def find_variant(text: str) -> Variant:
        beside = os.path.join(file.parent, text)
        return load_variant(beside if text.lower().endswith(".toml") and os.path.isfile(beside) else text).variant

    path = Path("/dev/stdin") if str(file) == "-" else file
    records = read_records(read_text(path, MAX_FILE_BYTES), find_variant)
    first = next(records, None)
    if first is None:
        raise MalformedError(f"{file} holds no record; `arena play --record FILE` writes some")
    return chain([first], records)


def read_records(text: str, find_variant: Callable[[str], Variant] = parse_spec) -> Iterator[Record | ArenaError]:
    """Yield each record of a file or, in its place, the reason that it cannot be read."""
    for data in _json_records(unpasted(text)):
        try:
            yield data if isinstance(data, ArenaError) else parse_record(data, find_variant)
        except ArenaError as error:
            yield error


def _json_records(text: str) -> Iterator[object]:
    """Yield the JSON of each record, or an error: there may be one, one a line, or a list of them."""
    decoder = json.JSONDecoder(parse_constant=_refuse_constant)
    found = _CONTENT.search(text)
    line, counted, errors = 1, 0, 0
    while found:
        start = found.start()
        line, counted = line + text.count("\n", counted, start), start
        if errors == MOST_JSON_ERRORS:
            yield MalformedError(f"{errors:,} records are not valid JSON, so nothing from line {line} on was read")
            return
        try:
            data, end = decoder.raw_decode(text, start)
        except (ValueError, RecursionError) as error:
            errors += 1
            yield _json_error(error, line)
            found = _RECORD_START.search(text, start + 1)
            continue
        yield from data if isinstance(data, list) else [data]
        found = _CONTENT.search(text, end)


def _refuse_constant(name: str) -> None:
    raise ValueError(f"{name} is no number")


def _json_error(error: Exception, line: int) -> MalformedError:
    cause = "it is nested too deeply" if isinstance(error, RecursionError) else str(error)
    if isinstance(error, json.JSONDecodeError):
        cause = f"{error.msg} (line {error.lineno}, column {error.colno})"
    return MalformedError(
        f"the record from line {line} is not valid JSON: {cause}; check its quotes, commas and brackets"
    )


def parse_record(data: object, find_variant: Callable[[str], Variant] = parse_spec) -> Record:
    """Return the record that decoded JSON holds, or raise an ArenaError that says what is amiss."""
    keys = _keys(data, "a record", ("variant", "hands", "scores"))
    version = _whole_number(keys, "format_version")
    if version is not None and version > FORMAT_VERSION:
        raise MalformedError(f"the record has format version {version}; upgrade the arena to read it")
    spec, hands = keys.get("variant"), keys.get("hands")
    if not isinstance(spec, str):
        raise MalformedError('a record needs a "variant": the spec of its game, as `arena variants` lists them')
    variant = find_variant(spec)
    if not isinstance(hands, list) or not hands:
        raise MalformedError('a record needs "hands", a list with the cards and actions of each hand')
    if len(hands) > variant.hands:
        raise MalformedError(
            f"hand {variant.hands + 1}: the game is over, since {variant.spec} has hands={variant.hands}; "
            f"for a longer one set hands={len(hands)} in the variant"
        )
    return Record(
        variant,
        [_hand(variant, number, hand) for number, hand in enumerate(hands)],
        _by_seat(keys, "bots", variant.players, (str,), "names"),
        _by_seat(keys, "scores", variant.players, (int, float), "numbers"),
        _whole_number(keys, "rules_version"),
        {key: value for key, value in keys.items() if key not in _KEYS},
    )


def _keys(data: object, what: str, expected: Sequence[str]) -> dict[str, Any]:
    """Return a JSON object with its keys in lower case.

    Other keys are welcome, unless one looks like a misspelling of a key that is absent.
    """
    if not isinstance(data, dict):
        raise MalformedError(f'{what} must be a JSON object, with keys such as "{expected[0]}"')
    keys = {str(key).strip().lower(): value for key, value in data.items()}
    for name in expected:
        if name not in keys and (near := get_close_matches(name, keys, n=1, cutoff=0.8)):
            raise MalformedError(unknown("key", near[0], [name]))
    return keys


def _hand(variant: Variant, number: int, data: object) -> RecordedHand:
    try:
        keys = _keys(data, "a hand", ("cards", "actions"))
        actions = keys.get("actions", [])
        if not isinstance(actions, list) or not all(isinstance(action, str) for action in actions):
            raise MalformedError('"actions" must be a list of texts, such as ["pass", "pick"]')
        return RecordedHand(read_layout(variant, number, keys), actions, _chance(variant, keys.get("chance")))
    except MalformedError as error:
        raise MalformedError(f"hand {number + 1}: {error}") from None


def _chance(variant: Variant, typed: object) -> bytes:
    if not variant.draws_chance or (typed is None and variant.deck()):
        return b""
    if not (isinstance(typed, str) and re.fullmatch(r"([0-9a-fA-F]{2}){1,64}", typed)):
        raise MalformedError('"chance" must be the hexadecimal digits from which the hand\'s random events follow')
    return bytes.fromhex(typed)


def _whole_number(keys: Mapping[str, Any], key: str) -> int | None:
    value = keys.get(key)
    if value is None:
        return None
    digits = str(value).removesuffix(".0")
    if not digits.isdecimal() or len(digits) > 9:
        raise MalformedError(f'"{key}" must be a whole number')
    return int(digits)


def _by_seat(keys: Mapping[str, Any], key: str, players: int, types: tuple[type, ...], what: str) -> list[Any] | None:
    value = keys.get(key)
    if value is None:
        return None
    if not isinstance(value, list) or len(value) != players or any(type(v) not in types for v in value):
        raise MalformedError(f'"{key}" must be a list of {players} {what}, one a seat')
    return value
