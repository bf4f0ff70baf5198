"""Runs the Python in docs/learning.md, and checks its tables against the encoder."""

import json
import re

from arena.games.records import record_game
from arena.games.variants import DEFAULT_SPECS, parse_spec
from arena_sdk import play_games, rl
from tests.games.mixes import deal_of, played_game
from tests.sdk.pages import code_blocks, page

PAGE = "docs/learning.md"


def test_the_code_runs(tmp_path, monkeypatch):
    variant = parse_spec("shithead")
    record = record_game(variant, deal_of(1), played_game(variant, 1)[1], ["champion", "rival"])
    (tmp_path / "games.jsonl").write_text(json.dumps(record.to_json()))
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in code_blocks(PAGE):
        if language == "python":
            exec(code, names)
    assert names["rows"]
    assert play_games("sheepshead:hands=1", [names["Policy"]], seed=1)


def test_the_page_gives_every_size_field_and_member():
    text = page(PAGE)
    for encoder in map(rl.Encoder, DEFAULT_SPECS):
        assert f"| `{encoder.variant.spec}` | {len(encoder.actions)} | {encoder.size} |" in text
        assert [name for name in encoder.fields if f"`{re.sub('[0-9]', 'N', name)}`" not in text] == []
        assert [name for name in dir(encoder) if not name.startswith("_") and f"`{name}" not in text] == []
