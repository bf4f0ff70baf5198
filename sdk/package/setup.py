"""Gives the authors' package an engine: the server's own build if it runs here, else a new one, else plain Python."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).resolve().parent
_PROBE = """
from arena.games.game import place_scores
from arena.install.compiled import is_compiled
assert is_compiled() and place_scores([0, 1])
"""


def servers_build_runs_here() -> bool:
    """Try it, since an older C library can refuse a build for the right Python and processor."""
    return subprocess.run([sys.executable, "-B", "-c", _PROBE], cwd=ROOT, capture_output=True).returncode == 0


def has_compiler() -> bool:
    compiler = shlex.split(os.environ.get("CC") or sysconfig.get_config_var("CC") or "cl")[0]
    return os.environ.get("ARENA_COMPILE") != "0" and shutil.which(compiler) is not None


PREBUILT = servers_build_runs_here()
COMPILES = not PREBUILT and has_compiler()


class BuildPackage(build_py):
    def run(self) -> None:
        if not PREBUILT:
            shutil.rmtree(ROOT / "arena" / "_compiled", ignore_errors=True)
        if COMPILES:
            subprocess.run([sys.executable, ROOT / "scripts" / "compile.py"], check=True)
        for name in tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["arena"]["carried"]:
            source, target = ROOT / name, Path(self.build_lib, name)
            if source.is_dir():
                shutil.copytree(source, target, ignore=shutil.ignore_patterns("__pycache__"), dirs_exist_ok=True)
            else:
                shutil.copy(source, target)


class Package(Distribution):
    def has_ext_modules(self) -> bool:
        return PREBUILT or COMPILES


# mypy brings the compiler, mypyc. It is large, so it is fetched only when it is needed.
setup(distclass=Package, cmdclass={"build_py": BuildPackage}, setup_requires=["mypy>=2.5"] * COMPILES)
