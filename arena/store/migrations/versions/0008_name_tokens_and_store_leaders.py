"""Name tokens, and store sign-in links and the leaders of ladders."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("tokens", sa.Column("name", sa.String(), server_default="", nullable=False))
    op.add_column("sign_ins", sa.Column("is_link", sa.Boolean(), server_default=sa.false(), nullable=False))
    op.add_column("sign_ins", sa.Column("sealed_key", sa.LargeBinary(), nullable=True))
    op.create_table(
        "leaders",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("ladder_id", sa.Integer(), nullable=False),
        sa.Column("bot_id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["bot_id"], ["bots.id"], name=op.f("fk_leaders_bot_id")),
        sa.ForeignKeyConstraint(["ladder_id"], ["ladders.id"], name=op.f("fk_leaders_ladder_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_leaders")),
    )
    op.create_index(op.f("ix_leaders_ladder_id"), "leaders", ["ladder_id"])
