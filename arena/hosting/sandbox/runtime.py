"""What a sandbox borrows from the host: system folders, Python, the games, and the packages that bots import."""

import compileall
import glob
import importlib.util
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import arena
from arena.games.families import GROUP, entries
from arena.hosting.sandbox.toolchain_folders import search_path
from arena.install.games import game_libraries, game_sources

if TYPE_CHECKING:  # _WARM_UP imports it in another process. This shows that to the import contracts.
    import arena_sdk  # noqa: F401

# Inside, /arena is a virtual environment that holds only the packages below.
PREFIX = "/arena"
PYTHON = f"{PREFIX}/bin/python"
LAUNCHER = f"{PREFIX}/launcher.py"
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
LAUNCHER_SOURCE = Path(__file__).with_name("launcher.py")

_SITE = f"{PREFIX}/lib/{Path(sysconfig.get_path('stdlib')).name}/site-packages"
_GAME_METADATA = f"{_SITE}/arena_games-0.dist-info"
_MODULES = ("arena_sdk", "grpc", "google.protobuf", "google._upb", "typing_extensions", "numpy")
_PACKAGE = Path(arena.__file__).resolve().parent
_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"),
    *("/etc/alternatives", "/etc/ld.so.cache", "/etc/java*"),
)
_WARM_UP = "import arena_sdk, grpc.aio, google.protobuf.json_format, numpy.random, runpy, subprocess"

# A destination, and the bubblewrap arguments that fill it.
Mount = tuple[str, list[str]]


def interpreter() -> Path:
    """Return the real file of the arena's interpreter, outside any virtual environment."""
    return Path(getattr(sys, "_base_executable", sys.executable)).resolve()


def environment_config() -> bytes:
    return f"home = {interpreter().parent}\ninclude-system-site-packages = false\n".encode()


def path_variable(toolchains: tuple[Path, ...]) -> str:
    """Return the PATH inside. An offered toolchain comes before the system's, but `python` stays the arena's."""
    return f"{PREFIX}/bin:{search_path(toolchains, SYSTEM_PATH)}"


def mount_arguments(private: Iterable[Path], toolchains: tuple[Path, ...] = ()) -> tuple[str, ...]:
    """Return arguments that mount the runtime read-only, and cover any private folder that lies in it."""
    folders = (os.path.realpath(path) for path in (*private, *_private_folders()) if os.path.isdir(path))
    return _arguments(frozenset(folders), toolchains, entries())


def game_metadata() -> dict[str, bytes]:
    """Return, by path inside, the files by which a bot finds the games."""
    listed = "".join(f"{entry.name} = {entry.target}\n" for entry in entries())
    return {
        f"{_GAME_METADATA}/METADATA": b"Name: arena-games\nVersion: 0\n",
        f"{_GAME_METADATA}/entry_points.txt": f"[{GROUP}]\n{listed}".encode(),
    }


def _game_mounts() -> dict[str, list[str]]:
    """A game that is uninstalled meanwhile must not stop every bot, so these may be missing."""
    sources = {name: source for name, source in game_libraries().items() if name not in _packages()}
    for name, source in game_sources().items():
        if source.is_dir() and os.access(source, os.W_OK):
            compileall.compile_dir(source, quiet=2)
        sources |= _without_litter(name, source)
    return {
        f"{_SITE}/{name}": ["--ro-bind-try", str(path.resolve()), f"{_SITE}/{name}"] for name, path in sources.items()
    }


def _without_litter(name: str, source: Path) -> dict[str, Path]:
    """Return a file or folder whole or, if it holds something hidden such as .env or .git, its other parts."""
    if not any(source.rglob(".*")):
        return {name: source}
    parts = (_without_litter(f"{name}/{each.name}", each) for each in source.iterdir() if each.name[0] != ".")
    return {inside: path for part in parts for inside, path in part.items()}


@lru_cache(maxsize=8)
def _arguments(private: frozenset[str], toolchains: tuple[Path, ...], _games: object) -> tuple[str, ...]:
    mounts = dict(_host_mounts()) | _game_mounts()
    if not any((folder / "bin" / "node").exists() for folder in toolchains):
        mounts |= _node()
    # Each keeps its place, since toolchains are often built for it.
    mounts |= [_bind(folder, str(folder)) for folder in toolchains]
    covers = {
        str(target / inside)
        for target, (option, source, _) in mounts.items()
        if option.startswith("--ro-bind")
        for inside in _outermost(private, Path(source))
    } - set(mounts)
    mounts |= {cover: ["--tmpfs", cover] for cover in covers}
    # Parents come first, so that an interpreter inside a covered folder is mounted again.
    arguments = [word for target in sorted(mounts) for word in _with_parents(target, mounts[target])]
    arguments += ["--dir", _GAME_METADATA]
    return (*arguments, *(word for cover in sorted(covers) for word in ("--remount-ro", cover)))


def _outermost(folders: Iterable[str], source: Path) -> list[Path]:
    """Return, relative to `source`, those of `folders` that lie inside it but not inside one another."""
    inside = {Path(folder).relative_to(source) for folder in folders if source in Path(folder).parents}
    return [folder for folder in inside if inside.isdisjoint(folder.parents)]


