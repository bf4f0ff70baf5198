import subprocess
import sys

import pytest

from arena.cli.command_table import COMMANDS
from arena.cli.lazy_loading import Group

GROUPS = [entry for entry in COMMANDS if isinstance(entry, Group)]
BY_PATH = {entry.name: entry for entry in COMMANDS if not isinstance(entry, Group)}
BY_PATH |= {f"{group.name} {command.name}": command for group in GROUPS for command in group.commands}

SERVER = {"sqlalchemy", "celery", "kombu", "fastapi", "numpy", "arena.league", "arena.server"}
SANDBOX = {"arena.hosting", "arena.referee"}
ALSO_LOCAL = {"bot check", "bot connect", "tournament verify", "tournament grades", "tournament entries", "user import"}

_PROBE = """
import contextlib, io, sys
from arena.cli.main import app
for path in sys.argv[1:]:
    with contextlib.redirect_stdout(io.StringIO()):
        assert app([*path.split(), "--help"], standalone_mode=False) == 0
print(*sys.modules)
"""


def imported_by_help_of(*paths):
    """A command's own help loads all that running it does."""
    return set(subprocess.check_output([sys.executable, "-c", _PROBE, *paths], text=True).split())


@pytest.mark.parametrize("path", BY_PATH)
def test_a_summary_is_the_first_sentence_of_the_commands_own_help(path):
    assert BY_PATH[path].summary == BY_PATH[path].load().get_short_help_str(limit=1000)


def test_the_help_of_arena_and_of_each_group_loads_no_command():
    loaded = imported_by_help_of("", *(group.name for group in GROUPS))
    assert not loaded & {"grpc", "sqlalchemy", "google.protobuf", "arena.cli.commands"}


def test_a_client_command_imports_neither_the_server_nor_the_sandbox():
    clients = ("status", "login", "logout", "ladder", "bot", "tournament", "schedule", "user", "contest")
    loaded = imported_by_help_of(*(path for path in BY_PATH if path.startswith(clients) and path not in ALSO_LOCAL))
    assert "grpc" in loaded
    assert not loaded & (SERVER | SANDBOX)


def test_up_and_demo_leave_the_slow_imports_until_their_children_have_started():
    assert not imported_by_help_of("up", "demo") & {"grpc", "sqlalchemy", "kombu"}


def test_reading_records_and_variants_needs_no_grpc():
    assert "grpc" not in imported_by_help_of("variants", "replay check", "replay show", "tournament verify", "bot new")
