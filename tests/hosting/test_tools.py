import json

import pytest

from arena.hosting.bundles.manifest import parse_manifest
from arena.hosting.tools import missing_program, named_tools, required_tool


@pytest.mark.parametrize(
    ("line", "named", "required"),
    [
        ("rustc -O main.rs", ["rustc"], "rustc"),
        ("javac -d classes *.java", ["javac"], "javac"),
        ("CGO_ENABLED=0 go build && make test", ["go", "make"], "go"),
        ("cd src && g++ bot.cpp", ["g++"], None),
        ("clang bot.c || gcc bot.c", ["clang", "gcc"], None),
        ("if command -v go; then go build; fi", ["go"], None),
        ("PATH=jdk/bin java Bot", ["java"], None),
        ("./go", [], None),
        ("python make.py java", [], None),
        ("echo 'it; isn' && true # rustc", [], None),
    ],
)
def test_only_a_command_that_cannot_do_without_a_tool_requires_it(line, named, required):
    command = parse_manifest(f"build = {json.dumps(line)}".encode()).build
    assert (named_tools(command), required_tool(command)) == (named, required)


@pytest.mark.parametrize(
    ("output", "program"),
    [
        ("build: 1: exec: rustc: not found\n", "rustc"),
        ("sh: line 1: zig: command not found", "zig"),
        ("make: g++: No such file or directory\nmake: *** [Makefile:2: bot] Error 127", "g++"),
        ("error: linker `cc` not found\n  |\n\nerror: aborting due to previous error", "cc"),
        ("could not start 'javac': No such file or directory", "javac"),
        ("sh: 1: git: not found\nbot.c:3: error: expected ';'", None),
        ("cc1: fatal error: bot.c: No such file or directory", None),
        ("sh: 1: ./configure: not found", None),
    ],
)
def test_a_missing_program_is_told_from_other_failures(output, program):
    assert missing_program(output) == program
