"""The real build, from sdist to wheel, around a toy engine that compiles in seconds."""

import os
import runpy
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from importlib import import_module
from pathlib import Path

import pytest

from arena.games.portability import CompilableABC
from arena.install.resources import BUNDLED

ROOT = Path(__file__).resolve().parents[2]
REAL_FILES = (
    *("pyproject.toml", "setup.py", "README.md", "LICENSE"),
    *("scripts/compile.py", "scripts/mypyc_setup.py"),
    *("arena/__init__.py", "arena/install/__init__.py", "arena/install/compiled.py", "arena/install/resources.py"),
    *("arena/litter.py", "arena/games/errors.py"),
)
TOY_FILES = {
    "arena/games/__init__.py": "",
    "arena/bots/__init__.py": "",
    "arena/games/cards.py": "from typing import Final\nSUITS: Final = 4\n",
    "arena/games/game.py": "from arena.games.cards import SUITS\ndef cards() -> int:\n    return 13 * SUITS\n",
    "workers/arena_workers/__init__.py": "",
    "sdk/python/arena_sdk/__init__.py": "",
    **dict.fromkeys(("sdk/javascript/node_modules/litter.js", "examples/.env.litter", "docs/~$litter.docx"), ""),
    **{f"{folder}/nested/file.txt": "" for folder in BUNDLED if (ROOT / folder).is_dir()},
}
REPORT = "import arena.games.game as g, arena; print(arena.compiled.is_compiled(), type(g.cards).__name__, g.cards())"
COMPILED, PLAIN = "True builtin_function_or_method", "False function"

needs_compiler = pytest.mark.skipif(
    not shutil.which((os.environ.get("CC") or sysconfig.get_config_var("CC")).split()[0])
    or not Path(sysconfig.get_path("include"), "Python.h").exists(),
    reason="there is no C compiler, or Python's headers are missing",
)


def python(folder, *arguments, **settings):
    environment = {name: value for name, value in os.environ.items() if name != "ARENA_COMPILE"}
    environment.update(settings, PYTHONDONTWRITEBYTECODE="1")
    done = subprocess.run([sys.executable, *arguments], cwd=folder, env=environment, capture_output=True, text=True)
    return done.returncode, (done.stdout + done.stderr).strip()


def report(folder, **settings):
    return python(folder, "-S", "-c", REPORT, **settings)[1]


def install_toy(folder, **settings):
    """Build a wheel by way of an sdist, unpack it, and return where it is and what the build printed."""
    source, site = folder / "source", folder / "site"
    for name, text in {**TOY_FILES, **{name: (ROOT / name).read_text() for name in REAL_FILES}}.items():
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_text(text)
    status, output = python(source, "-m", "build", "--no-isolation", **settings)
    assert status == 0, output
    (wheel,) = source.glob("dist/*.whl")
    zipfile.ZipFile(wheel).extractall(site)
    shutil.copytree(source / "scripts", site / "scripts")
    return site, output


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return install_toy(tmp_path_factory.mktemp("built"))[0]


@pytest.fixture
def site(built, tmp_path):
    """A copy at another path and with other file times, as a sandbox or an installer would give."""
    return shutil.copytree(built, tmp_path / "site", copy_function=shutil.copy)


@pytest.fixture
def script(monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    return runpy.run_path(str(ROOT / "scripts" / "compile.py"))


def test_every_pattern_of_files_to_compile_or_stamp_matches_one(script):
    assert [each for each in (*script["HOT"], *script["TRUSTED"]) if not any((ROOT / "arena").glob(each))] == []


def test_a_compiled_class_has_no_metaclass_but_that_of_compilable_abc(script):
    paths = script["files_to_compile"](ROOT / "arena")
    modules = [import_module(".".join(path.relative_to(ROOT).with_suffix("").parts)) for path in paths]
    classes = [
        value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, type) and value.__module__ == module.__name__
    ]
    assert {"State", "SheepsheadVariant"} <= {each.__name__ for each in classes}
    assert [each for each in classes if type(each) is not type and CompilableABC not in each.__mro__] == []


@pytest.mark.installs
def test_with_no_compiler_a_plain_wheel_is_built_with_a_notice_and_the_bundled_folders(tmp_path):
    site, output = install_toy(tmp_path, CC="false")
    assert "The engine runs as plain Python: no working C compiler" in output
    assert report(site) == f"{PLAIN} 52"
    bundled = site / "arena" / "_bundled"
    files = {path.relative_to(bundled).as_posix() for path in bundled.rglob("*") if path.is_file()}
    assert files == {name for name in (*TOY_FILES, *REAL_FILES) if name.startswith(BUNDLED) and "litter" not in name}
    assert {"README.md", "docs/nested/file.txt"} <= files
    assert python(site, "scripts/compile.py", "--require", CC="false")[0] == 1


@needs_compiler
@pytest.mark.installs
class TestCompiledWheel:
    def test_a_current_build_is_used_and_not_made_again(self, site):
        assert report(site) == f"{COMPILED} 52"
        assert python(site, "scripts/compile.py", "--require") == (0, "")

    @pytest.mark.parametrize(("module", "old", "new", "cards"), [("game", "13", "12", 48), ("cards", "4", "5", 65)])
    def test_a_stale_build_never_shadows_edited_source(self, site, module, old, new, cards):
        source = site / "arena" / "games" / f"{module}.py"
        before = source.stat()
        source.write_text(source.read_text().replace(old, new))
        os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert report(site) == f"{PLAIN} {cards}"

    def test_a_stale_build_does_not_stand_in_for_a_deleted_module(self, site):
        (site / "arena" / "games" / "game.py").unlink()
        assert "No module named 'arena.games.game'" in report(site)

    def test_the_setting_forces_plain_python(self, site):
        assert report(site, ARENA_COMPILE="0") == f"{PLAIN} 52"

    def test_the_python_files_alone_make_a_working_package(self, site):
        for path in (site / "arena").rglob("*"):
            if path.is_file() and path.suffix != ".py":
                path.unlink()
        assert report(site) == f"{PLAIN} 52"
