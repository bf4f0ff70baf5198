"""`arena watch` and its server, without a browser."""

import json
import shutil
import subprocess
import sys
import sysconfig
import threading

import httpx
import pytest

from arena.games.errors import MalformedError
from arena.install.authors_package import package_files
from arena.viewer.local_server import LocalServer
from arena.viewer.pages import HEADERS
from arena.viewer.watching import RecordViewer
from tests.harness import FIRST, write_bot
from tests.viewer.recorded import recorded
from tests.web.cast import MARKUP

SPEC = "sheepshead:hands=1"
WITHOUT_THE_SERVER = """
import sys
sys.path[:0] = [sys.argv[1]]
sys.path.append(sys.argv[2])
sys.modules.update(dict.fromkeys(["celery", "fastapi", "jinja2", "sqlalchemy", "starlette"]))
from arena.cli.main import app
app(sys.argv[3:])
"""


@pytest.fixture(scope="module")
def local():
    """Serves a sound game, an unreadable one, one with an illegal action, and one with spoilt faults."""
    illegal, spoilt = recorded(SPEC, 1), recorded(SPEC, 2)
    illegal.hands[0].actions[8] = "pick"
    spoilt.extra["faults"] = [{"seat": 9, "kind": "late", "forfeit": True, "when": 0}]
    records = [recorded(SPEC, bots=[MARKUP] * 5), MalformedError(MARKUP), illegal, spoilt]
    with LocalServer(RecordViewer(records, MARKUP)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        with httpx.Client(base_url=server.address, trust_env=False) as client:
            yield client
        server.shutdown()


@pytest.mark.parametrize("path", ["/", "/?game=1"])
def test_names_stay_text_under_the_policy_of_the_site(local, path):
    reply = local.get(path)
    assert "injected" in reply.text and "<b id=" not in reply.text
    assert all(reply.headers[name] == value for name, value in HEADERS.items())


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("/?game=5", 400, "are 1 to 4"),
        ("/?game=2", 400, "game 2: "),
        ("/?game=x", 400, "whole number"),
        ("/?page=2", 400, "no page 2"),
        ("/frames?game=1&seat=5", 400, "seats 0 to 4"),
        ("/static/%2e%2e/pages.py", 404, "no such page"),
    ],
)
def test_a_bad_address_gets_its_cause_as_plain_text(local, path, status, cause):
    reply = local.get(path)
    assert (reply.status_code, reply.headers["Content-Type"]) == (status, "text/plain; charset=utf-8")
    assert cause in reply.text


@pytest.mark.parametrize("header", [{"Host": "elsewhere.test"}, {"Origin": "http://elsewhere.test"}])
def test_a_request_for_another_site_is_refused(local, header):
    assert local.get("/", headers=header).status_code == 403


def test_a_flawed_record_is_shown_as_far_as_it_is_sound(local):
    illegal, spoilt = (local.get(f"/frames?game={number}").json() for number in (3, 4))
    assert (len(illegal["frames"]), illegal["scores"]) == (9, None)
    assert "hand 1, action 9" in illegal["warnings"][0]
    assert spoilt["scores"] and '"faults" must list' in spoilt["warnings"][0]


def test_the_command_refuses_what_it_cannot_show_or_should_not_overwrite(shell, tmp_path):
    file = tmp_path / "games.jsonl"
    file.write_text(json.dumps(recorded(SPEC).to_json()))
    assert "no game 2" in shell.refusal("watch", file, "--game", 2)
    assert "would overwrite the records" in shell.refusal("watch", file, "--save", file)


def test_the_command_names_a_game_that_it_leaves_out(shell, tmp_path):
    file = tmp_path / "games.jsonl"
    file.write_text(json.dumps(recorded(SPEC).to_json()) + '\n{"variant": "sheepshead",}\n')
    done = shell.run("watch", file, "--save", tmp_path / "game.html")
    assert "1 game cannot be read. The first is game 2: " in done.stderr
    assert "Saved game 1 in" in done.stdout


def test_compare_leads_to_its_games_and_they_name_their_faults(shell, tmp_path):
    bot = write_bot(tmp_path, "frail", f"assert not turn.view.hand[0].startswith('Q') or turn.seat\n{FIRST}")
    file, limits = tmp_path / "lost games.jsonl", ("--max-deals", 4, "--jobs", 1, "--seed", 1)
    done = shell.run("compare", SPEC, bot, "house:heuristic", "--save", file, *limits)
    assert f"arena watch '{file}'" in done.stdout
    first, *_, last = map(json.loads, file.read_text().splitlines())
    assert "faults" not in first
    assert [(fault["seat"], fault["kind"], fault["forfeit"]) for fault in last["faults"]] == [(0, "crashed", True)]


def test_the_authors_package_can_save_a_page(tmp_path):
    for name, path in package_files():
        if "_compiled" not in name and "_bundled" not in name:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(path, tmp_path / name)
    (tmp_path / "game.json").write_text(json.dumps(recorded(SPEC).to_json()))
    python = [sys.executable, "-SP", "-c", WITHOUT_THE_SERVER, tmp_path, sysconfig.get_path("purelib")]
    subprocess.run([*python, "watch", "game.json", "--save", "game.html"], cwd=tmp_path, check=True)
    assert 'id="replay"' in (tmp_path / "game.html").read_text()
