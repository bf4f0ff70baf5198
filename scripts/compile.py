"""Compile the engine and the house bots with mypyc. Does nothing if the build is current.

Without a C compiler the arena runs as plain Python, so a failure is only a notice unless --require is given.
"""

import argparse
import importlib.util
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from arena.install import compiled  # noqa: E402

HOT = (
    "games/game.py",
    "games/*/*.py",
    "bots/*/*.py",
    *(f"protocol/{family.parent.name}.py" for family in sorted(ROOT.glob("arena/games/*/__init__.py"))),
    "protocol/turns.py",
    "protocol/wire.py",
    "referee/games.py",
    "referee/game_pool.py",
)
TRUSTED = ("games/**/*.py", "bots/**/*.py", "protocol/families.py", "referee/matches.py", "referee/agents.py")
"""Plain modules are stamped too: mypyc copies their constants and trusts their types."""
COLD = ("__init__", "narration", "objections", "position", "prompts", "scene")
"""Modules that only word or draw things. Compiling them would take time and gain none."""

PROBE = """
from setuptools import Extension, setup

setup(name="probe", packages=[], ext_modules=[Extension("probe", ["probe.c"])], script_args=["build_ext"])
"""


class BuildError(Exception):
    """Carries the cause in one line, and what the tools printed."""


def run_python(scratch: Path, cause: str, *arguments: str) -> None:
    done = subprocess.run([sys.executable, *arguments], cwd=scratch, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise BuildError(cause, done.stdout + done.stderr)


def check_tools(scratch: Path) -> None:
    if not all(importlib.util.find_spec(tool) for tool in ("mypyc", "setuptools")):
        raise BuildError("compiling needs `pip install mypy setuptools`", "")
    (scratch / "probe.c").write_text("#include <Python.h>\nPyMODINIT_FUNC PyInit_probe(void) { return 0; }\n")
    run_python(scratch, "no working C compiler with Python's headers was found", "-c", PROBE)


def files_to_compile(package: Path) -> list[Path]:
    return sorted(path for pattern in HOT for path in package.glob(pattern) if path.stem not in COLD)


def build(scratch: Path) -> Path:
    """Compile a copy of the source, so that the stamp is true even if a file is edited meanwhile."""
    check_tools(scratch)
    package = scratch / "arena"
    shutil.copytree(ROOT / "arena", package, ignore=shutil.ignore_patterns("__pycache__", "_compiled", "web"))
    stamped = sorted({path for pattern in (*HOT, *TRUSTED) for path in package.glob(pattern)})
    stamp = "".join(f"{compiled.digest(str(path))} {path.relative_to(package).as_posix()}\n" for path in stamped)
    sources = [str(path.relative_to(scratch)) for path in files_to_compile(package)]
    cause = "mypyc failed; `python scripts/compile.py --require` shows why"
    run_python(scratch, cause, str(ROOT / "scripts" / "mypyc_setup.py"), compiled.LIBRARY, *sources)
    (scratch / "out" / compiled.STAMP).write_text(stamp, encoding="utf-8")
    return scratch / "out"


def publish(built: Path, target: Path) -> None:
    """The stamp goes first and comes last, so that no process starts on half a build."""
    (target / compiled.STAMP).unlink(missing_ok=True)
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(built, target, ignore=shutil.ignore_patterns(compiled.STAMP))
    shutil.copy(built / compiled.STAMP, target / "stamp.new")
    (target / "stamp.new").replace(target / compiled.STAMP)


def ensure_build(target: Path) -> None:
    if os.environ.get("ARENA_COMPILE") == "0":
        raise BuildError("ARENA_COMPILE is 0", "")
    if compiled.build_fault() is None:
        if target != Path(compiled.BUILD):
            publish(Path(compiled.BUILD), target)
        return
    print("Compiling the engine with mypyc (ARENA_COMPILE=0 skips this)...", file=sys.stderr)
    with tempfile.TemporaryDirectory() as scratch:
        publish(build(Path(scratch)), target)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--require", action="store_true", help="fail, and show why, if it cannot be compiled")
    parser.add_argument("--package", type=Path, default=ROOT / "arena", help="the copy of arena/ to build into")
    options = parser.parse_args()
    try:
        ensure_build(options.package.resolve() / Path(compiled.BUILD).name)
    except BuildError as error:
        cause, output = error.args
        print(f"{output if options.require else ''}The engine runs as plain Python: {cause}.", file=sys.stderr)
        return int(options.require)
    return 0


if __name__ == "__main__":
    sys.exit(main())
