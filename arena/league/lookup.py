"""Finding a row by an id that a caller gave."""

from typing import TypeVar

from sqlalchemy.orm import Session

from arena.league.errors import NotFoundError
from arena.store.columns import LARGEST_ID, Base

Row = TypeVar("Row", bound=Base)


def find_by_id(session: Session, model: type[Row], row_id: int, remedy: str = "") -> Row:
    """Return the row, or refuse. An id too large for its column is not looked up, as the driver would fail on it."""
    row = session.get(model, row_id) if 0 < row_id <= LARGEST_ID else None
    if row is None:
        raise NotFoundError(f"There is no {model.__name__.lower()} {row_id}. {remedy}".strip())
    return row
