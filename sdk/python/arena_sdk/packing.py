"""Packs a bot's folder for upload, leaving out what is not part of the bot."""

import os
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from pathspec import GitIgnoreSpec

from arena.games.errors import ArenaError
from arena.games.text import decode_text

__all__ = ["PackingError", "Upload", "pack"]

# The server's limits, checked here too so that a refusal costs no upload.
_MB = 1024 * 1024
_MAX_PACKED_BYTES = 100 * _MB
_MAX_UNPACKED_BYTES = 500 * _MB
_MAX_FILES = 10_000

_IGNORE_FILES = (".gitignore", ".arenaignore")  # The later one has the last word.
_ALWAYS_IGNORED = (
    *(".git", ".hg", ".svn", ".idea", ".vscode", ".arena", ".tox", ".venv", ".env", ".env.*"),
    *("__pycache__", ".*_cache", ".ipynb_checkpoints"),
    *("__MACOSX", ".DS_Store", "._*", "Thumbs.db", "desktop.ini"),
)
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta/history")
_IGNORE_ADVICE = "list what the bot does not need in a .arenaignore file"

_Rules = list[tuple[Path, GitIgnoreSpec]]


class PackingError(ArenaError):
    """A file or folder that cannot be sent as a bot."""


@dataclass(frozen=True)
class Upload:
    """A file that is ready to send, and the name to send it under."""

    path: Path
    filename: str


@contextmanager
def pack(source: Path) -> Iterator[Upload]:
    """Yield a .py file or an archive as it is, and a folder as a temporary zip."""
    with tempfile.TemporaryDirectory(prefix="arena-pack-") as scratch:
        try:
            upload = _prepared(source.expanduser(), Path(scratch))
        except OSError as error:
            where = error.filename or source
            raise PackingError(f"cannot read {where}: {error.strerror}; check the path") from error
        yield upload


def _prepared(source: Path, scratch: Path) -> Upload:
    if source.is_dir():
        return Upload(_zipped(source.resolve(), scratch / "bot.zip"), f"{source.resolve().name or 'bot'}.zip")
    if not source.is_file():
        raise PackingError(f"there is no bot at {source}; give a folder, a .py file, a zip or a tar.gz")
    with source.open("rb") as file:
        if file.seek(0, os.SEEK_END) > _MAX_PACKED_BYTES:
            raise PackingError(f"{source} is larger than {_MAX_PACKED_BYTES // _MB} MB; leave more out")
    return Upload(source, source.name)


def _zipped(root: Path, target: Path) -> Path:
    files = _within_limits(root)
    with target.open("wb") as packed, zipfile.ZipFile(packed, "w") as archive:
        for file in files:
            info = zipfile.ZipInfo(file.relative_to(root).as_posix())
            info.compress_type = zipfile.ZIP_DEFLATED
            with file.open("rb") as source, archive.open(info, "w") as member:
                while chunk := source.read(_MB):
                    member.write(chunk)
                    if packed.tell() > _MAX_PACKED_BYTES:
                        raise PackingError(f"{root} packs to over {_MAX_PACKED_BYTES // _MB} MB; {_IGNORE_ADVICE}")
    return target


def _within_limits(root: Path) -> list[Path]:
    files, size = [], 0
    for file in _walk(root, root, []):
        files.append(file)
        size += file.stat().st_size
        if len(files) > _MAX_FILES:
            raise PackingError(f"{root} holds more than {_MAX_FILES:,} files; {_IGNORE_ADVICE}")
        if size > _MAX_UNPACKED_BYTES:
            raise PackingError(f"{root} holds more than {_MAX_UNPACKED_BYTES // _MB} MB; {_IGNORE_ADVICE}")
    if not files:
        raise PackingError(f"{root} holds no files to send; check the path, its .gitignore and .arenaignore")
    return files


def _walk(folder: Path, root: Path, inherited: _Rules) -> Iterator[Path]:
    rules = inherited + [(folder, _spec(folder / name)) for name in _IGNORE_FILES if (folder / name).is_file()]
    for path in sorted(folder.iterdir()):
        if _is_ignored(path, rules):
            continue
        if not path.name.isprintable():
            raise PackingError(f"{str(path)!r} has an unprintable name; rename it or {_IGNORE_ADVICE}")
        if path.is_symlink() and not (path.is_file() and path.resolve().is_relative_to(root)):
            raise PackingError(
                f"{path} is a link, and only links to files inside the bot's folder are followed; "
                f"put a copy in its place, or {_IGNORE_ADVICE}"
            )
        if path.is_dir():
            yield from _walk(path, root, rules)
        elif path.is_file():
            yield path
        else:
            raise PackingError(f"{path} is not a regular file; remove it or {_IGNORE_ADVICE}")


def _spec(file: Path) -> GitIgnoreSpec:
    try:
        return GitIgnoreSpec.from_lines(decode_text(file.read_bytes(), str(file)).splitlines())
    except ValueError as error:
        raise PackingError(f"{file}: {error}; mend or remove that line") from error


def _is_ignored(path: Path, rules: _Rules) -> bool:
    if any(fnmatchcase(path.name, pattern) for pattern in _ALWAYS_IGNORED):
        return True
    slash = "/" if path.is_dir() else ""
    if slash and any(os.path.exists(path / mark) for mark in _ENVIRONMENT_MARKS):
        return True
    for folder, spec in reversed(rules):
        ignored = spec.check_file(path.relative_to(folder).as_posix() + slash).include
        if ignored is not None:
            return ignored
    return False
