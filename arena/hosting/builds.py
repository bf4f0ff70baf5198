"""Builds a bundle once: installs its requirements, runs its build command, and packs the result."""

import hashlib
import importlib.util
import json
import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from arena.hosting import installer
from arena.hosting.archives import disk_failures, unpack_archive, write_archive
from arena.hosting.bundles import Bundle
from arena.hosting.errors import BuildError, HostError
from arena.hosting.jobs import PACKAGES, Enclosure, Job
from arena.hosting.leftovers import built_files
from arena.hosting.limits import MAX_BUILT_PACKED_BYTES, MB, Limits
from arena.hosting.logs import Log
from arena.hosting.manifest import Command
from arena.hosting.programs import LAUNCH_FILE, Program, cached_program, install, launch_command, locked
from arena.hosting.requirements import project_name
from arena.hosting.sandbox import NO_SANDBOX, Sandbox
from arena.hosting.supervisor import Ending, Supervisor

__all__ = ["BuildError", "Built", "Program", "build", "install", "local_program"]

# The arena itself is never fetched. The others are, if the bot asks for a version.
_THE_ARENA = ("card-arena", "arena-sdk")
_PROVIDED = ("grpcio", "protobuf", "numpy")
_PIP_OPTIONS = (
    *(
        "--only-binary",
        ":all:",
        "--no-compile",
        "--no-input",
        "--no-cache-dir",
        "--no-user",
        "--retries",
        "2",
    ),
    *("--disable-pip-version-check", "--no-warn-conflicts", "--progress-bar", "off"),
    *("--root-user-action", "ignore"),
)
# The organiser's settings for pip, the network and certificates.
_PIP_SETTINGS = re.compile(r"PIP_.*|(?i:.*_proxy)|SSL_CERT_.*|.*_CA_BUNDLE|XDG_CONFIG_.*|HOME|NETRC")
_HOST_TROUBLE = re.compile(
    r"Retrying \(Retry|Max retries exceeded|Could not fetch URL|HTTP error [45]"
    r"|Read timed out|Connection broken|IncompleteRead|No space left|THESE PACKAGES DO NOT MATCH"
)
# Checked by hash, because unpacking changes the times of files. A broken file is the importer's problem.
_COMPILE = f"python -I -m compileall -qq --invalidation-mode unchecked-hash {PACKAGES} || true"
_WALL_BACKSTOP = 5


@dataclass(frozen=True)
class Built:
    """The archive of a runnable bot, and what its build printed."""

    path: Path
    digest: str
    log: str


def build(bundle: Bundle, into: Path, sandbox: Sandbox, limits: Limits) -> Built:
    """Write the runnable bot's archive in the folder `into`, or return the bundle if it needs no build."""
    log = Log(limits.log_bytes)
    wanted = _to_install(bundle.manifest.requirements, log)
    if not wanted and not bundle.manifest.build:
        return Built(bundle.path, bundle.digest, log.text())
    with disk_failures("build the bot"):
        into.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=into, prefix="build-") as workshop:
            try:
                return Built(*_build(bundle, wanted, Path(workshop), sandbox, limits, log), log.text())
            except BuildError as error:
                raise BuildError(str(error), log.text()) from None


def local_program(bundle: Bundle, cache: Path, sandbox: Sandbox, limits: Limits) -> Program:
    """Build and install a bundle, unless `cache` already holds the result."""
    if not bundle.manifest.build and not bundle.manifest.requirements:
        return _installed(Built(bundle.path, bundle.digest, ""), cache)
    key = hashlib.sha256(f"{bundle.digest} {sandbox.name} {sys.version}".encode()).hexdigest()
    with disk_failures("build the bot"), locked(cache, f"build-{key[0]}") as workshop:
        # The mark lives in the program's entry, so it goes when the program is evicted.
        for mark in cache.glob(f"*/built-from-{key}"):
            if program := cached_program(mark.parent.name, cache):
                return program
        program = _installed(build(bundle, workshop, sandbox, limits), cache)
        (cache / program.digest / f"built-from-{key}").touch()
        return program


def _installed(built: Built, cache: Path) -> Program:
    def fetch(target: Path) -> None:
        shutil.copyfile(built.path, target)

    return install(built.digest, fetch, cache)


def _to_install(requirements: tuple[str, ...], log: Log) -> list[str]:
    wanted = []
    for requirement in requirements:
        if project_name(requirement) in _THE_ARENA or requirement.lower() in _PROVIDED:
            log.write(f"{requirement}: the arena provides its own copy\n".encode())
        else:
            wanted.append(requirement)
    return wanted


