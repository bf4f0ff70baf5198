"""Files of records, whose variants may be files too."""

import os
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Final

from arena.games.errors import ArenaError, MalformedError
from arena.games.game import Variant
from arena.games.records import Record, read_records
from arena.games.text import read_text
from arena.games.variant_files import load_variant

MAX_FILE_BYTES: Final = 512 * 1024 * 1024


def read_record_file(file: Path) -> Iterator[Record | ArenaError]:
    """Yield each record or, in its place, the reason that it cannot be read. `-` is standard input."""

    def find_variant(text: str) -> Variant:
        beside = os.path.join(file.parent, text)
        return load_variant(beside if text.lower().endswith(".toml") and os.path.isfile(beside) else text).variant

    path = Path("/dev/stdin") if str(file) == "-" else file
    records = read_records(read_text(path, MAX_FILE_BYTES), find_variant)
    first = next(records, None)
    if first is None:
        raise MalformedError(f"{file} holds no record; `arena play --record FILE` writes some")
    return chain([first], records)
