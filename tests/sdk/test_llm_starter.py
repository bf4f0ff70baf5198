"""The starter that asks a language model, against an endpoint of our own on loopback."""

import json
import re
import runpy
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from arena.cli.commands.bot_new import write_starter
from arena.games.actions import Action
from arena.games.variants import parse_spec
from arena.install.resources import resource
from tests.harness import needs_sandbox
from tests.sdk.local_play import play

KEY = "sk-a-key-that-must-stay-secret"
SPEC = "sheepshead:hands=1"
reading = SimpleNamespace(**runpy.run_path(str(resource("sdk/starters/llm/reading.py"))))


def completion(text):
    return 200, {"choices": [{"message": {"role": "assistant", "content": text}, "finish_reason": "stop"}]}


@contextmanager
def endpoint(respond):
    """Yield the address, and the list of requests. `respond` takes the messages, and returns a status and a body."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append(request | {"path": self.path, "authorization": self.headers["Authorization"]})
            status, body = respond(request["messages"])
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/v1", requests
        server.shutdown()


@pytest.fixture
def bot(tmp_path, monkeypatch):
    """The starter, with the `openai` that is installed here."""
    write_starter(folder := tmp_path / "asker", "llm")
    (folder / "bot.toml").write_text(re.sub("requirements = .*", "", (folder / "bot.toml").read_text()))
    monkeypatch.setenv("OPENAI_API_KEY", KEY + "\n")
    monkeypatch.setenv("OPENAI_MODEL", "tiny")
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    return folder


def played(bot, monkeypatch, respond, deals=1):
    with endpoint(respond) as (address, requests):
        monkeypatch.setenv("OPENAI_BASE_URL", address)
        (match,) = play(bot, [SPEC], deals, turn_seconds=60)
    return match, requests


def test_it_plays_the_models_choice_asks_again_with_the_error_and_notes_the_reasons(bot, monkeypatch):
    def respond(messages):
        last_legal = messages[1]["content"].splitlines()[-1]
        if last_legal == "pick" and len(messages) == 2:
            return completion("Action: fold")
        if last_legal.startswith("bury"):
            return completion("Nice weather.")
        return completion(f"<think>Action: pass</think>It looks best.\n**Action:** `{last_legal.lower()}`.")

    match, requests = played(bot, monkeypatch, respond, deals=4)
    assert match.conduct[0].faults == []
    sent = {(each["path"], each["model"], each["authorization"]) for each in requests}
    assert sent == {("/v1/chat/completions", "tiny", f"Bearer {KEY}")}
    assert match.variant.rules_text in requests[0]["messages"][0]["content"]
    assert {len(each["messages"]) for each in requests} == {2, 4}
    assert any(each["messages"][-1]["content"].startswith("'fold' is not a legal action.") for each in requests)
    notes = [(match.actions[deal][0][n.action], n.text) for (deal, _), own in match.notes.items() for n in own]
    assert len(notes) == match.conduct[0].decisions
    assert {"pick", "bury", "play"} <= {action.kind for action, _ in notes}
    for action, note in notes:
        if action.kind == "bury":
            assert note == "(Played at random, after two unusable replies.) Nice weather."
        else:
            assert note == "(Second try.) " * (action == "pick") + f"It looks best.\n**Action:** `{action.lower()}`."


@pytest.mark.parametrize(("status", "remedy"), [(401, "Check OPENAI_API_KEY."), (307, "Check OPENAI_BASE_URL")])
def test_a_refusal_is_a_fault_that_hides_the_key_and_no_redirect_is_followed(bot, monkeypatch, status, remedy):
    match, requests = played(bot, monkeypatch, lambda _: (status, {"error": {"message": f"{KEY} will not do"}}))
    (fault,) = match.conduct[0].faults
    assert (remedy in fault.detail, "[key] will not do" in fault.detail, len(requests)) == (True, True, 1)
    assert KEY not in "".join(match.players[0].logs)
    assert not [file for file in bot.parent.rglob("*") if file.is_file() and KEY.encode() in file.read_bytes()]


def test_with_no_address_it_does_not_start(bot):
    (match,) = play(bot, [SPEC], deals=1)
    assert match.conduct[0].decisions == 0
    assert match.players[0].logs[0].startswith("Set OPENAI_BASE_URL to ")
    assert "Traceback" not in match.players[0].logs[0]


@needs_sandbox
def test_a_check_says_that_the_sandbox_shuts_it_out_and_passes_outside(bot, shell):
    with endpoint(lambda messages: completion(messages[1]["content"].splitlines()[-1])) as (address, requests):
        shell.env |= {"OPENAI_BASE_URL": address, "OPENAI_MODEL": "tiny"}
        check = ("bot", "check", bot, "--offline", "--variant", SPEC, "--turn-seconds", 60)
        confined = shell.run(*check, check=False)
        assert "not given the variables that its bot.toml lists" in confined.stderr
        assert (confined.returncode, requests) == (1, [])
        assert shell.json(*check, "--no-sandbox")["status"] == "passed"


def turn_with(spec, legal):
    return SimpleNamespace(variant=parse_spec(spec), legal=[Action(text) for text in legal.split(",")])


CARDS = turn_with("sheepshead", "play QC,play TD,play 7S")
PICK = turn_with("sheepshead", "pass,pick")
RANKS = turn_with("shithead", "play 4,play 4 4,play A,pickup")
SWAP = turn_with("shithead", "face-up A K T,face-up A K 3")


@pytest.mark.parametrize(
    ("turn", "reply", "action"),
    [
        (CARDS, "play QC", "play QC"),
        (CARDS, "I could play QC.\nACTION: Play 10♦!", "play TD"),
        (CARDS, '```json\n{"reason": "play QC is dear", "action": "play 7S"}\n```', "play 7S"),
        (CARDS, "Action: play QC\nNo, wait.\n**Action**:\n\n- play TD", "play TD"),
        (CARDS, "I will play the Queen of Clubs, which wins.", "play QC"),
        (CARDS, "Final answer: qc", "play QC"),
        (PICK, "I may pass or pick.\nPick.", "pick"),
        (PICK, "Action: pass, since to pick is rash", "pass"),
        (RANKS, "Action: play 4, 4", "play 4 4"),
        (RANKS, "Action: play a 4", "play 4"),
        (RANKS, "action: play a", "play A"),
        (RANKS, "I must pick up the pile.", "pickup"),
        (SWAP, "Action: face-up 10 A K", "face-up A K T"),
    ],
)
def test_a_reply_is_read_leniently(turn, reply, action):
    assert reading.read_action(reply, turn) == action


@pytest.mark.parametrize(
    ("turn", "reply", "error"),
    [
        (PICK, "", "no legal action"),
        (PICK, "pass or pick", "more than one"),
        (PICK, "The picker has passed.", "no legal action"),
        (CARDS, "Not play QC.\nAction: play AS", "'play AS' is not a legal action"),
        (RANKS, "Action: play 4 4 4", "not a legal action"),
        (RANKS, "I should play a low card.", "no legal action"),
    ],
)
def test_nothing_is_guessed(turn, reply, error):
    with pytest.raises(reading.UnusableError, match=error):
        reading.read_action(reply, turn)
