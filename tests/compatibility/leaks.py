"""Finds paths of the machine that made the fixtures, inside archives and databases too."""

import gzip
import io
import sqlite3
import sys
import tarfile
import tempfile
import zipfile
from contextlib import closing
from pathlib import Path

from tests.compatibility.releases import ROOT


def leaks(folder):
    """Return a line for each file that names one of this machine's folders."""
    folders = {ROOT, Path.home(), Path(sys.prefix), Path(tempfile.gettempdir())}
    words = [f"{path}/" for path in folders]
    files = [path for path in sorted(folder.rglob("*")) if path.is_file()]
    parts = [part for path in files for part in _parts(path.name, path.read_bytes())]
    return [f"{name} holds {word}" for name, content in parts for word in words if word.encode() in content]


def _parts(name, content):
    yield name, content
    for inner, packed in _members(content):
        yield from _parts(f"{name}/{inner}", packed)


def _members(content):
    if content.startswith(b"\x1f\x8b"):
        yield "unpacked", gzip.decompress(content)
    elif content[257:262] == b"ustar":
        with tarfile.open(fileobj=io.BytesIO(content)) as archive:
            yield from ((member.name, archive.extractfile(member).read()) for member in archive if member.isfile())
    elif content.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            yield from ((name, archive.read(name)) for name in archive.namelist())
    elif content.startswith(b"SQLite format 3"):
        yield from _cells(content)


def _cells(content):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "copy.db").write_bytes(content)
        with closing(sqlite3.connect(Path(folder, "copy.db"))) as database:
            for (table,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
                cells = (cell for row in database.execute(f'SELECT * FROM "{table}"') for cell in row)
                yield from ((table, cell if isinstance(cell, bytes) else str(cell).encode()) for cell in cells)
