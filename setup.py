"""What pyproject.toml cannot say: bundle the repository's resources, and compile the engine."""

import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py

ROOT = Path(__file__).resolve().parent
BUNDLED = runpy.run_path(str(ROOT / "arena" / "install" / "resources.py"))["BUNDLED"]
LITTER = shutil.ignore_patterns("node_modules", "__pycache__", ".*_cache", ".venv", "*.pyc", ".DS_Store")


class BuildPackage(build_py):
    def run(self) -> None:
        if self.editable_mode:
            compile_engine(ROOT / "arena")
            return
        package = Path(self.build_lib).resolve() / "arena"
        # An earlier build may have left files that are no longer in the source.
        shutil.rmtree(package, ignore_errors=True)
        super().run()
        for folder in BUNDLED:
            if (ROOT / folder).is_dir():
                shutil.copytree(ROOT / folder, package / "_bundled" / folder, ignore=LITTER)
            elif (ROOT / folder).is_file():
                (package / "_bundled" / folder).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(ROOT / folder, package / "_bundled" / folder)
        compile_engine(package)


class Arena(Distribution):
    def has_ext_modules(self) -> bool:
        """A wheel that may hold compiled code is tagged for this platform."""
        return os.environ.get("ARENA_COMPILE") != "0"


def compile_engine(package: Path) -> None:
    subprocess.run([sys.executable, ROOT / "scripts" / "compile.py", "--package", package], check=True)


setup(distclass=Arena, cmdclass={"build_py": BuildPackage})
