"""A cache of built bots, unpacked and ready to run, which many processes may share."""

import fcntl
import json
import os
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from arena.hosting import limits
from arena.hosting.bundles.archives import DIGEST, disk_failures, open_archive, unpack_archive
from arena.hosting.bundles.manifest import Command, Manifest, read_manifest
from arena.hosting.bundles.parameters import Parameters
from arena.hosting.errors import HostError
from arena.hosting.sandbox.jobs import RESERVED

# In a built archive, the command to run. A build could otherwise change what its manifest means.
LAUNCH_FILE = f"{RESERVED}/launch.json"
PARAMS_FILE = f"{RESERVED}/params.json"

_ENTRY_FILE = "entry.json"  # Locked while the program is in use; its time is that of the last use.


@dataclass(frozen=True)
class Program:
    """A bot that is ready to launch. The cache keeps its folder for as long as this object lives."""

    digest: str
    folder: Path
    command: Command
    params: Parameters = ()


def launch_command(manifest: Manifest) -> Command:
    bridge = ("python", "-P", "-m", "arena_sdk.bridge", "--") if manifest.protocol == "json-lines" else ()
    return (*bridge, *manifest.run)


def install(digest: str, fetch: Callable[[Path], None], cache: Path) -> Program:
    """Return the built bot `digest`. If it is not in `cache`, `fetch` must write its archive to a file."""
    if not DIGEST.fullmatch(digest):
        raise HostError(f"{digest[:80]!r} is not the digest of a built bot; submit the bot again")
    with disk_failures("install the bot"):
        program = cached_program(digest, cache)
        while program is None:  # Another process's eviction can come between unpacking and locking.
            program = _add(digest, fetch, cache)
        return program


def _add(digest: str, fetch: Callable[[Path], None], cache: Path) -> Program | None:
    with locked(cache, f"install-{digest[0]}") as work_folder:
        program = cached_program(digest, cache)
        if program is None:
            _unpack(digest, fetch, work_folder)
            shutil.rmtree(cache / digest, ignore_errors=True)  # Whatever a temp cleaner left of it.
            work_folder.rename(cache / digest)
            program = cached_program(digest, cache)
            _evict(cache)
    return program


def cached_program(digest: str, cache: Path) -> Program | None:
    entry = cache.absolute() / digest
    try:
        file = (entry / _ENTRY_FILE).open()
    except FileNotFoundError:
        return None
    try:
        _lock_entry(file, fcntl.LOCK_SH)
        launch = json.load(file)
        program = Program(digest, entry / "bot", tuple(launch["command"]), tuple(launch.get("params", {}).items()))
    except (FileNotFoundError, ValueError):
        file.close()
        return None
    os.utime(file.fileno())
    weakref.finalize(program, file.close)
    return program


def _lock_entry(file: TextIO, how: int) -> None:
    fcntl.flock(file, how)
    if not os.path.samestat(os.fstat(file.fileno()), os.stat(file.name)):
        raise FileNotFoundError(f"{file.name} was evicted after it was opened")


@contextmanager
def locked(cache: Path, name: str) -> Iterator[Path]:
    """Take the lock `name`, and yield an empty folder that goes with it."""
    cache.mkdir(mode=0o700, parents=True, exist_ok=True)
    work_folder = cache / f".{name}"
    with (cache / f".{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        shutil.rmtree(work_folder, ignore_errors=True)  # Left by a process that was killed.
        work_folder.mkdir()
        try:
            yield work_folder
        finally:
            shutil.rmtree(work_folder, ignore_errors=True)


def _unpack(digest: str, fetch: Callable[[Path], None], entry: Path) -> None:
    with tempfile.TemporaryDirectory(dir=entry) as download:
        path = Path(download, f"{digest}.zip")
        fetch(path)
        size = unpack_archive(path, entry / "bot", digest)
        with open_archive(path) as (archive, _):
            names = archive.namelist()
            if LAUNCH_FILE in names:
                command = json.loads(archive.read(LAUNCH_FILE))
                params = json.loads(archive.read(PARAMS_FILE)) if PARAMS_FILE in names else {}
            else:
                manifest = read_manifest(names, archive.read)
                command, params = launch_command(manifest), dict(manifest.params)
    (entry / _ENTRY_FILE).write_text(json.dumps({"command": command, "params": params, "size": size}))


def _evict(cache: Path) -> None:
    """Remove the programs that were used longest ago until the cache is within its limits."""
    entries = []
    for file in cache.glob(f"[0-9a-f]*/{_ENTRY_FILE}"):
        with suppress(FileNotFoundError, ValueError):
            entries.append((file.stat().st_mtime, json.loads(file.read_text())["size"], file))
    size, count = sum(entry[1] for entry in entries), len(entries)
    for _, entry_size, file in sorted(entries):
        if size <= limits.MAX_CACHE_BYTES and count <= limits.MAX_CACHE_PROGRAMS:
            break
        if remove_program(file.parent.name, cache):
            size, count = size - entry_size, count - 1


def remove_program(digest: str, cache: Path) -> bool:
    """Take a program out of the cache unless it is in use. Return whether it is gone."""
    try:
        with (cache / digest / _ENTRY_FILE).open() as lock:
            _lock_entry(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            with tempfile.TemporaryDirectory(dir=cache, prefix=".evicted-") as bin_:
                (cache / digest).rename(Path(bin_, "entry"))
    except BlockingIOError:
        return False
    except FileNotFoundError:
        pass
    return True
