"""Store conditions and faults. The server gives its defaults to unfinished tournaments when it starts."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "match_faults",
        sa.Column("match_id", sa.Integer(), nullable=False),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("detail", sa.String(), nullable=False),
        sa.Column("forfeit", sa.Boolean(), nullable=False),
        sa.Column("strike", sa.Integer(), nullable=False),
        sa.Column("rotation", sa.Integer(), nullable=False),
        sa.Column("deal", sa.Integer(), nullable=True),
        sa.Column("action", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["match_id"], ["matches.id"], name=op.f("fk_match_faults_match_id")),
        sa.PrimaryKeyConstraint("match_id", "position", "number", name=op.f("pk_match_faults")),
    )
    op.add_column("ladders", sa.Column("conditions", sa.JSON(), server_default="{}", nullable=False))
    op.add_column("tournaments", sa.Column("conditions", sa.JSON(), nullable=True))
