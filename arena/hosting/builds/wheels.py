"""Installs a bot's requirements. pip needs the network, so it runs on the host, away from the bot's files."""

import importlib.util
import os
import re
import shutil
import sys
import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from arena.hosting.builds import installer
from arena.hosting.builds.steps import run_step
from arena.hosting.errors import BuildError, HostError
from arena.hosting.limits import Limits
from arena.hosting.logs import Log
from arena.hosting.sandbox.jobs import Job
from arena.hosting.sandbox.unconfined import Unconfined

_TARGET, _DETAILS, _PINS = "packages", "pip.log", "pins.txt"
_OPTIONS = (
    *("--only-binary", ":all:", "--no-compile", "--no-cache-dir", "--no-user", "--target", _TARGET),
    *("--no-input", "--disable-pip-version-check", "--no-warn-conflicts", "--progress-bar", "off"),
    *("--root-user-action", "ignore", "--log", _DETAILS, "--constraint", _PINS),
)
# The organiser's settings for pip, the network and certificates.
_SETTINGS = re.compile(r"PIP_.*|(?i:.*_proxy)|SSL_CERT_.*|.*_CA_BUNDLE|XDG_CONFIG_.*|HOME|NETRC")
# pip words an index that it cannot reach like a misspelt name. Only its detailed log tells them apart.
_HOST_TROUBLE = re.compile(
    r"Could not fetch URL (?!.*404 Client Error).*|(HTTP error \d|Max retries exceeded|Read timed out"
    r"|Connection broken|No space left on device|THESE PACKAGES DO NOT MATCH).*"
)
_PRIVATE = re.compile(r"(?<=://)[^/\s]*@|^Looking in .*\n", re.MULTILINE)  # Credentials, and the index.


def pip_settings() -> dict[str, str]:
    return {name: value for name, value in sorted(os.environ.items()) if _SETTINGS.fullmatch(name)}


def install_wheels(requirements: Sequence[str], pins: Sequence[str], target: Path, limits: Limits, log: Log) -> None:
    """Install into the new folder `target`. `pins` fix the versions of packages that others may pull in."""
    if importlib.util.find_spec("pip") is None:
        raise HostError(f"requirements need pip; install it with `{sys.executable} -m ensurepip`")
    command = (sys.executable, "-P", installer.__file__, "install", *_OPTIONS, "--", *requirements)
    output, roomy = Log(limits.log_bytes), replace(limits, memory_mb=max(limits.memory_mb, Limits.memory_mb))
    with (
        tempfile.TemporaryDirectory(prefix="arena-pip-") as empty,
        closing(Unconfined(Job(Path(empty), command, roomy, env=pip_settings()))) as enclosure,
    ):
        Path(empty, _PINS).write_text("\n".join(pins))
        ending = run_step(enclosure, output, charge_sleep=False)
        said = _PRIVATE.sub("", output.text())
        log.write(said.encode())
        if not ending.succeeded:
            _check_host(enclosure.result / _DETAILS)
            raise _refusal(said, ending.cause)
        shutil.move(enclosure.result / _TARGET, target)


def _check_host(details: Path) -> None:
    if not details.exists():
        raise HostError("pip did not start; check pip's version and settings on the worker")
    with details.open(errors="replace") as lines:
        for trouble in filter(None, map(_HOST_TROUBLE.search, lines)):
            cause = _PRIVATE.sub("", trouble[0])[:300]
            raise HostError(f"pip failed ({cause}); check the package index, the network and the disk")


def _refusal(said: str, cause: str) -> BuildError:
    errors = re.findall(r"^ERROR: (.{1,300})", said, re.MULTILINE) or [f"pip {cause}"]
    # After a conflict, pip's last error is only a link to its manual.
    reason = next((error for error in errors if error.startswith("Cannot install")), errors[-1])
    reason = installer.REFUSAL if installer.REFUSAL in said else reason
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return BuildError(
        f"cannot install the requirements ({reason}); check their names and versions, "
        f"and that each has a wheel for Python {python} on {sys.platform}. "
        "List only what the bot imports, and loosen a version that was pinned on another machine"
    )
