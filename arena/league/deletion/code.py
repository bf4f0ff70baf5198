"""Deleting the code of versions, from the database and from the workers' caches."""

import secrets
from collections.abc import Sequence

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from arena.hosting.limits import MB
from arena.store.database import Database
from arena.store.files import drop_unused_files, files_of, stored_bytes
from arena.store.models import Chunk, Fact, Version
from arena.store.space import reclaim_space

LAST_DELETION = "last-deletion"
"""The fact that changes whenever code is deleted."""


def megabytes_of(session: Session, versions: ColumnElement[bool]) -> float:
    """Return the size of the files that only these versions use."""
    return stored_bytes(session, Chunk.digest.in_(files_of(versions)), Chunk.digest.not_in(files_of(~versions))) / MB


def forget_code(session: Session, versions: Sequence[Version]) -> None:
    """Let go of the versions' files. `free_disk` deletes them."""
    for version in versions:
        version.pruned, version.bundle_file, version.build_file = True, None, None
    session.merge(Fact(name=LAST_DELETION, value=secrets.token_hex(8)))


def free_disk(database: Database, *, rewrite: bool) -> bool:
    """Delete the files that are no longer used, and say whether the disk got the space back."""
    drop_unused_files(database)
    return reclaim_space(database, rewrite=rewrite)


def deleted_builds(session: Session) -> set[str]:
    """Return the digests of the builds that no version has any more."""
    built = select(Version.build_digest).where(Version.build_digest.is_not(None))
    kept = built.where(Version.build_file.is_not(None))
    return {digest for digest in session.scalars(built.except_(kept)) if digest}
