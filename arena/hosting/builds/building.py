"""Builds a bundle once: installs its requirements, runs its build command, and packs the result."""

import hashlib
import json
import shutil
import sys
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from arena.hosting.builds.output import built_files
from arena.hosting.builds.programs import (
    LAUNCH_FILE,
    PARAMS_FILE,
    Program,
    cached_program,
    install,
    launch_command,
    locked,
)
from arena.hosting.builds.steps import run_step
from arena.hosting.builds.wheels import install_wheels, missing_requirements
from arena.hosting.bundles.archives import disk_failures, unpack_archive, write_archive
from arena.hosting.bundles.bundle import Bundle
from arena.hosting.bundles.manifest import Manifest
from arena.hosting.errors import BuildError
from arena.hosting.limits import MAX_BUILT_PACKED_BYTES, MB, Limits
from arena.hosting.logs import Log
from arena.hosting.sandbox.detection import Sandbox
from arena.hosting.sandbox.jobs import PACKAGES, RESERVED, Job
from arena.hosting.tools import missing_tool_advice

__all__ = ["BuildError", "Built", "Program", "build", "install", "local_program"]

# Not checked by time, which unpacking changes. A file that does not compile is left to whoever imports it.
_COMPILE = f"python -I -m compileall -qq -x /tests/ --invalidation-mode unchecked-hash {PACKAGES}"


@dataclass(frozen=True)
class Built:
    """The archive of a runnable bot, and what its build printed."""

    path: Path
    digest: str
    log: str


def build(bundle: Bundle, into: Path, sandbox: Sandbox, limits: Limits) -> Built:
    """Write the runnable bot's archive in the folder `into`, or return the bundle if it needs no build."""
    log = Log(limits.log_bytes)
    wanted = missing_requirements(bundle.manifest.requirements, log)
    if not wanted and not bundle.manifest.build:
        return Built(bundle.path, bundle.digest, log.text())
    with disk_failures("build the bot"):
        into.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=into, prefix="build-") as work_folder:
            try:
                return Built(*_build(bundle, wanted, Path(work_folder), sandbox, limits, log), log.text())
            except BuildError as error:
                raise BuildError(str(error), log.text()) from None


def local_program(bundle: Bundle, cache: Path, sandbox: Sandbox, limits: Limits) -> Program:
    """Build and install a bundle, unless `cache` already holds the result."""
    if not bundle.manifest.build and not bundle.manifest.requirements:
        return _installed(Built(bundle.path, bundle.digest, ""), cache)
    key = hashlib.sha256(f"{bundle.digest} {sandbox.name} {sys.version}".encode()).hexdigest()
    with disk_failures("build the bot"), locked(cache, f"build-{key[0]}") as work_folder:
        # The mark lives in the program's entry, so it goes when the program is evicted.
        for mark in cache.glob(f"*/built-from-{key}"):
            if program := cached_program(mark.parent.name, cache):
                return program
        program = _installed(build(bundle, work_folder, sandbox, limits), cache)
        (cache / program.digest / f"built-from-{key}").touch()
        return program


def _installed(built: Built, cache: Path) -> Program:
    def fetch(target: Path) -> None:
        shutil.copyfile(built.path, target)

    return install(built.digest, fetch, cache)


def _build(
    bundle: Bundle, wanted: list[str], work_folder: Path, sandbox: Sandbox, limits: Limits, log: Log
) -> tuple[Path, str]:
    source, command = work_folder / "bot", bundle.manifest.build
    unpack_archive(bundle.path, source, bundle.digest)
    if wanted:
        (source / RESERVED).mkdir()
        (source / RESERVED).chmod(0o755)
        install_wheels(wanted, source / PACKAGES, limits, log)
        command = ("sh", "-c", f'{_COMPILE}; exec "$@"', "build", *(command or ("true",)))
    with closing(sandbox.enclose(Job(source, command, limits))) as enclosure:
        ending = run_step(enclosure, log)
        if not ending.succeeded:
            advice = missing_tool_advice(ending.cause, log.text())
            raise BuildError(advice or f"the build {ending.cause}; see its log, and mend `build` in bot.toml")
        launch_files = _launch_files(bundle.manifest, work_folder)
        path, digest = write_archive(_kept(built_files(enclosure.result)) | launch_files, work_folder)
    if path.stat().st_size > MAX_BUILT_PACKED_BYTES:
        raise BuildError(f"the built bot packs to more than {MAX_BUILT_PACKED_BYTES // MB} MB; make it smaller")
    return path.replace(work_folder.parent / path.name), digest


def _launch_files(manifest: Manifest, work_folder: Path) -> dict[str, Path]:
    contents = {LAUNCH_FILE: launch_command(manifest), PARAMS_FILE: dict(manifest.params)}
    files = {name: work_folder / Path(name).name for name, content in contents.items() if content}
    for name, file in files.items():
        file.write_text(json.dumps(contents[name]))
    return files


def _kept(files: dict[str, Path]) -> dict[str, Path]:
    """Return the files to pack. Of what the build put in the arena's folder, only the requirements are kept."""
    kept = (name for name in files if name.partition("/")[0] != RESERVED or name.startswith(f"{PACKAGES}/"))
    return {name: files[name] for name in kept}
