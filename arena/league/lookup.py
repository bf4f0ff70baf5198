"""Finding a row by an id that a caller gave."""

from collections.abc import Callable
from typing import TypeVar

from sqlalchemy.orm import Session

from arena.league.errors import NotFoundError
from arena.store.columns import LARGEST_ID, Base

Row = TypeVar("Row", bound=Base)


def find_by_id(
    session: Session, model: type[Row], row_id: int, visible: Callable[[Row], bool], remedy: str = ""
) -> Row:
    """Return the row, or refuse: in the same words if it is not there and if it is not the caller's to see.

    An id too large for its column is not looked up, as the driver would fail on it.
    """
    row = session.get(model, row_id) if 0 < row_id <= LARGEST_ID else None
    if row is None or not visible(row):
        raise NotFoundError(f"There is no {model.__name__.lower()} {row_id}. {remedy}".strip())
    return row