def _with_parents(target: str, how: list[str]) -> list[str]:
    """Return a mount with its parent folders. Those that bubblewrap makes may be closed to the bot's user."""
    parent = os.path.dirname(target)
    return how if parent == "/" else ["--dir", parent, *how]


def _private_folders() -> list[Path]:
    named = [Path(os.environ[name]).expanduser() for name in ("ARENA_HOME", "TMPDIR") if os.environ.get(name)]
    packages = site.getsitepackages([sys.base_prefix, sys.prefix])
    others = [os.path.expanduser("~"), tempfile.gettempdir(), "/usr/src", "/usr/local/src", "/usr/local/etc"]
    environment = [sys.prefix] if sys.prefix != sys.base_prefix else []
    # The folder above the package is the checkout, or site-packages.
    return [*named, _PACKAGE.parent, *(Path(path) for path in (*packages, *others, *environment))]


@cache
def _host_mounts() -> tuple[Mount, ...]:
    mounts = [_borrow(path) for pattern in _SYSTEM for path in glob.glob(pattern)]
    base = Path(sys.base_prefix).resolve()
    for path in (interpreter(), base / "lib", base / sys.platlibdir, base / "include"):
        if path.exists() and base != Path("/usr"):
            mounts.append(_bind(path, str(path)))
    if str(base) != sys.base_prefix and not sys.base_prefix.startswith("/usr/"):
        mounts.append(_link(str(base), sys.base_prefix))
    mounts += [_link(str(interpreter()), f"{PREFIX}/bin/{name}") for name in ("python", "python3")]
    mounts += [_bind(source, f"{_SITE}/{name}") for name, source in _packages().items()]
    return (*mounts, _bind(LAUNCHER_SOURCE, LAUNCHER))


def _borrow(path: str) -> Mount:
    """Give a path of the host the same place inside."""
    if os.path.islink(path) and os.path.realpath(path).startswith("/usr/"):
        return _link(os.path.realpath(path), path)
    return _bind(Path(path), path)


def _bind(source: Path, target: str) -> Mount:
    return target, ["--ro-bind", str(source.resolve()), target]


def _link(source: str, target: str) -> Mount:
    return target, ["--symlink", source, target]


@cache
def _node() -> list[Mount]:
    """Find node even where a version manager keeps it, and take nothing else from there."""
    found = shutil.which("node")
    if found is None:
        return []
    real = Path(found).resolve()
    if not real.is_relative_to("/usr"):  # It may be a shim, which knows where the real one is.
        with suppress(OSError, subprocess.SubprocessError):
            answer = subprocess.check_output([found, "-p", "process.execPath"], text=True, timeout=30)
            real = Path(answer.strip()).resolve(strict=True)
    mounts = [_link(str(real), f"{PREFIX}/bin/node")]
    if not real.is_relative_to("/usr"):
        mounts.append(_bind(real, str(real)))
        libraries = real.parent.parent / "lib"
        if any(libraries.glob("libnode.so*")):
            mounts.append(_bind(libraries, str(libraries)))
    return mounts


@cache
def _packages() -> dict[str, Path]:
    """Return the host's path for each entry of the sandbox's site-packages."""
    found = {"arena": _PACKAGE}
    for module in _MODULES:
        spec = importlib.util.find_spec(module)
        if spec is not None and spec.submodule_search_locations:
            found[module.replace(".", "/")] = Path(next(iter(spec.submodule_search_locations)))
        elif spec is not None and spec.origin:
            found[Path(spec.origin).name] = Path(spec.origin)
            if spec.cached and (os.path.exists(spec.cached) or compileall.compile_file(spec.origin, quiet=2)):
                found[f"__pycache__/{Path(spec.cached).name}"] = Path(spec.cached)
    # A wheel keeps its shared libraries beside its package.
    beside = found["numpy"].parent.glob("numpy.libs") if "numpy" in found else []
    return found | {path.name: path for path in beside}


@cache
def compile_runtime() -> None:
    """Write any missing .pyc files now: a sandbox cannot, and would compile anew for every bot."""
    own = [_PACKAGE / name for name in ("games", "kit", "bots", "protocol", "install")] + [_packages()["arena_sdk"]]
    for folder in own:
        if os.access(folder, os.W_OK):
            compileall.compile_dir(folder, quiet=2)
    for file in _PACKAGE.glob("*.py"):
        compileall.compile_file(file, quiet=2)
    # Some installers and container images leave the libraries uncompiled.
    samples = [Path(shutil.__file__), _packages()["grpc"] / "__init__.py"]
    if any(_uncompiled(sample) and os.access(sample.parent, os.W_OK) for sample in samples):
        subprocess.run([sys.executable, "-E", "-P", "-c", _WARM_UP], capture_output=True, check=False)


def _uncompiled(source: Path) -> bool:
    return not os.path.exists(importlib.util.cache_from_source(str(source)))
