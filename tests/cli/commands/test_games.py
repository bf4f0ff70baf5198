import json
import tomllib

import pytest
import typer

from arena.cli.commands.games import game_check, game_new
from arena.games.errors import ArenaError
from tests.kit.installing import STARTER, changed


def test_a_new_game_is_a_package_that_passes_the_checks(site_packages, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    game_new(tmp_path / "oh-hell")
    project = tomllib.loads((tmp_path / "oh-hell/pyproject.toml").read_text())["project"]
    assert project["entry-points"] == {"card_arena.games": {"oh-hell": "oh_hell:OhHellGame"}}
    with pytest.raises(ArenaError, match="Install the game first: pip install -e /"):
        game_check("oh-hell")
    game_new(tmp_path / "whist")
    site_packages.install("whist", (tmp_path / "whist/src/whist/__init__.py").read_text(), "WhistGame")
    capsys.readouterr()
    game_check("./whist:players=4", games=2, as_json=True)
    report = json.loads(capsys.readouterr().out)
    assert (report["variant"], report["ok"], report["checks"][0]["status"]) == ("whist:players=4", True, "passed")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        *[(name, "cannot name a game") for name in ("Whist", "9men", "a b", "a--b", "a:b", "é")],
        *[(name, "is taken") for name in ("random", "class", "numpy", "arena", "dogfight", "shithead-fast")],
    ],
)
def test_a_name_that_would_not_work_is_refused(tmp_path, name, cause):
    with pytest.raises(ArenaError, match=cause):
        game_new(tmp_path / name)
    assert not any(tmp_path.iterdir())


def test_a_game_that_raises_fails_with_its_line(site_packages, capsys):
    site_packages.install(source=changed(STARTER, "self.tricks[winner] += 1", "self.trick[winner] += 1"))
    with pytest.raises(typer.Exit):
        game_check("whist")
    said = capsys.readouterr()
    assert said.out.startswith("FAILED  legal play: the game whist raised AttributeError in end_trick")
    assert "self.trick[winner] += 1" in said.err
