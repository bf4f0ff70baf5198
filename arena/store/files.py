"""Content-addressed files in the database."""

import hashlib
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from sqlalchemy import select

from arena.store.database import Database
from arena.store.models import Chunk

_CHUNK_BYTES = 1024 * 1024


def store_file(database: Database, path: Path) -> str:
    """Store a file and return its digest. Each chunk is a transaction, so that a large file holds nobody up."""
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
        file.seek(0)
        for number, data in enumerate(iter(lambda: file.read(_CHUNK_BYTES), b"")):
            with database.write() as session:
                known = select(Chunk.number).where(Chunk.digest == digest, Chunk.number == number)
                if session.scalar(known) is None:
                    session.add(Chunk(digest=digest, number=number, data=data))
    return digest


def read_file(database: Database, digest: str) -> Iterator[bytes]:
    seen = hashlib.sha256()
    for number in count():
        with database.read() as session:
            data = session.scalar(select(Chunk.data).where(Chunk.digest == digest, Chunk.number == number))
        if data is None:
            break
        seen.update(data)
        yield data
    if seen.hexdigest() != digest:
        raise OSError(f"the stored file {digest} is missing or damaged")


def fetch_file(database: Database, digest: str, into: Path) -> None:
    with into.open("wb") as file:
        file.writelines(read_file(database, digest))
