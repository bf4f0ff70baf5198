import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.fuzz.run import TARGETS
from tests.fuzz.texts import EXPORT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], cwd=Path(__file__).parents[2], capture_output=True, text=True)


def test_every_parser_gives_a_result_or_a_clear_error_under_a_memory_cap(tmp_path):
    done = python("-m", "tests.fuzz.run", "--failures", tmp_path)
    assert done.returncode == 0, done.stderr
    counts = [json.loads(line) for line in done.stdout.splitlines()]
    # A target whose inputs were all refused would be testing only its first check.
    assert [each["target"] for each in counts if each["read"] and each["refused"]] == list(TARGETS)


def test_the_cap_is_real():
    done = python("-c", "from tests.fuzz import run; run.cap_resources(); bytes(2 * run.SPARE_BYTES)")
    assert done.stderr.endswith("MemoryError\n")


def capped_arena(*arguments):
    return python(
        "-c", "from tests.fuzz import run; from arena.cli.main import main; run.cap_resources(); main()", *arguments
    )


def test_small_files_are_checked_in_little_memory():
    assert "is verified" in capped_arena("tournament", "verify", "tests/fuzz/export.json").stdout
    assert capped_arena("replay", "check", "tests/games/golden_records.jsonl").stdout.count("legal; finished") == 5


def test_an_export_of_countless_flaws_is_refused_at_the_first(tmp_path):
    (file := tmp_path / "export.json").write_text(json.dumps(json.loads(EXPORT) | {"entrants": [{}] * 200_000}))
    assert "entrants[0].bot is missing" in capped_arena("tournament", "verify", file).stderr


def test_a_file_too_large_for_the_memory_is_an_error_and_no_traceback():
    assert capped_arena("tournament", "verify", "/dev/zero").stderr.startswith("Error: out of memory")
