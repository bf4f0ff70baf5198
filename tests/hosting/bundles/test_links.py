import os
import shutil
from pathlib import Path

import pytest

from arena.hosting.builds.building import local_program
from arena.hosting.bundles.bundle import normalise
from arena.hosting.errors import BundleError
from arena.hosting.limits import Limits
from arena_sdk.packing import pack
from tests.harness import needs
from tests.hosting.bots import contents, run_program, write_files

STORE = "node_modules/.pnpm/tool@1/node_modules"


def linked(folder, files, links):
    write_files(folder, files)
    for name, text in links.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).symlink_to(text)
    return folder


def from_tar(folder):
    path = Path(shutil.make_archive(folder.parent / "upload", "gztar", folder.parent, folder.name))
    return normalise(path, path.name, folder.parent / "out")


def node_project(folder, manifest):
    """A command that needs a file beside it and a package beside its own, laid out as pnpm does."""
    files = {
        "bot.toml": manifest,
        f"{STORE}/tool/cli.js": "#!/usr/bin/env node\nconsole.log(require('./own') + require('suits'))",
        f"{STORE}/tool/own.js": "module.exports = 10",
        f"{STORE}/suits/index.js": "module.exports = 4",
    }
    links = {
        "node_modules/tool": ".pnpm/tool@1/node_modules/tool",
        "node_modules/.bin/tool": "../tool/cli.js",
        "node_modules/.bin/removed": "../removed/cli.js",
        "node_modules/self": "..",
    }
    return linked(folder / "bot", files, links)


@needs("node")
@pytest.mark.parametrize("build", ["", 'build = "node_modules/.bin/tool"'])
def test_nodes_commands_run_from_an_archive(tmp_path, any_sandbox, build):
    bundle = from_tar(node_project(tmp_path, f'run = "node_modules/.bin/tool"\n{build}'))
    program = local_program(bundle, tmp_path / "cache", any_sandbox, Limits())
    assert run_program(program, any_sandbox).log == "14\n"


def test_a_folder_with_links_its_tar_and_its_download_are_one_version(tmp_path):
    folder = linked(node_project(tmp_path, "run = 'x'"), {}, {"copy.toml": "bot.toml"})
    os.link(folder / "bot.toml", folder / "hard.toml")
    bundle = from_tar(folder)
    with pack(folder) as upload:
        assert {normalise(each, "b.zip", tmp_path / "b").digest for each in (upload.path, bundle.path)} == {
            bundle.digest
        }
    assert contents(bundle.path)["copy.toml"] == contents(bundle.path)["hard.toml"] == b"run = 'x'"


@pytest.mark.parametrize("text", ["../secret", "/bot.py", "nowhere", "odd", "lib/top/..", ".env"])
def test_a_link_to_anything_else_is_refused(tmp_path, text):
    folder = linked(tmp_path / "bot", {"bot.py": "", ".env": ""}, {"odd": text, "lib/top": ".."})
    with pytest.raises(BundleError, match=r"'odd' is a link to .* not among the bot's files"):
        from_tar(folder)


def test_copies_count_against_the_size_limit(tmp_path, monkeypatch):
    monkeypatch.setattr("arena.hosting.bundles.bundle.MAX_UNPACKED_BYTES", 150)
    with pytest.raises(BundleError, match="unpacks to more than"):
        from_tar(linked(tmp_path / "bot", {"bot.py": "#" * 100}, {"copy": "bot.py"}))
