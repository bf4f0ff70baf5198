"""Notes reach the records of every local command, each at its own move."""

import pytest

from arena.games.records import read_record_file
from arena.games.replay import choices
from tests.harness import FIRST, write_bot

NOTING = f"turn.attach_note(turn.legal[0])\n{FIRST}"


@pytest.mark.parametrize(
    "command",
    [
        ["play", "house:random", "--deals", 1, "--record"],
        ["league", "house:random", "--deals", 1, "--record"],
        ["compare", "house:heuristic", "--max-deals", 2, "--save"],
    ],
    ids=lambda command: command[0],
)
def test_records_hold_a_note_for_each_decision(shell, tmp_path, command):
    file = tmp_path / "games.jsonl"
    shell.run(command[0], "shithead", write_bot(tmp_path, "noting", NOTING), *command[1:], file, "--seed", 1)
    records = list(read_record_file(file))
    assert any(record.notes() for record in records)
    for record in records:
        seats = [seat for seat, bot in enumerate(record.bots) if "noting" in bot]
        state, actions = record.variant.start(record.deal()), record.actions()
        assert record.notes() == {len(c.earlier): c.played for seat in seats for c in choices(state, actions, seat)}
