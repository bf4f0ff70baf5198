"""Built bots: checking what a build left, and a cache of them, unpacked and ready to run, which processes may share."""

import fcntl
import hashlib
import json
import os
import posixpath
import shutil
import stat
import tempfile
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from arena.hosting import limits
from arena.hosting.bundles.archives import DIGEST, disk_failures, open_archive, path_problem, sort_links, unpack_archive
from arena.hosting.bundles.bundle import Bundle
from arena.hosting.bundles.manifest import Command, Manifest, stored_manifest
from arena.hosting.bundles.parameters import Parameters
from arena.hosting.errors import BuildError, HostError
from arena.hosting.limits import MAX_BUILT_BYTES, MAX_BUILT_FILES, MAX_BUILT_PACKED_BYTES, MB
from arena.hosting.sandbox.jobs import PACKAGES, RESERVED

if TYPE_CHECKING:  # It runs in the bot's process. This shows it to the import contracts.
    import arena_sdk.bridge  # noqa: F401

# In a built archive, the command to run. A build could otherwise change what its manifest means.
LAUNCH_FILE = f"{RESERVED}/launch.json"
PARAMS_FILE = f"{RESERVED}/params.json"
BRIDGE = ("python", "-P", "-m", "arena_sdk.bridge")
"""Starts a json-lines bot. Built bots have it stored in their launch file, so that module must keep its name."""

_ENTRY_FILE = "entry.json"  # Locked while the program is in use; its time is that of the last use.
_TIDY_UP = "have the build remove what the bot does not need to play"


@dataclass(frozen=True)
class Program:
    """A bot that is ready to launch. The cache keeps its folder for as long as this object lives."""

    digest: str
    folder: Path
    command: Command
    params: Parameters = ()
    passed_variables: tuple[str, ...] = ()
    """The names of the variables that it gets from our environment. Only its author's own commands set any."""


def launch_command(manifest: Manifest) -> Command:
    if manifest.protocol != "json-lines":
        return manifest.run
    return (*BRIDGE, *["--text"] * manifest.text, "--", *manifest.run)


def install(digest: str, fetch: Callable[[Path], object], cache: Path) -> Program:
    """Return the built bot `digest`. If it is not in `cache`, `fetch` must write its archive to a file."""
    if not DIGEST.fullmatch(digest):
        raise HostError(f"{digest[:80]!r} is not the digest of a built bot; submit the bot again")
    return _cached_or_added(digest, partial(_unpack, digest, fetch), cache)


def install_with_packages(bundle: Bundle, packages: Program, cache: Path) -> Program:
    """Return a bot that needs no build, with its installed requirements. Nothing is packed, so an edit costs little."""

    def fill(entry: Path) -> None:
        size = unpack_archive(bundle.path, entry / "bot", bundle.digest)
        size += link_packages(packages, entry / "bot")
        _describe(entry, launch_command(bundle.manifest), dict(bundle.manifest.params), size)

    return _cached_or_added(hashlib.sha256(f"{bundle.digest} {packages.digest}".encode()).hexdigest(), fill, cache)


def link_packages(packages: Program, folder: Path) -> int:
    """Give a bot's folder the requirements, and return their size. Whoever may write to them must work on a copy."""
    sizes = []

    def link(source: str, target: str) -> None:
        sizes.append(os.path.getsize(source))
        try:
            os.link(source, target)
        except OSError:  # Another file system, or one without hard links.
            shutil.copy(source, target)

    shutil.copytree(packages.folder / PACKAGES, folder / PACKAGES, copy_function=link)
    (folder / RESERVED).chmod(0o755)
    return sum(sizes)


def _cached_or_added(digest: str, fill: Callable[[Path], None], cache: Path) -> Program:
    with disk_failures("install the bot"):
        # It is a loop because another process may evict the new entry before this one has locked it.
        program = cached_program(digest, cache)
        while program is None:
            with locked(cache, f"install-{digest[0]}") as work_folder:
                if (program := cached_program(digest, cache)) is None:
                    fill(work_folder)
                    shutil.rmtree(cache / digest, ignore_errors=True)  # Whatever a temp cleaner left of it.
                    work_folder.rename(cache / digest)
                    program = cached_program(digest, cache)
                    _evict(cache)
        return program


def install_file(path: Path, digest: str, cache: Path) -> Program:
    """Install a built bot from its archive on this machine."""
    return install(digest, partial(shutil.copyfile, path), cache)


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


def _unpack(digest: str, fetch: Callable[[Path], object], entry: Path) -> None:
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
                manifest = stored_manifest(archive)
                command, params = launch_command(manifest), dict(manifest.params)
    _describe(entry, command, params, size)


def _describe(entry: Path, command: Command, params: object, size: int) -> None:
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


def built_files(root: Path) -> tuple[dict[str, Path], dict[str, str]]:
    """Return what a build left, trusting none of it: the files by name, and the links that stay links."""
    sizes: dict[str, int] = {}
    links: dict[str, str] = {}
    for name, status in _walk(root):
        if stat.S_ISREG(status.st_mode):
            sizes[name] = status.st_size
        elif stat.S_ISLNK(status.st_mode):
            links[name] = os.readlink(root / name)
        else:
            raise BuildError(f"the build left {name!r}, which is not a regular file; {_TIDY_UP}")
    copies, kept, broken = sort_links(links, sizes)
    if broken:
        raise BuildError(
            f"the build left {broken[0]!r}, a link that is not a relative one to a file or folder of the bot; "
            "have the build copy the file or remove the link"
        )
    sources = {name: name for name in sizes} | copies
    if sum(sizes[source] for source in sources.values()) > MAX_BUILT_BYTES:
        raise BuildError(f"the built bot is larger than {MAX_BUILT_BYTES // MB} MB; {_TIDY_UP}")
    return {name: root / source for name, source in sources.items()}, kept


def check_packed_size(size: int) -> None:
    if size > MAX_BUILT_PACKED_BYTES:
        raise BuildError(f"the built bot packs to more than {MAX_BUILT_PACKED_BYTES // MB} MB; make it smaller")


def _walk(root: Path) -> Iterator[tuple[str, os.stat_result]]:
    pending, count = [""], 0
    while pending:
        folder = pending.pop()
        (root / folder).chmod(0o700)
        for name in (posixpath.join(folder, entry) for entry in os.listdir(root / folder)):
            if problem := path_problem(name):
                raise BuildError(f"the build left {name[:80]!r}, which {problem}; {_TIDY_UP}")
            if (count := count + 1) > MAX_BUILT_FILES:
                raise BuildError(f"the built bot has more than {MAX_BUILT_FILES:,} files; {_TIDY_UP}")
            status = (root / name).lstat()
            if stat.S_ISDIR(status.st_mode):
                pending.append(name)
                continue
            if stat.S_ISREG(status.st_mode) and not status.st_mode & stat.S_IRUSR:
                (root / name).chmod(0o600)
            yield name, status
