"""One short record of each variant, as the first release exported it. Never rewrite the file."""

import json
from pathlib import Path

GOLDEN_FILE = Path(__file__).with_name("golden_records.jsonl")


def golden(preset):
    """Return a fresh copy of the JSON of this preset's record."""
    records = map(json.loads, GOLDEN_FILE.read_text().splitlines())
    return next(record for record in records if record["variant"].partition(":")[0] == preset)
