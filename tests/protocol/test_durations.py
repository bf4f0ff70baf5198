import pytest

from arena.games.errors import ArenaError
from arena.protocol.durations import parse_duration


@pytest.mark.parametrize(
    ("text", "seconds"),
    [("90s", 90), ("2H", 7200), ("1h30m", 5400), (" 1 h 30 min ", 5400), ("1.5 hours", 5400), ("1d", 86400)],
)
def test_a_length_of_time_is_read_as_people_type_it(text, seconds):
    assert parse_duration(text) == seconds


@pytest.mark.parametrize("text", ["", "2", "h", "-2h", "1h30", "2 months", "1,5h", "nan s", "9" * 400 + "s"])
def test_anything_else_is_refused_with_examples(text):
    with pytest.raises(ArenaError, match="90s, 45m"):
        parse_duration(text)
