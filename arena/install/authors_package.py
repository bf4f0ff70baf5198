"""Packs the authors' package: the SDK, the installed games, local play and the client commands, without the server.

pyproject.toml declares what it holds, in the import contract `authors`, and what it needs, in [tool.arena].
It is a source distribution, so that one address serves every platform, and pip asks no index for our own name.
"""

import hashlib
import json
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from importlib.resources import files as package_folder
from pathlib import Path
from string import Template

from packaging.requirements import Requirement

from arena import __version__
from arena.errors import RemediableError
from arena.games.families import GROUP, entries
from arena.install import compiled
from arena.install.games import game_requirements, game_sources
from arena.install.resources import resource, shipped_files

FILENAME = "card_arena.tar.gz"
"""It has no version, or pip would reuse what it built from an earlier download."""

_PYPROJECT = tomllib.loads(resource("pyproject.toml").read_text(encoding="utf-8"))
_CONTRACT = next(each for each in _PYPROJECT["tool"]["importlinter"]["contracts"] if each.get("id") == "authors")
_BUILD = "from setuptools import build_meta; build_meta.build_sdist('dist')"


def package_files() -> Iterator[tuple[str, Path]]:
    """Yield all that an author's installation holds, by its name there."""
    for package in ("arena", "arena_sdk"):
        for name, path in shipped_files(Path(str(package_folder(package)))):
            if _is_for_authors(f"{package}/{name}"):
                yield f"{package}/{name}", path
    for folder in ("sdk/javascript", "sdk/starters"):
        yield from ((f"arena/_bundled/{folder}/{name}", path) for name, path in shipped_files(resource(folder)))
    for package, source in game_sources().items():
        inside = ((f"{package}/{name}", path) for name, path in shipped_files(source))
        yield from inside if source.is_dir() else [(package, source)]
    if compiled.build_fault() is None:
        built = (path for path in Path(compiled.BUILD).rglob("*") if path.is_file())
        yield from ((f"arena/{path.relative_to(compiled.PACKAGE).as_posix()}", path) for path in built)


def _is_for_authors(file: str) -> bool:
    """Say whether a file is outside the contract's forbidden modules, or is a source module or a package above one."""
    name = file.removesuffix(".py").replace("/", ".") + "."
    held, forbidden = ([f"{module}." for module in _CONTRACT[key]] for key in ("source_modules", "forbidden_modules"))
    is_above_held = any(module.startswith(name.removesuffix("__init__.")) for module in held)
    return is_above_held or name.startswith(tuple(held)) or not name.startswith(tuple(forbidden))


def build_package() -> bytes:
    files = dict(package_files())
    files |= {name: resource(name) for name in ("LICENSE", "scripts/compile.py", "scripts/mypyc_setup.py")}
    files |= {"setup.py": resource("sdk/package/setup.py")}
    with tempfile.TemporaryDirectory(prefix="arena-package-") as scratch:
        root, digest = Path(scratch), hashlib.sha256()
        for name, source in sorted(files.items()):
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            digest.update(name.encode() + Path(shutil.copy(source, root / name)).read_bytes())
        (root / "pyproject.toml").write_text(_project(digest.hexdigest()), encoding="utf-8")
        (root / "MANIFEST.in").write_text(_manifest(), encoding="utf-8")
        done = subprocess.run([sys.executable, "-P", "-c", _BUILD], cwd=root, capture_output=True, errors="replace")
        if done.returncode:
            cause = (done.stderr.strip().splitlines() or ["no cause was given"])[-1].replace(scratch, "")
            raise RemediableError(f"The server could not pack its SDK ({cause})", remedy="Tell the organiser.")
        return next(root.glob("dist/*.tar.gz")).read_bytes()


def _carried() -> list[str]:
    return ["arena", "arena_sdk", *game_sources()]


def _manifest() -> str:
    lines = (f"{'include' if name.endswith('.py') else 'graft'} {name}\n" for name in (*_carried(), "scripts"))
    return "".join(lines) + "global-exclude *.pyc\n"


def _project(digest: str) -> str:
    """Return its pyproject.toml. The version changes with the files, so that pip replaces an earlier download."""
    project, needed = _PYPROJECT["project"], _PYPROJECT["tool"]["arena"]["authors-dependencies"]
    own = [line for line in project["dependencies"] if Requirement(line).name in needed]
    # A requirement's address may hold a password, or be a path on this machine.
    for_games = [f"{each.name}{each.specifier}" for each in game_requirements()]
    games = "".join(
        f"{json.dumps(name)} = {json.dumps(target)}\n" for name, target in {e.name: e.target for e in entries()}.items()
    )
    return Template(resource("sdk/package/pyproject.toml.in").read_text(encoding="utf-8")).substitute(
        version=f"{__version__}+sdk.h{digest[:8]}",
        dependencies=json.dumps(own + for_games),
        group=GROUP,
        games=games,
        carried=json.dumps(_carried()),
        rl=json.dumps(project["optional-dependencies"]["rl"]),
    )
