"""Recognises the usual mistakes in a bot that has failed, and says how to mend them.

It reads the errors that Python, Node and the system printed. A remedy is only advice: no verdict depends on it.
"""

import os
import platform
import posixpath
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from arena.hosting.builds.programs import BRIDGE
from arena.hosting.bundles.manifest import Command
from arena.hosting.bundles.scripts import MAX_SCRIPT_BYTES, scripts_that_call_run
from arena.hosting.sandbox.jobs import PACKAGES, RESERVED

_HEADER_BYTES = 4096
_ELF_PROCESSORS = {3: "x86", 21: "ppc64le", 22: "s390x", 40: "arm", 62: "x86_64", 183: "aarch64", 243: "riscv64"}
_MACH_O = (b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe")
# A Java class starts in the same way, but has its version where this has a small count of processors.
_UNIVERSAL = b"\xca\xfe\xba\xbe\0\0\0"
_SYSTEMS = {"linux": "Linux", "darwin": "macOS", "win32": "Windows"}
PROVIDED_MODULES = ("arena", "arena_sdk", "google", "grpc", "numpy", "typing_extensions")
WRITING_REMEDY = "Print to standard error for a log, and put scratch files under $TMPDIR."

_PROJECTS = {
    "PIL": "pillow",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python-headless",
    "dateutil": "python-dateutil",
    "dotenv": "python-dotenv",
    "pkg_resources": "setuptools",
    "pyspiel": "open-spiel",
    "skimage": "scikit-image",
    "sklearn": "scikit-learn",
    "yaml": "pyyaml",
}
_MOST_REMEDIES, _MOST_SEARCHED = 3, 50

_NO_MODULE = re.compile(r"No module named '([\w.]{1,100})'")
_NO_NODE_PACKAGE = re.compile(r"Cannot find (?:module|package) '([\w@][\w@./-]{0,100})'")
_READ_ONLY = re.compile(r"[Rr]ead-only file system|attempt to write a readonly database")
_NO_NETWORK = re.compile(
    r"Network is unreachable|Connection refused|in name resolution|Name or service not known"
    r"|All connection attempts failed|ECONNREFUSED|ENETUNREACH|ENOTFOUND|EAI_AGAIN|OPENAI_[A-Z_]{3,8}\b"
)
_NEWER_LIBRARY = re.compile(r"version `((?:GLIBC|GLIBCXX|CXXABI)_[\d.]{1,12})' not found")
_NO_LIBRARY = re.compile(r"error while loading shared libraries: ([\w.+-]{1,100})")
_READS_INPUT = re.compile(r"^EOFError: EOF when reading|JSONDecodeError: .* line 1 column 1 \(char 0\)", re.MULTILINE)
_AN_ERROR = re.compile(r"^Traceback \(|^[\w.]*(Error|Exception)\b", re.MULTILINE)
_WORD = re.compile(r"[\w./+-]+")
_SDK_MARKS = (b"arena_sdk", b"card-arena")
_LFS_POINTER = b"version https://git-lfs.github.com/spec/"
_ERROR_KIND = re.compile(r"^(?:[\w.]{0,80})(?:Error|Exception)\b", re.MULTILINE)
_SYNTAX_KINDS = ("SyntaxError", "IndentationError", "TabError")
# Python and Node both give the place, then the line of code and a marker under it, then the complaint.
_SYNTAX_REPORT = re.compile(
    r'^(?: +File "(?P<python>[^"\n]{1,600})", line |(?P<node>\S[^\n]{0,600}):)(?P<line>\d{1,9})\n'
    r"(?P<code>.*\n)?(?:[ \t^~]*\n){0,2}"
    rf"(?:{'|'.join(_SYNTAX_KINDS)}): (?P<complaint>.{{1,200}})",
    re.MULTILINE,
)
# Python's complaint about a file's encoding, and those of the shells, Perl, PHP and Ruby, take one line.
_SYNTAX_ONE_LINE = re.compile(r"syntax error|SyntaxError: Non-UTF-8", re.IGNORECASE)
_LAST_LINES = 5

# What an older Python makes of each, as the line of code and then its complaint.
_NEWER_SYNTAX = (
    ((3, 15), "a lazy import", r"^\s*lazy +(import|from) "),
    ((3, 14), "a t-string", r"""[\s(=,]t["'].*\ninvalid syntax"""),
    ((3, 14), "several exceptions without brackets", r"^\s*except(?!.* as ).*\nmultiple exception types must"),
    ((3, 13), "a default for a type parameter", r"^\s*(async def|def|class|type) +\w+\[[^\]]*="),
    ((3, 12), "a `type` statement", r"^\s*type +\w+ *[=\[]"),
    ((3, 12), "type parameters in square brackets", r"^\s*(async def|def|class) +\w+\[.*\] *[(:]"),
    ((3, 12), "an f-string's own quotes inside its braces", r"""\bf(["'])(?:(?!\1).)*\{(?:(?!\1)[^}])*\1.*\1.*\}"""),
    ((3, 12), "a backslash inside an f-string's braces", r"\nf-string expression part cannot include a backslash"),
    ((3, 12), "a line break inside an f-string's braces", r"""\bf["'].*\{\s*\nunterminated string"""),
)


class Platform(NamedTuple):
    """The system and processor that a compiled file is for."""

    system: str
    processor: str = ""
    """Known only for Linux."""

    def __str__(self) -> str:
        return f"{self.system} on {self.processor}" if self.processor else self.system


def this_platform() -> Platform:
    return Platform(_SYSTEMS.get(sys.platform, sys.platform), platform.machine() if sys.platform == "linux" else "")


def platform_of(file: Path) -> Platform | None:
    """Return what a program or library was built for, or None for any other file."""
    try:
        with file.open("rb") as opened:
            start = opened.read(_HEADER_BYTES)
    except OSError:
        return None
    if start.startswith(b"\x7fELF"):
        machine = int.from_bytes(start[18:20], "big" if start[5:6] == b"\2" else "little")
        return Platform("Linux", _ELF_PROCESSORS.get(machine, "another processor"))
    if start.startswith(_MACH_O) or (start.startswith(_UNIVERSAL) and start[7:8] < b"\x14"):
        return Platform("macOS")
    if start.startswith(b"MZ") and start.startswith(b"PE\0\0", int.from_bytes(start[60:64], "little")):
        return Platform("Windows")
    return None


@dataclass
class Observations:
    """What the referee has seen of a bot's processes, beyond their faults."""

    failed_to_start: bool = False
    left_quietly: bool = False
    """One exited with status 0 before its Hello."""
    written: tuple[str, ...] = ()
    """The files that they wrote in their own folder, where there was no sandbox to prevent it."""


def project_of(module: str) -> str:
    """Return the likely name in a package index of what provides a module."""
    return _PROJECTS.get(module, module.replace("_", "-"))


class Diagnosis:
    """Explains a bot's failure from its files and its output, which is its log and the details of its faults."""

    def __init__(self, folder: Path, command: Command = (), output: str = "") -> None:
        self._folder, self._command, self._output = folder, command, output
        self._missing = list(dict.fromkeys(_NO_MODULE.findall(output)))[:_MOST_REMEDIES]

    def remedies(self, seen: Observations) -> list[str]:
        """Return the likely causes of its faults, each with its remedy."""
        found = [*self._foreign_binaries()] or [*self._hidden_modules()] or [*self._missing_modules()]
        if _READ_ONLY.search(self._output):
            found.append(f"At play the bot's folder is read-only. {WRITING_REMEDY}")
        found += [
            f"It needs {library}, which this machine lacks. Link it statically, or give bot.toml a `build`."
            for library in (*_NEWER_LIBRARY.findall(self._output), *_NO_LIBRARY.findall(self._output))
        ]
        found += self.lfs_remedies()
        if not found and seen.failed_to_start and not self.root_cause():
            found += self._no_hello(seen.left_quietly)
        return list(dict.fromkeys(found))[:_MOST_REMEDIES]

    @cached_property
    def _files(self) -> list[str]:
        """The names of the bot's own files, the top folder's first."""
        names = []
        for folder, folders, files in os.walk(self._folder):
            folders[:] = sorted(name for name in folders if name != RESERVED)
            names += [Path(folder, name).relative_to(self._folder).as_posix() for name in sorted(files)]
        return names

    @cached_property
    def _started(self) -> list[str]:
        """The files that its command names."""
        words = [*self._command, *_WORD.findall(" ".join(self._command))]
        return [name for name in dict.fromkeys(map(posixpath.normpath, words[:_MOST_SEARCHED])) if name in self._files]

    @cached_property
    def _pointers(self) -> list[str]:
        """The files that are only Git LFS pointers."""
        return [name for name in self._files if self._read(name, len(_LFS_POINTER)) == _LFS_POINTER]

    def _read(self, name: str, most_bytes: int = MAX_SCRIPT_BYTES) -> bytes:
        try:
            with (self._folder / name).open("rb") as file:
                return file.read(most_bytes)
        except OSError:
            return b""

    def root_cause(self) -> str:
        """Return words that complete "The bot ..." if a syntax error or a Git LFS pointer made it fail."""
        syntax = _syntax_fault(self._output, self._files)
        if syntax and syntax.file not in self._pointers:
            return syntax.words
        if self._missing or not self._pointers:
            return ""
        # A pointer that neither its output nor the scripts that ran name may be for training only.
        ran = [name for name in self._scripts() if f"/{name}" in self._output]
        sources = (self._read(name).decode(errors="replace") for name in (*self._started, *ran))
        text = " ".join([*self._command, self._output, *sources])
        used = (name for name in self._pointers[:_MOST_SEARCHED] if posixpath.basename(name) in text)
        return next((f"has only a Git LFS pointer in place of {name}" for name in used), "")

    def sandbox_remedies(self) -> Iterator[str]:
        if _NO_NETWORK.search(self._output):
            yield (
                "The sandbox has no network, and none of your environment variables. A bot that needs them plays from "
                "your own machine, with `arena bot connect`. Check it with `arena bot check --no-sandbox`."
            )

    def lfs_remedies(self) -> Iterator[str]:
        if self._pointers:
            names = ", ".join(self._pointers[:_MOST_REMEDIES]) + " and more" * (len(self._pointers) > _MOST_REMEDIES)
            yield (
                f"Git LFS left a pointer in place of {names}. Run `git lfs pull` in a clone, and send that folder: "
                "an archive from a code host may hold only the pointers."
            )

    def _foreign_binaries(self) -> Iterator[str]:
        mentioned = {posixpath.basename(word) for word in _WORD.findall(self._output)}
        modules = {module.rpartition(".")[2] for module in self._missing}
        suspects = [
            name
            for name in self._files
            if (base := posixpath.basename(name)) in mentioned or base.partition(".")[0] in modules
        ]
        for name in (*self._started, *suspects[:_MOST_SEARCHED]):
            if (built_for := platform_of(self._folder / name)) not in (None, this_platform()):
                yield (
                    f"{name} was built for {built_for}, and this machine runs {this_platform()}. Send the source with "
                    f"a `build` command in bot.toml, or a static binary for {this_platform()}."
                )

    def _hidden_modules(self) -> Iterator[str]:
        # Python looks beside the script that it starts before it looks anywhere else.
        folder = next((posixpath.dirname(name) for name in self._started if name.endswith(".py")), "")
        for name in self._files:
            own = name.removesuffix("/__init__.py") if name.endswith("/__init__.py") else name
            module = posixpath.basename(own).removesuffix(".py")
            if not name.endswith(".py") or posixpath.dirname(own) != folder or not self._is_library(module):
                continue
            was_imported = f'/{name}", line' in self._output and name not in self._started
            if was_imported or re.search(rf"(?:module|from|;) '{re.escape(module)}'", self._output):
                yield f"The bot's own {own} hides the module `{module}` from all code that imports it. Rename it."

    def _is_library(self, module: str) -> bool:
        installed = self._folder / PACKAGES / module
        return module in sys.stdlib_module_names or module in PROVIDED_MODULES or os.path.isdir(installed)

    def _missing_modules(self) -> Iterator[str]:
        for module in self._missing:
            top = module.partition(".")[0]
            own = [name for name in self._files if {top, f"{top}.py"} & set(name.split("/"))]
            if top in sys.stdlib_module_names:
                yield f"Python here has no `{module}`. Do without it."
            elif own and top == module:
                yield f"Python does not look where {own[0]} is. Import it by its path from the main script's folder."
            elif not own and (module == top or top == "google"):
                project = project_of(top) if module == top else module.replace(".", "-")
                yield (
                    f"`{module}` is not among the bot's files or requirements. If it is a package, add its name "
                    f"(probably {project}) to requirements.txt."
                )
        for package in _NO_NODE_PACKAGE.findall(self._output):
            yield f"`{package}` is not in the bot's node_modules. Run `npm install`, and send that folder with the bot."

    def _no_hello(self, left_quietly: bool) -> Iterator[str]:
        if self._command[: len(BRIDGE)] == BRIDGE:
            return
        if _AN_ERROR.search(self._output) and not _READS_INPUT.search(self._output):
            return
        sources = [self._read(name) for name in (*self._started, *self._scripts())]
        starters = scripts_that_call_run(self._scripts(), self._read)
        uses_sdk = any(mark in source for source in sources for mark in _SDK_MARKS)
        if not starters and not any(b"ARENA_REFEREE" in source for source in sources):
            reads_input = any(re.search(rb"\bstdin\b|\binput\(", source) for source in sources)
            if uses_sdk and not reads_input:
                yield "Nothing calls the SDK's run. End the main script with `run(YourBot)`."
            else:
                yield (
                    "It never called the referee. If it plays on standard input and output, add "
                    'protocol = "json-lines" to bot.toml. If it is meant to use the SDK, end it with `run(YourBot)`.'
                )
        elif left_quietly and starters and self._started and set(starters).isdisjoint(self._started):
            interpreter = "python" if starters[0].endswith(".py") else "node"
            yield (
                f"The arena starts {self._started[0]}, but it is {starters[0]} that calls run. "
                f'Put run = "{interpreter} {starters[0]}" in bot.toml.'
            )
        elif left_quietly and starters:
            yield f"{starters[0]} ended without reaching its call of run. Make that call the script's last step."

    def _scripts(self) -> list[str]:
        scripts = (name for name in self._files if name.endswith((".py", ".js", ".mjs", ".cjs")))
        # The JavaScript SDK travels with the bot, and says nothing about how the bot uses it.
        own = [name for name in scripts if {"node_modules", "card-arena"}.isdisjoint(name.split("/"))]
        return own[:_MOST_SEARCHED]


class SyntaxFault(NamedTuple):
    file: str
    words: str
    """They complete "The bot ..."."""


def _syntax_fault(output: str, files: Sequence[str]) -> SyntaxFault | None:
    """Return the syntax error in one of the bot's `files`, if that is the last error in its output."""
    if any(kind not in _SYNTAX_KINDS for kind in _ERROR_KIND.findall(output)[-1:]):
        return None
    for report in list(_SYNTAX_REPORT.finditer(output))[-1:]:
        # Wherever a bot runs, its folder is called bot.
        path = posixpath.normpath(report["python"] or report["node"])
        if file := max((name for name in files if path == name or path.endswith(f"/bot/{name}")), key=len, default=""):
            place, complaint = f"{file}, line {report['line']}", report["complaint"]
            if report["node"]:
                return SyntaxFault(file, f"has a syntax error in {place}: {complaint}")
            return SyntaxFault(file, _in_python(place, (report["code"] or "")[:300].rstrip(), complaint))
    for line in filter(_SYNTAX_ONE_LINE.search, output.splitlines()[-_LAST_LINES:]):
        named = {word.rpartition("/bot/")[2].removeprefix("./") for word in re.findall(r"[\w./+-]+", line)}
        if file := next((name for name in files if name in named), ""):
            return SyntaxFault(file, f"has a syntax error in {file} ({line.strip()[:200]})")
    return None


def _in_python(place: str, code: str, complaint: str) -> str:
    here = platform.python_version()
    for version, feature, pattern in _NEWER_SYNTAX:
        if sys.version_info < version and re.search(pattern, f"{code}\n{complaint}"):
            needed = ".".join(map(str, version))
            return f"needs Python {needed} or newer, and is run by Python {here}: {place} has {feature}"
    return f"has a syntax error in {place}, as Python {here} reads it: {complaint}"
