"""Installs games as pip would, in a folder on the path of this process and of those that it starts."""

import os
import shutil
import sys
from contextlib import contextmanager
from importlib import invalidate_caches
from pathlib import Path

import pytest

from arena.bots import house
from arena.games import families, sources, variants
from arena.kit import starter
from arena.protocol import families as codecs
from arena_sdk import session

STARTER = Path(starter.__file__).read_text()
GAMES = Path(__file__).with_name("games")


def changed(source, *pairs):
    """Return the source with each old text, which must be there once, replaced by the new one after it."""
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    return source


class Site:
    def __init__(self, folder):
        self.folder, self._names = folder, set()

    def install(self, name="whist", source=STARTER, attribute="Starter", requires=()):
        self._names.add(name)
        metadata = self.folder / f"{name}-1.0.dist-info"
        for folder in (self.folder / name, metadata):
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
        (self.folder / name / "__init__.py").write_text(source)
        needs = "".join(f"Requires-Dist: {each}\n" for each in requires)
        (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n{needs}")
        (metadata / "entry_points.txt").write_text(f"[{families.GROUP}]\n{name} = {name}:{attribute}\n")
        self.restart()

    def install_all(self):
        """Install the starter as whist, and the games of tests/kit/games."""
        self.install()
        for path in GAMES.glob("*.py"):
            self.install(path.stem, path.read_text(), "GAME")

    def uninstall(self, name="whist"):
        shutil.rmtree(self.folder / name)
        shutil.rmtree(self.folder / f"{name}-1.0.dist-info")
        self.restart()

    def restart(self):
        """Forget the games, as a new process would."""
        for name in self._names:
            sys.modules.pop(name, None)
        invalidate_caches()
        for cached in (
            *(families.entries, families.load, families.family_of, sources.source_version, variants.parse_spec),
            *(codecs._codec, codecs.variant_message, house._policy, session.load_game),
        ):
            cached.cache_clear()


@contextmanager
def site_in(folder):
    site = Site(folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(folder)
        patch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep if os.environ.get("PYTHONPATH") else None)
        yield site
    site.restart()
