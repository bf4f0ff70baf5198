"""Let a match with a remote bot be saved, and wait for the bot."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.add_column("matches", sa.Column("fresh_attempt", sa.Integer(), nullable=True))
    op.add_column("matches", sa.Column("kept_games", sa.JSON(), nullable=True))
    op.add_column("matches", sa.Column("suspended", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.add_column("matches", sa.Column("waits_for_id", sa.Integer(), nullable=True))
    op.execute("UPDATE matches SET fresh_attempt = attempt WHERE fresh")
    op.add_column("entrants", sa.Column("seconds_away", sa.Double(), server_default="0", nullable=False))
    op.add_column("entrants", sa.Column("given_up", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.add_column("versions", sa.Column("message_seconds", sa.Double(), nullable=True))
