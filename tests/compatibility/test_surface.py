"""All that a release let programs name is still there. Every list comes from that release's own code."""

import json
import os
import re
import subprocess
import sys
from importlib import import_module

import pytest
from google.protobuf.descriptor_pb2 import FileDescriptorSet

from tests.compatibility import command_surface, python_surface
from tests.compatibility.answers import differences
from tests.compatibility.command_line import CommandLine
from tests.compatibility.releases import ROOT
from tests.harness import Shell, needs


def described(python, script, *arguments, given=None):
    """The engine runs as plain Python, since compiled code does not show all its signatures."""
    options = {"input": json.dumps(given), "env": os.environ | {"ARENA_COMPILE": "0"}, "text": True}
    return json.loads(subprocess.check_output([python, "-P", script.__file__, *arguments], **options))


@pytest.fixture(scope="module")
def importable(old):
    return described(old.python, python_surface, old.source)


def test_the_list_of_imports_reaches_the_sdk_the_games_the_bots_and_the_docs(importable):
    assert "start_tournament" in importable["arena_sdk"]["Client"]["members"]
    assert "hand" in importable["arena.games.sheepshead"]["SheepsheadView"]["members"]
    assert "heuristic" in importable["arena.bots.house"]
    assert list(importable["arena.ratings.designs"]) == ["plan_round"]


def test_every_module_name_member_and_signature_still_works(importable):
    assert list(python_surface.breaks(importable, described(sys.executable, python_surface, given=importable))) == []


def test_every_name_is_in_the_compiled_engine_too(importable):
    names = [(module, name) for module, found in importable.items() for name in found]
    assert [(module, name) for module, name in names if not hasattr(import_module(module), name)] == []


def test_a_star_import_of_the_sdk_still_gives_every_name(old):
    script = "from arena_sdk import *; print(*dir())"
    was, now = (subprocess.check_output([python, "-P", "-c", script]) for python in (old.python, sys.executable))
    assert b"Client" in was.split()
    assert set(was.split()) <= set(now.split())


@needs("node")
def test_the_javascript_sdk_exports_every_name(old):
    script = "import(process.argv[1]).then((sdk) => console.log(Object.keys(sdk).join(' ')))"
    files = (tree / "sdk/javascript/index.js" for tree in (old.source, ROOT))
    was, now = (subprocess.check_output(["node", "-e", script, file]).split() for file in files)
    assert b"connect" in was
    assert set(was) <= set(now)


def test_every_command_and_flag_still_works(old):
    was, now = described(old.python, command_surface), described(sys.executable, command_surface)
    assert {"argument 1", "--wait", "--no-placement"} <= set(was["arena bot submit"])
    assert list(command_surface.breaks(was, now)) == []


def test_every_setting_is_still_known_and_still_read(old, tmp_path):
    texts = (path.read_text() for path in (*old.source.glob("docs/*.md"), *old.source.glob("arena/**/*.py")))
    names = sorted({name for text in texts for name in re.findall(r"\bARENA_([A-Z_]+)\b", text)} - {"HOME"})

    def complaints(python):
        """An unknown setting is named whatever its value, and one that is read is named for a bad value."""
        with CommandLine(Shell(tmp_path / "home").env, tmp_path, python) as cli:
            usual = cli.run("backup", "backup.zip", check=False).stderr  # That there is no arena here.

            def complains(name, value):
                said = cli.run("backup", "backup.zip", check=False, **{name: value}).stderr
                return f"ARENA_{name}" in said.replace(usual, "")

            unknown = {name for name in [*names, "NO_SUCH_THING"] if complains(name, "")}
            return unknown, {name for name in names if complains(name, "-1")}

    (old_unknown, old_checked), (unknown, checked) = complaints(old.python), complaints(sys.executable)
    assert unknown == old_unknown == {"NO_SUCH_THING"}
    assert {"TURN_SECONDS"} < old_checked <= checked


def contract(tree, scratch):
    """Return the public .proto files as nested dictionaries, by name."""
    files = [path.relative_to(tree / "protos") for path in tree.glob("protos/arena/protocol/v1/*.proto")]
    protoc = [sys.executable, "-m", "grpc_tools.protoc", "-I.", f"--descriptor_set_out={scratch / 'set'}"]
    subprocess.run([*protoc, *files], cwd=tree / "protos", check=True)
    return {
        file.name: {"package": file.package, **_types(file.message_type, file.enum_type), **_services(file)}
        for file in FileDescriptorSet.FromString((scratch / "set").read_bytes()).file
    }


def _types(messages, enums):
    found = {each.name: {value.name: value.number for value in each.value} for each in enums}
    for message in messages:
        fields = {field.name: _field(message, field) for field in message.field}
        found[message.name] = fields | _types(message.nested_type, message.enum_type)
    return found


def _field(message, field):
    oneof = message.oneof_decl[field.oneof_index].name if field.HasField("oneof_index") else None
    return {"number": field.number, "type": field.type_name or field.type, "label": field.label, "oneof": oneof}


def _services(file):
    parts = ("input_type", "output_type", "client_streaming", "server_streaming")
    return {
        service.name: {method.name: {part: getattr(method, part) for part in parts} for method in service.method}
        for service in file.service
    }


def test_every_call_message_field_and_number_of_the_protocol_is_unchanged(old, tmp_path):
    was = contract(old.source, tmp_path)
    assert was["arena/protocol/v1/league.proto"]["LadderEntry"]["rating"]["number"] == 5
    assert list(differences(was, contract(ROOT, tmp_path))) == []