def _build(
    bundle: Bundle, wanted: list[str], workshop: Path, sandbox: Sandbox, limits: Limits, log: Log
) -> tuple[Path, str]:
    source, command = workshop / "bot", bundle.manifest.build
    unpack_archive(bundle.path, source, bundle.digest)
    if wanted:
        _install_wheels(wanted, source / PACKAGES, workshop, limits, log)
        command = ("sh", "-c", f'{_COMPILE}; exec "$@"', "build", *(command or ("true",)))
    with _run(sandbox.enclose(Job(source, command, limits)), log) as (ending, result):
        if not ending.succeeded:
            raise BuildError(f"the build {ending.cause}; see its log, and mend `build` in bot.toml")
        launch = workshop / "launch.json"
        launch.write_text(json.dumps(launch_command(bundle.manifest)))
        path, digest = write_archive(_with_launch_file(built_files(result), launch), workshop)
    if path.stat().st_size > MAX_BUILT_PACKED_BYTES:
        raise BuildError(
            f"the built bot packs to more than {MAX_BUILT_PACKED_BYTES // MB} MB; make it smaller"
        )
    return path.replace(workshop.parent / path.name), digest


def _with_launch_file(files: dict[str, Path], launch: Path) -> dict[str, Path]:
    """Keep the requirements, and nothing else that the build put in the arena's folder."""
    reserved = LAUNCH_FILE.partition("/")[0]
    kept = (name for name in files if name.partition("/")[0] != reserved or name.startswith(f"{PACKAGES}/"))
    return {name: files[name] for name in kept} | {LAUNCH_FILE: launch}


def _install_wheels(wanted: list[str], target: Path, workshop: Path, limits: Limits, log: Log) -> None:
    """Run pip on the host, for the network's sake, in an empty folder where it sees nothing of the bot."""
    if importlib.util.find_spec("pip") is None:
        raise HostError(f"requirements need pip; install it with `{sys.executable} -m ensurepip`")
    empty = workshop / "empty"
    empty.mkdir()
    pip: Command = (sys.executable, "-P", installer.__file__, "install", *_PIP_OPTIONS)
    settings = {name: value for name, value in os.environ.items() if _PIP_SETTINGS.fullmatch(name)}
    roomy = replace(limits, memory_mb=max(limits.memory_mb, Limits.memory_mb), log_bytes=MB)
    job = Job(empty, (*pip, "--target", "packages", "--", *wanted), roomy, env=settings)
    pip_log = Log(MB)
    with _run(NO_SANDBOX.enclose(job), pip_log) as (ending, result):
        # An index's address may hold the organiser's credentials.
        said = re.sub(r"(?<=://)[^/\s]*@|(?m:^Looking in .*\n)", "", pip_log.text())
        log.write(said.encode())
        if not ending.succeeded:
            raise _pip_failure(ending, said)
        target.parent.mkdir()
        shutil.move(result / "packages", target)
        target.parent.chmod(0o755)
        target.chmod(0o755)


def _pip_failure(ending: Ending, said: str) -> Exception:
    if trouble := next((line for line in said.splitlines() if _HOST_TROUBLE.search(line)), ""):
        return HostError(f"pip failed ({trouble.strip()[:300]}); check the package index and the disk")
    errors = re.findall(r"^ERROR: (.*)", said, re.MULTILINE)
    reason = installer.REFUSAL if installer.REFUSAL in said else errors[-1][:300] if errors else ending.cause
    return BuildError(
        f"cannot install the requirements ({reason}); each must have a wheel for "
        f"Python {sys.version_info.major}.{sys.version_info.minor} on {sys.platform}"
    )


@contextmanager
def _run(enclosure: Enclosure, log: Log) -> Iterator[tuple[Ending, Path]]:
    """Run a build step to its end, and yield how it ended and the folder that it left."""
    with closing(enclosure):
        step = Supervisor(enclosure)
        try:
            ending = _timed(step, enclosure.job.limits.build_seconds)
        finally:
            step.kill()
            step.ended.exception()
            log.write(step.log.text().encode())
        yield ending, getattr(enclosure, "result", enclosure.job.folder)


def _timed(step: Supervisor, allowed: float) -> Ending:
    """Charge a build for computing and for sleeping, but not for waiting on a busy host."""
    started = last = time.monotonic()
    asleep = 0.0
    while True:
        with suppress(TimeoutError):
            return step.ended.result(0.1)
        usage, now = step.usage(), time.monotonic()
        asleep += 0 if usage.runnable else now - last
        last = now
        if usage.cpu_seconds + asleep > allowed or now - started > _WALL_BACKSTOP * allowed + 60:
            return Ending(f"took more than {allowed:g} seconds")
