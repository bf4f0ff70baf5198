import tomllib

import pytest

from arena.games.errors import MalformedError
from arena.games.toml import parse_toml

NOISE = "a." * 50 + "[{" * 50 + "f" * 200
LONG_KEY = "a." * 8 + "a = 1"
STRINGS = [
    '""',
    "''",
    f'"{NOISE}"',
    f"'{NOISE}'",
    f'"\\"{NOISE}#"',
    '"\\\\"',
    "'\\'",
    "\"'''\"",
    f'"""\n{NOISE}\\\n""{NOISE}\\"""{NOISE}"""',
    f"'''\n{NOISE}''\n{NOISE}\\'''",
    '"""a""""',
    '"""a"""""',
    "'''a''''",
    '""""""',
]


@pytest.mark.parametrize("string", STRINGS, ids=range(len(STRINGS)))
def test_strings_and_comments_may_hold_anything_and_hide_nothing(string):
    text = f"x = [{string}, {string}] # {NOISE} '''\ny = {string}\n"
    assert parse_toml(text) == tomllib.loads(text)
    for hidden in (text + LONG_KEY, f"x = {{y = {string}, {LONG_KEY}}}"):
        with pytest.raises(MalformedError, match="dotted parts"):
            parse_toml(hidden)


@pytest.mark.parametrize(
    "text",
    ["a." * 7 + "a = 1.5", "x = " + "[" * 8 + "]" * 8, "x = 0x" + "f" * 98, "x = [" + "1.5, [2.5], " * 99 + "]"],
    ids=lambda text: text[:12],
)
def test_a_text_within_the_limits_reads_as_any_toml(text):
    assert parse_toml(text) == tomllib.loads(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n" + LONG_KEY, r"more than 8 dotted parts \(at line 2\)"),
        ("\"a\" . 'b'\t." * 8 + "c = 1", "dotted parts"),
        ("[[" + "a." * 8 + "a]]", "dotted parts"),
        ("x = " + "[\n" * 9 + "]" * 9, r"nested more than 8 deep \(at line 9\)"),
        ("x = " + "{a = " * 9 + "1" + "}" * 9, "nested more than 8 deep"),
        ("x = 0x" + "f" * 99, "longer than 100 characters"),
        ("x = 0b" + "1_" * 99 + "1", "longer than 100 characters"),
        ('x = "open', "Unterminated string"),
    ],
    ids=lambda text: text[:12],
)
def test_a_text_of_a_costly_shape_is_refused_with_its_line(text, cause):
    with pytest.raises(MalformedError, match=cause):
        parse_toml(text)
