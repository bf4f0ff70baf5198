"""Store costs, checkpoints and pauses, and the families of games that a version was validated for."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "checkpoints",
        sa.Column("match_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("rules_version", sa.Integer(), nullable=False),
        sa.Column("data", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["match_id"], ["matches.id"], name=op.f("fk_checkpoints_match_id")),
        sa.PrimaryKeyConstraint("match_id", "number", name=op.f("pk_checkpoints")),
    )
    op.add_column("entrants", sa.Column("cut_a_batch", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.add_column("tournaments", sa.Column("paused", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.add_column("tournaments", sa.Column("matches_begun", sa.Double(), server_default="0", nullable=False))
    op.add_column("tournaments", sa.Column("worker_seconds", sa.Double(), server_default="0", nullable=False))
    op.add_column(
        "versions", sa.Column("families", sa.JSON(), server_default='["sheepshead", "shithead"]', nullable=False)
    )
    op.add_column("versions", sa.Column("pace", sa.JSON(), server_default="{}", nullable=False))
    op.add_column("versions", sa.Column("start_seconds", sa.Double(), nullable=True))
    op.add_column("versions", sa.Column("memory_mb", sa.Double(), nullable=True))
    op.add_column("workers", sa.Column("machine", sa.String(), server_default="", nullable=False))
    # Progress now counts saved games, and there are none yet.
    op.execute("UPDATE matches SET progress = 0 WHERE status IN ('pending', 'running')")
