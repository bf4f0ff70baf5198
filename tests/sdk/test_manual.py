"""Runs the Python in docs/bots.md and the README, and checks the manual's tables against the SDK."""

import re
from random import Random

import pytest

import arena_sdk
from arena.games.deals import RandomDeal
from arena.games.shithead import SeatView
from arena.games.variants import parse_spec
from arena_sdk import Bot, Client, Result, Turn, play_games
from tests.sdk.pages import code_blocks, page

MANUAL = "docs/bots.md"


def test_the_code_in_the_manual_and_the_readme_runs(arena, tmp_path, monkeypatch, capsys):
    blocks = [code for name in (MANUAL, "README.md") for language, code in code_blocks(name) if language == "python"]
    (tmp_path / "first.py").write_text(blocks[0])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ARENA_HOME", str(arena.home))
    names, bots = {"__name__": "manual"}, set()
    for code in blocks:
        exec(code, names)
        bots |= {value for value in names.values() if isinstance(value, type) and Bot in value.__bases__}

    assert len(bots) >= 4
    for bot in bots:
        for spec in ("sheepshead:hands=1", "shithead-trumps"):
            play_games(spec, [bot], seed=1)
    assert "first" in [entry.bot for entry in arena.admin.ladder("shithead") if entry.matches]
    assert re.search(r"Seat 0 scored \S+ in 6 plays", capsys.readouterr().out)


def public_names(thing):
    names = {*dir(thing), *getattr(thing, "__annotations__", ())} - set(dir(tuple))
    return {name for name in names if not name.startswith(("_", "raw_"))}


def names_under(heading):
    """Return the first word of everything that a section sets as code."""
    section = page(MANUAL).split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return set(re.findall(r"(?<![\w`\")])`(\w+)", section))


def a_view(spec):
    return parse_spec(spec).start(RandomDeal(Random(1))).view(0)


@pytest.mark.parametrize(
    ("heading", "thing"),
    [
        ("Bot", Bot),
        ("Turn", Turn),
        ("SheepsheadView", a_view("sheepshead")),
        ("ShitheadView", a_view("shithead")),
        ("ShitheadView", SeatView),
        ("Events and memory", Result),
        ("Events and memory", arena_sdk.Event),
        ("Client", Client),
    ],
)
def test_the_manual_names_every_public_member(heading, thing):
    # A view's sample_state is reached through the turn, and its to_dict is told with pickling.
    assert public_names(thing) - names_under(heading) <= {"sample_state", "to_dict"}


def test_the_manual_names_everything_that_the_sdk_exports():
    assert [name for name in arena_sdk.__all__ if f"`{name}`" not in page(MANUAL)] == []
