"""The compilers and interpreters that the arena knows by name, and how to tell that a command needs one."""

import re
import shlex
from collections.abc import Sequence

# Each with the argument that makes it print its version at once. `javac -version` would load the whole compiler.
TOOLS = {
    **dict.fromkeys(("cc", "gcc", "clang", "c++", "g++", "clang++", "make", "cmake"), "--version"),
    "java": "-version",
    "javac": "-J-version",
    "go": "version",
    "lua": "-v",
    **dict.fromkeys(("rustc", "cargo", "node", "ghc", "perl", "php", "ruby"), "--version"),
}

_SHELLS = ("sh", "bash")
_ASSIGNMENT = re.compile(r"\w+=")
_SHELL_SYNTAX = re.compile(r"[|&;<>()`\n]|\$\(")
# As sh and bash, make, rustc and the launcher say it.
_NOT_FOUND = re.compile(
    r"(?:^|: )([\w+.-]+): (?:command )?not found$"
    r"|^make(?:\[\d+\])?: ([\w+.-]+): (?:No such file or directory|Command not found)$"
    r"|linker `([\w+.-]+)` not found$"
    r"|^could not start '([\w+.-]+)': No such file or directory$",
    re.MULTILINE,
)


def named_tools(command: Sequence[str]) -> list[str]:
    """Return the known tools that a command may start. A shell's line may also do without them."""
    if (line := _shell_line(command)) is None:
        return [word for word in command[:1] if word in TOOLS]
    programs = (_program(part) for part in _SHELL_SYNTAX.split(line))
    return list(dict.fromkeys(program for program in programs if program in TOOLS))


def required_tool(command: Sequence[str]) -> str | None:
    """Return the known tool without which a command is sure to fail, if it begins with one."""
    if (line := _shell_line(command)) is None:
        return next(iter(named_tools(command)), None)
    steps = line.split("&&")
    if any(map(_SHELL_SYNTAX.search, steps)) or "PATH" in line:
        return None
    return program if (program := _program(steps[0])) in TOOLS else None


def missing_program(output: str) -> str | None:
    """Return the program that a failed build could not find, if that was the last thing that it complained of."""
    last_lines = "\n".join(output.strip().splitlines()[-8:])
    found = [name for names in _NOT_FOUND.findall(last_lines) for name in names if name]
    # An unknown name is more often a slip than a missing toolchain, unless nothing else went wrong.
    ends_it = _NOT_FOUND.search(output.strip().rpartition("\n")[2])
    return found[-1] if found and (found[-1] in TOOLS or ends_it) else None


def missing_tool_advice(cause: str, log: str) -> str | None:
    """Return the cause and the remedy if a build ended for want of a program."""
    if (program := missing_program(cause) or missing_program(log)) is None:
        return None
    return (
        f"the build needs `{program}`, which bots do not have on this machine. `arena status` lists the server's "
        "tools: use one of those, submit a static binary, or ask the organiser to install it "
        "(in /usr, or in a folder that ARENA_TOOLCHAINS lists)"
    )


def _shell_line(command: Sequence[str]) -> str | None:
    return command[2] if len(command) > 2 and command[0] in _SHELLS and command[1] in ("-c", "-ec") else None


def _program(simple_command: str) -> str:
    try:
        words = shlex.split(simple_command, comments=True)
    except ValueError:
        return ""
    return next((word for word in words if word not in ("exec", "then", "do") and not _ASSIGNMENT.match(word)), "")
