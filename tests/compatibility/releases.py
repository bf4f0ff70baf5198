"""The releases that today's code must stay compatible with: what each one stored, and its own code."""

import io
import json
import subprocess
import sysconfig
import tarfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = Path(__file__).with_name("releases")
PACKAGE_FOLDERS = {"arena": ".", "arena_sdk": "sdk/python", "arena_workers": "workers"}


class Release:
    """The folder of fixtures that one commit made."""

    def __init__(self, commit):
        self.commit, self.folder = commit, FIXTURES / commit

    def read(self, name):
        return json.loads((self.folder / f"{name}.json").read_text())

    def unpack(self, name, into):
        with tarfile.open(self.folder / f"{name}.tar.gz") as archive:
            archive.extractall(into)
        return into


def all_releases():
    return [Release(folder.name) for folder in sorted(FIXTURES.iterdir()) if folder.is_dir()]


def has_commit(commit):
    try:
        found = subprocess.run(["git", "cat-file", "-e", f"{commit}^{{commit}}"], cwd=ROOT, capture_output=True)
    except FileNotFoundError:
        return False
    return found.returncode == 0


class SourceInstall:
    """A source tree in an environment of its own, which borrows this one's libraries.

    A folder named in a .pth file has its own .pth files ignored, so the editable install of today's code is not seen.
    """

    def __init__(self, source, environment):
        self.source = source
        self.python, self.arena = environment / "bin/python", environment / "bin/arena"
        venv.create(environment, symlinks=True)
        paths = [*(self.source / each for each in PACKAGE_FOLDERS.values()), sysconfig.get_path("purelib")]
        site = Path(sysconfig.get_path("purelib", "venv", {"base": environment}))
        (site / "old.pth").write_text("".join(f"{path}\n" for path in paths))
        self.arena.write_text(f'#!/bin/sh\nexec "{self.python}" -P -m arena "$@"\n')
        self.arena.chmod(0o755)
        self._check_origins()

    def _check_origins(self):
        script = "import importlib.util as u, sys; print(*(u.find_spec(n).origin for n in sys.argv[1:]), sep='|')"
        found = subprocess.check_output([self.python, "-P", "-c", script, *PACKAGE_FOLDERS], text=True)
        wanted = [self.source / folder / name / "__init__.py" for name, folder in PACKAGE_FOLDERS.items()]
        assert [Path(path) for path in found.strip().split("|")] == wanted, "this is not the old code; see PYTHONPATH"


class OldCode(SourceInstall):
    def __init__(self, commit, folder):
        packed = subprocess.run(["git", "archive", commit], cwd=ROOT, check=True, capture_output=True).stdout
        with tarfile.open(fileobj=io.BytesIO(packed)) as archive:
            archive.extractall(folder / "source")
        super().__init__(folder / "source", folder / "environment")
