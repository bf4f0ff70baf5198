"""Finds out whether this machine can sandbox bots, how to mend it if not, and which tools bots can use in it."""

import logging
import os
import re
import shutil
import sys
import tempfile
import threading
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from arena.games.errors import ArenaError, GameMissingError, unknown
from arena.games.families import may_go_missing, require_unchanged
from arena.hosting.errors import HostError
from arena.hosting.limits import Limits
from arena.hosting.logs import Log
from arena.hosting.sandbox import runtime, seccomp
from arena.hosting.sandbox.bubblewrap import Bubblewrapped
from arena.hosting.sandbox.jobs import Enclosure, Job
from arena.hosting.sandbox.supervisor import Ending, run_step
from arena.hosting.sandbox.toolchain_folders import offered_folders, search_path
from arena.hosting.sandbox.unconfined import Unconfined
from arena.hosting.tools import TOOLS

if TYPE_CHECKING:  # _GAME_PROBE imports it in another process. This shows that to the import contracts.
    import arena.games.variants  # noqa: F401

_SETTINGS = ("auto", "off")
_PROBE_SECONDS = 90
# Opening the packages shows that the bot's user may read them, at a fraction of the cost of importing them.
_PROBE = (
    "from importlib.machinery import PathFinder\n"
    "for name in 'arena', 'arena_sdk', 'grpc':\n"
    "    spec = PathFinder.find_spec(name)\n"
    "    if not (spec and spec.origin): raise SystemExit(f'Permission denied: cannot import {name}')\n"
    "    open(spec.origin).close()"
)
_GAME_PROBE = (
    "import sys\n"
    "from arena.games.variants import parse_spec\n"
    "if parse_spec(sys.argv[1]).rules_version != int(sys.argv[2]): sys.exit('some of its files are missing')"
)
_INSTALL = "install bubblewrap 0.5 or newer (`apt install bubblewrap`, `dnf install bubblewrap`)"
_ELSEWHERE = "run the workers on Linux (x86-64 or ARM64), or let strangers' bots dial in"
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
log = logging.getLogger(__name__)

# Java's may have no dot: openjdk version "21" 2023-09-19.
_VERSION = re.compile(r'(?<=version ")\d[\d._]*|\d+(\.\d+)+')


@dataclass(frozen=True)
class Sandbox:
    """How bots are confined here. `problem` and `remedy` are empty when it works."""

    bwrap: str | None
    problem: str = ""
    remedy: str = ""
    toolchains: tuple[Path, ...] = ()
    """Folders outside the system's that bots may read, each with its bin on their PATH."""

    @property
    def works(self) -> bool:
        return self.bwrap is not None

    @property
    def name(self) -> str:
        return "bubblewrap" if self.works else "none"

    @property
    def search_path(self) -> str:
        """The host's folders in which a bot's programs may be found."""
        own = os.environ.get("PATH", os.defpath)
        return search_path(self.toolchains, own + f":{runtime.SYSTEM_PATH}" * self.works)

    def enclose(self, job: Job) -> Enclosure:
        if self.bwrap is None:
            return Unconfined(job, self.toolchains)
        return Bubblewrapped(job, self.bwrap, self.toolchains)

    def probe(self, command: tuple[str, ...], output: Log) -> Ending:
        """Run a command as a build of an empty bot."""
        with tempfile.TemporaryDirectory(prefix="arena-probe-") as scratch:
            folder = Path(scratch, "bot")
            folder.mkdir()
            folder.chmod(0o755)
            with closing(self.enclose(Job(folder, command, Limits(build_seconds=_PROBE_SECONDS)))) as enclosure:
                return run_step(enclosure, output)


NO_SANDBOX = Sandbox(None, "the sandbox is switched off", "unset ARENA_SANDBOX, or set it to auto")


def detect_sandbox() -> Sandbox:
    """Return the sandbox that works here, found by running Python in it once, with the offered toolchains."""
    return replace(_detected(), toolchains=offered_folders())


def _detected() -> Sandbox:
    setting = os.environ.get("ARENA_SANDBOX", "").strip().lower() or "auto"
    if setting not in _SETTINGS:
        raise ArenaError(unknown("ARENA_SANDBOX setting", setting, _SETTINGS))
    if setting == "off":
        return NO_SANDBOX
    if sys.platform != "linux" or not seccomp.supported():
        return Sandbox(None, f"there is no sandbox for {sys.platform} on {os.uname().machine}", _ELSEWHERE)
    bwrap = shutil.which("bwrap")
    return _probed(bwrap) if bwrap else Sandbox(None, "bubblewrap is not installed", _INSTALL)


