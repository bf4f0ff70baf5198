"""The manual's tables leave out no public name of the SDK."""

import re
from random import Random

import pytest

import arena_sdk
from arena.games.deals import RandomDeal
from arena.games.shithead import SeatView
from arena.games.variants import default_specs, parse_spec
from arena_sdk import Bot, Client, Result, Turn, rl
from tests.docs.pages import page

MANUAL = "docs/bots.md"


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
    # A view's samples are reached through the turn, and its to_dict is told with pickling.
    assert public_names(thing) - names_under(heading) <= {"sample_state", "sample_holding", "to_dict"}


def test_the_manual_names_everything_that_the_sdk_exports():
    assert [name for name in arena_sdk.__all__ if f"`{name}`" not in page(MANUAL)] == []


def test_the_manual_gives_every_size_field_and_member_of_the_encoder():
    text = page("docs/learning.md")
    for encoder in map(rl.Encoder, default_specs()):
        assert f"| `{encoder.variant.spec}` | {len(encoder.actions)} | {encoder.size} |" in text
        assert [name for name in encoder.fields if f"`{re.sub('[0-9]', 'N', name)}`" not in text] == []
        assert [name for name in dir(encoder) if not name.startswith("_") and f"`{name}" not in text] == []
