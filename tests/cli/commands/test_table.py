import signal
import subprocess

import httpx

from tests.harness import write_bot
from tests.table.pages import next_request

SPEC = "sheepshead:hands=1,all_pass=leaster"


def heed_ctrl_c():
    """A test run in the background would pass on that it ignores the signal."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_own_bots_play_with_their_parameters_and_a_crash_is_told_on_the_page_and_in_the_terminal(shell, tmp_path):
    prelude = "from arena_sdk import params\nMOOD = params(mood='calm')['mood']"
    write_bot(tmp_path / "moody", "bot", "assert MOOD == 'calm', MOOD\nreturn turn.legal[0]", prelude)
    bots = [tmp_path / "moody", f"{tmp_path / 'moody'}:mood=cross"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with shell.spawn("table", SPEC, *bots, "--seed", 1, "--no-browser", preexec_fn=heed_ctrl_c, **pipes) as table:
        try:
            address = table.stdout.readline().strip()
            assert address.startswith("http://127.0.0.1:")
            with httpx.Client(base_url=address, trust_env=False, timeout=120) as page:
                report = page.post("/game?number=1", json={"do": "look"}).json()
                assert {"moody", "moody:mood=cross", "You"} < {*report["names"]}
                while not report["adviser"]:
                    report = page.post("/game?number=1", json=next_request(report)).json()
                assert report["notices"][0] == "moody:mood=cross has forfeited, and house:heuristic plays its cards."
                (warning,) = page.get("/replay/frames?game=1").json()["warnings"]
                assert warning.startswith("moody:mood=cross forfeited")
                page.post("/new")
                assert "Another game" in page.post("/game?number=1", json={"do": "look"}).text
        finally:
            table.send_signal(signal.SIGINT)
        assert "AssertionError: cross" in table.stderr.read()
    assert table.returncode == 0


def test_one_seat_is_kept_for_you(shell):
    refusal = shell.refusal("table", "shithead", "house:random", "house:search")
    assert "seats you and 1 more, and 2 bots were given" in refusal
