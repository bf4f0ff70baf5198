import pytest

from arena.hosting.bundles.scripts import start_command
from arena.hosting.errors import BundleError

RUNS = "from arena_sdk import Bot, run\nif __name__ == '__main__':\n    run(Mine)\n"
DEFINES = '"""run(Mine)"""\nfrom arena_sdk import Bot, run\nDEPTH = 3\nclass Mine(Bot):\n    pass  # run(Mine)\n'


def command(files):
    return " ".join(start_command(files, lambda name: files[name].encode()))


@pytest.mark.parametrize(
    "source",
    [
        RUNS,
        "import arena_sdk\narena_sdk.run(Mine())",
        "import arena_sdk as sdk\nsdk.run(Mine)",
        "from arena_sdk import (\n    Bot,  # (the base)\n    run as play,\n)\nplay(Mine)",
        "from arena_sdk import *\nrun(Mine)",
    ],
)
def test_the_script_that_calls_run_starts_the_bot(source):
    others = {"util.py": DEFINES, "train.py": "import arena_sdk\nfrom subprocess import run\nrun(['ls'])"}
    assert command({"MyBot.py": source, **others}) == "python MyBot.py"


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"README.md": "", "src/mine.py": RUNS, "src/util.py": ""}, "python src/mine.py"),
        ({"My.js": 'import { run } from "./card-arena/index.js";\nawait run({\n});', "util.js": ""}, "node My.js"),
        ({"bot.py": DEFINES, "main.py": f"from bot import Mine\n{RUNS}"}, "python main.py"),
        # Each of these could play in the first release, so it must start as it did.
        ({"bot.py": RUNS, "old.py": RUNS}, "python bot.py"),
        ({"bot.py": "import mine", "mine.py": f"import bot\n{RUNS}"}, "python bot.py"),
        ({"bot.py": "import grpc\nserve()", "mine.py": f"import bot\n{RUNS}"}, "python bot.py"),
        ({"only.py": "", "src/mine.py": RUNS}, "python only.py"),
    ],
)
def test_other_layouts(files, expected):
    assert command(files) == expected


def test_two_scripts_that_call_run_are_named():
    with pytest.raises(BundleError, match=r'\(a\.py, b\.py\).*run = "python a\.py"'):
        command({"a.py": RUNS, "b.py": RUNS, "util.py": ""})