@cache
def _probed(bwrap: str) -> Sandbox:
    runtime.compile_runtime()
    output = Log(Limits.log_bytes)
    try:
        ending = Sandbox(bwrap).probe(("python", "-c", _PROBE), output)
        if ending.succeeded:
            return Sandbox(bwrap)
        failure = f"Python {ending.cause}"
    except HostError as error:
        failure = str(error.__cause__ or error)
    said = output.text().strip().rpartition("\n")[2] or failure
    return Sandbox(None, f"bubblewrap does not work here: {said}", _remedy(said))


def _remedy(said: str) -> str:
    if "Unknown option" in said:
        return _INSTALL
    if "Permission denied" in said and not said.startswith("bwrap"):
        return "bots run as the user nobody: let everyone read Python and the arena's packages (chmod -R a+rX)"
    if os.geteuid() != 0 and _APPARMOR_SWITCH.exists() and _APPARMOR_SWITCH.read_text().strip() == "1":
        return "AppArmor keeps user namespaces from bubblewrap: add the profile shown in docs/sandbox.md"
    return (
        "allow user namespaces (sysctl user.max_user_namespaces, kernel.unprivileged_userns_clone); "
        "in a container, use the options shown in docs/sandbox.md"
    )


def require_game(sandbox: Sandbox, spec: str, rules_version: int) -> None:
    """Raise GameError unless a new bot process would find the very game that this process plays."""
    require_unchanged(spec)
    if sandbox.works and may_go_missing(spec) and (said := _game_trouble(sandbox, spec, rules_version)):
        raise GameMissingError(
            spec,
            f"the game {spec.partition(':')[0]} does not load in the bots' sandbox ({said}). It must keep its files in "
            "one package that everyone may read, and list what it imports as its dependencies",
        )


@cache
def _game_trouble(sandbox: Sandbox, spec: str, rules_version: int) -> str:
    output = Log(Limits.log_bytes)
    ending = sandbox.probe(("python", "-c", _GAME_PROBE, spec, str(rules_version)), output)
    return "" if ending.succeeded else output.text().strip().rpartition("\n")[2] or f"Python {ending.cause}"


def tool_versions(sandbox: Sandbox, tools: Iterable[str] = TOOLS) -> dict[str, str]:
    """Return the version of each of the known `tools` that runs in the sandbox. Raise HostError if none can be run."""
    lines = [f"said=$({tool} {TOOLS[tool]} 2>&1) && echo {tool} $said" for tool in tools]
    output = Log(Limits.log_bytes)
    ending = sandbox.probe(("sh", "-fc", "\n".join([*lines, "exit 0"])), output)
    if not ending.succeeded:
        raise HostError(f"the search for tools {ending.cause}")
    answers = (line.partition(" ") for line in output.text().splitlines())
    return {tool: found[0] if (found := _VERSION.search(said)) else "" for tool, _, said in answers if tool in TOOLS}


class ToolWatcher:
    """Keeps a worker's list of tools current, on a thread of its own, so that nothing waits for it."""

    def __init__(self, sandbox: Sandbox) -> None:
        self.versions: dict[str, str] | None = None
        """None while they are not known."""
        self._sandbox = sandbox
        self._seen: list[int] | None = None
        self._search: threading.Thread | None = None

    def refresh(self) -> None:
        """Start a search if there has been none, or if a program has been installed or removed since the last."""
        if self._search and self._search.is_alive():
            return
        folders = self._sandbox.search_path.split(os.pathsep)
        changed_at = [_changed_at(folder) for folder in (*folders, "/etc/alternatives")]
        if changed_at != self._seen:
            self._seen, self.versions = changed_at, None
            self._search = threading.Thread(target=self._find, name="tool-search", daemon=True)
            self._search.start()

    def _find(self) -> None:
        try:
            self.versions = tool_versions(self._sandbox)
        except (HostError, OSError) as error:
            log.warning("could not list the tools that bots have", extra={"cause": str(error)})


def _changed_at(folder: str) -> int:
    try:
        return os.stat(folder).st_mtime_ns
    except OSError:
        return 0
