"""Keep what a ladder must know of a game that may be uninstalled."""

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.add_column("ladders", sa.Column("game", sa.JSON(), nullable=True))
    op.add_column("ladders", sa.Column("trouble", sa.String(), server_default="", nullable=False))
