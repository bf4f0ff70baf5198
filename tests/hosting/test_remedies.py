"""Bots with the usual mistakes, as the server's validation reports them."""

import asyncio
import platform
from functools import partial

import pytest

from arena.games.variants import parse_spec
from arena.protocol.conditions import Conditions
from arena.referee.hosted import hosted_player
from arena.referee.validation import validate
from tests.hosting.bots import make_program

CLASS = "from arena_sdk import Bot, run\nclass Mine(Bot):\n    def act(self, turn):\n        return turn.legal[0]\n"
BOT = f"{CLASS}run(Mine)\n"
MACOS = b"\xcf\xfa\xed\xfe\x0c\0\0\1" + bytes(100)
WINDOWS = b"MZ" + bytes(58) + b"\x40\0\0\0PE\0\0" + bytes(100)
RISC_V = b"\x7fELF\2\1\1" + bytes(9) + b"\2\0\xf3\0" + bytes(100)
MISTAKES = {
    "no run": ({"bot.py": CLASS}, "End the main script with `run(YourBot)`"),
    "run not reached": ({"bot.py": f"{CLASS}def main():\n    run(Mine)"}, "without reaching its call of run"),
    "run elsewhere": ({"main.py": "print('training')", "mine.py": BOT}, 'run = "python mine.py"'),
    "lines": ({"bot.py": "import sys\nfor line in sys.stdin: print(0)"}, 'protocol = "json-lines"'),
    "input": ({"bot.py": "while input(): print(0)"}, 'protocol = "json-lines"'),
    "lines in sh": ({"bot.toml": "run = 'sh b.sh'", "b.sh": "while read x; do echo 0; done"}, '"json-lines"'),
    "unlisted": ({"bot.py": f"import sklearn.tree\n{BOT}"}, "(probably scikit-learn) to requirements.txt"),
    "unlisted in act": ({"bot.py": BOT.replace("return", "import rich; return")}, "(probably rich)"),
    "log": ({"bot.py": f"open('bot.log', 'a')\n{BOT}"}, "read-only. Print to standard error"),
    "random.py": (
        {"bot.py": f"{CLASS}import random\nrandom.seed(1)\nrun(Mine)", "random.py": ""},
        "own random.py hides",
    ),
    "macOS": ({"bot.toml": "run = './bot'", "bot": MACOS}, "bot was built for macOS"),
    "Windows": ({"bot.toml": "run = 'b.exe'\nprotocol = 'json-lines'", "b.exe": WINDOWS}, "built for Windows"),
    "processor": (
        {"bot.toml": "run = './bot 2>&1'", "bot": RISC_V},
        f"riscv64, and this machine runs Linux on {platform.machine()}",
    ),
    "extension": ({"bot.py": "import fast", "fast.cpython-311-darwin.so": MACOS}, "darwin.so was built for macOS"),
}


def error_of(folder, files, sandbox):
    player = partial(hosted_player, "mine", make_program(folder, files, sandbox), sandbox)
    return asyncio.run(validate(player, {parse_spec("shithead"): Conditions()})).error


@pytest.mark.parametrize("mistake", MISTAKES)
def test_a_usual_mistake_gets_its_remedy_and_no_other(tmp_path, sandbox, mistake):
    files, remedy = MISTAKES[mistake]
    _cause, *remedies = error_of(tmp_path, files, sandbox).splitlines()
    assert len(remedies) == 1 and remedy in remedies[0], remedies


@pytest.mark.parametrize("source", [f"1 / 0\n{BOT}", BOT.replace("return turn.legal[0]", "raise SystemExit")])
def test_any_other_fault_gets_no_guess(tmp_path, sandbox, source):
    assert len(error_of(tmp_path, {"bot.py": source, "code.py": ""}, sandbox).splitlines()) == 1
