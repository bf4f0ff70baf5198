"""Store the notes of bots."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_table(
        "match_notes",
        sa.Column("match_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("games_played", sa.Integer(), nullable=False),
        sa.Column("bot_id", sa.Integer(), nullable=False),
        sa.Column("size", sa.Integer(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["match_id"], ["matches.id"], name=op.f("fk_match_notes_match_id")),
        sa.PrimaryKeyConstraint("match_id", "position", "games_played", name=op.f("pk_match_notes")),
    )
    op.create_index(op.f("ix_match_notes_bot_id_match_id"), "match_notes", ["bot_id", "match_id"], unique=False)
