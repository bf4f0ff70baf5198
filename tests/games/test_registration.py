"""Games are found by their entry points, and nothing outside a game names one."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from arena.games.errors import GameError, VariantError
from arena.games.families import require_unchanged
from arena.games.variants import default_specs, parse_spec, presets
from tests.kit.installing import STARTER

ROOT = Path(__file__).parents[2]
GAME = re.compile("sheepshead|shithead|dogfight", re.IGNORECASE)
NOT_SOURCE = re.compile(r"_pb2|__pycache__|_compiled|/migrations/|javascript/(schema\.js|messages\.d\.ts)")
"""Generated code, and what is stored."""
MAY_NAME = {
    "sdk/python/arena_sdk/__init__.py": r"\w+View",  # The documented names of their typed messages.
    "sdk/javascript/index.d.ts": r"(Sheepshead|Shithead)[A-Z]|^  \"sheepshead\",$",
    "arena/store/models/bots.py": "server_default=",  # What versions had before there was this column.
    "scripts/train_expert.py": ".",  # It trains the house bots of our own two families.
}


def test_nothing_outside_a_game_names_one():
    folders = ("arena", "workers", "sdk/python", "sdk/javascript", "sdk/package", "scripts")
    files = {
        path.relative_to(ROOT).as_posix() for each in folders for path in (ROOT / each).rglob("*") if path.is_file()
    }
    outside = sorted(name for name in files if not (GAME.search(name) or NOT_SOURCE.search(name)))
    lines = [(name, line) for name in outside for line in (ROOT / name).read_text(errors="replace").splitlines()]
    assert len(outside) > 300
    assert [
        (name, line) for name, line in lines if GAME.search(line) and not re.search(MAY_NAME.get(name, "$^"), line)
    ] == []


def test_importing_the_sdk_loads_no_game_and_no_metadata():
    code = "import sys, arena_sdk; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert [name for name in loaded if re.match(r"arena\.(games\.sh|kit)|importlib\.metadata", name)] == []


def test_an_installed_game_is_listed_and_opens_no_ladder(site_packages):
    site_packages.install_all()
    assert set(presets()) - set(default_specs()) == {"whist", "auction", "packed"}
    assert len(default_specs()) == 5


def test_a_family_may_judge_its_own_names_and_options(site_packages):
    site_packages.install_all()
    assert (parse_spec("Dice-8: Players = 3").spec, parse_spec("dice-8").family) == ("dice-8:Players=3", "dice-8")
    for spec, cause in (("dice-x", "how many sides"), ("dice-6:players=3", "only option"), ("whist-2", "unknown")):
        with pytest.raises(VariantError, match=cause):
            parse_spec(spec)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (
            "import nothing_of_the_kind",
            r"cannot be loaded: ModuleNotFoundError in <module> \(__init__.py, line 1\): No",
        ),
        ("def (", "cannot be loaded: SyntaxError"),
        ("Starter = 3", "is whist:Starter, which is no CardGame or Family"),
        (STARTER.replace("def legal", "def moves"), "has no method legal"),
        (
            STARTER.replace("self.turned[0][1]", "self.turned[1]"),
            r"raised IndexError in deal \(__init__.py, line \d+\)",
        ),
    ],
)
def test_a_broken_game_is_named_and_harms_no_other(site_packages, source, cause):
    site_packages.install(source=source)
    with pytest.raises(GameError, match=f"the game whist {cause}"):
        parse_spec("whist")
    assert len(default_specs()) == 5 and parse_spec("dogfight")


def test_two_packages_cannot_both_be_one_game(site_packages):
    site_packages.install()
    site_packages.install("rival")
    (site_packages.folder / "rival-1.0.dist-info/entry_points.txt").write_text(
        "[card_arena.games]\nwhist = rival:Starter"
    )
    with pytest.raises(GameError, match="installed twice, by the packages rival and whist"):
        parse_spec("whist")


def test_the_rules_version_follows_the_code_unless_the_game_states_one(site_packages):
    def version(source):
        site_packages.install(source=source)
        return parse_spec("whist").rules_version

    stated = STARTER.replace("    hands_per_game", "    rules_version = 2\n    hands_per_game")
    assert version(STARTER) == version(STARTER.replace("\n", "\r\n")) != version(STARTER.replace("789", "6789"))
    assert version(stated) == version(stated + "# A remark.\n") == 2


def test_a_change_under_a_running_process_is_noticed(site_packages):
    site_packages.install()
    parse_spec("whist")
    (site_packages.folder / "whist/README.md").write_text("No part of the rules.")
    require_unchanged("whist")
    (site_packages.folder / "whist/__init__.py").write_text(STARTER + "# A remark.\n")
    with pytest.raises(GameError, match="whist has been changed or removed since it was loaded"):
        require_unchanged("whist")
