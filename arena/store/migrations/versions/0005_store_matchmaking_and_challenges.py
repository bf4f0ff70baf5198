"""Store matchmaking, challenges, forfeit penalties and notes on versions."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "matchmaking_uses",
        sa.Column("ladder_id", sa.Integer(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("activation", sa.Integer(), nullable=False),
        sa.Column("matches", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["ladder_id"], ["ladders.id"], name=op.f("fk_matchmaking_uses_ladder_id")),
        sa.ForeignKeyConstraint(["version_id"], ["versions.id"], name=op.f("fk_matchmaking_uses_version_id")),
        sa.PrimaryKeyConstraint("ladder_id", "version_id", "activation", name=op.f("pk_matchmaking_uses")),
    )
    op.add_column("entrants", sa.Column("forfeits", sa.Integer(), server_default="0", nullable=False))
    op.add_column("ladders", sa.Column("least_sigma", sa.Double(), server_default="0", nullable=False))
    op.add_column("ladders", sa.Column("matchmaking", sa.Boolean(), server_default=sa.true(), nullable=False))
    op.add_column("ladders", sa.Column("rests_until", sa.DateTime(), nullable=True))
    op.add_column("ratings", sa.Column("successor_id", sa.Integer(), nullable=True))
    op.add_column("ratings", sa.Column("successors_lead", sa.JSON(), nullable=True))
    op.add_column("tournaments", sa.Column("kind", sa.String(), server_default="round-robin", nullable=False))
    op.add_column("tournaments", sa.Column("challenger_id", sa.Integer(), nullable=True))
    op.add_column("tournaments", sa.Column("asked_by_id", sa.Integer(), nullable=True))
    op.add_column("tournaments", sa.Column("forfeit_penalty", sa.Double(), nullable=True))
    op.add_column("tournaments", sa.Column("results_wait", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.create_index(op.f("ix_tournaments_kind_id"), "tournaments", ["kind", "id"], unique=False)
    op.add_column("versions", sa.Column("message", sa.String(), server_default="", nullable=False))
    op.add_column("versions", sa.Column("git_commit", sa.String(), server_default="", nullable=False))
    op.execute("UPDATE tournaments SET kind = 'placement' WHERE placing_id IS NOT NULL")
    # The next fit compares each bot's versions.
    op.execute(
        "UPDATE ladders SET refresh_at = '2000-01-01 00:00:00.000000'"
        " WHERE open AND refresh_at IS NULL AND sequence > 0"
    )
