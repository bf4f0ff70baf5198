"""Keep closed ladders and deadlines as they were, and remember who retired a bot."""

from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "fruitless_uploads",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_fruitless_uploads_user_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_fruitless_uploads")),
    )
    op.create_index(op.f("ix_fruitless_uploads_user_id"), "fruitless_uploads", ["user_id"], unique=False)

    op.create_table(
        "earlier_choices",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("bot_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=True),
        sa.Column("activation", sa.Integer(), nullable=False),
        sa.Column("chosen_at", sa.DateTime(), nullable=True),
        sa.ForeignKeyConstraint(["bot_id"], ["bots.id"], name=op.f("fk_earlier_choices_bot_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_earlier_choices")),
    )
    op.create_index(op.f("ix_earlier_choices_bot_id"), "earlier_choices", ["bot_id"], unique=False)

    op.create_table(
        "frozen_versions",
        sa.Column("ladder_id", sa.Integer(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.Column("activation", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["ladder_id"], ["ladders.id"], name=op.f("fk_frozen_versions_ladder_id")),
        sa.ForeignKeyConstraint(["version_id"], ["versions.id"], name=op.f("fk_frozen_versions_version_id")),
        sa.PrimaryKeyConstraint("ladder_id", "version_id", name=op.f("pk_frozen_versions")),
    )
    op.add_column("bots", sa.Column("retired_by_admin", sa.Boolean(), server_default=sa.false(), nullable=False))

    op.add_column("ladders", sa.Column("closed_at", sa.DateTime(), nullable=True))

    _freeze_closed_ladders()
    # Every upload that passed, and every activation, was a choice. Earlier retirements left no trace.
    op.execute(
        """INSERT INTO earlier_choices (bot_id, number, activation, chosen_at)
        SELECT bots.id, versions.number, 0, submissions.created_at
        FROM submissions JOIN versions ON versions.id = version_id JOIN bots ON bots.id = bot_id
        WHERE submissions.status = 'passed' AND submissions.created_at < bots.chosen_at"""
    )
    op.execute(
        """INSERT INTO earlier_choices (bot_id, number, activation)
        SELECT id, 1, 0 FROM bots WHERE owner_id IS NULL AND chosen_at IS NOT NULL"""
    )


def _freeze_closed_ladders() -> None:
    """Freeze each as it stands, since the time of its closing was not kept."""
    connection = op.get_bind()
    closed_at = sa.bindparam("now", datetime.now(UTC).replace(tzinfo=None), sa.DateTime)
    connection.execute(sa.text("UPDATE ladders SET closed_at = :now WHERE NOT open").bindparams(closed_at))
    candidates = sa.text(
        """SELECT ladders.id AS ladder_id, spec, versions.id AS version_id, activation, variants
        FROM ladders, versions JOIN bots ON bots.id = bot_id WHERE NOT open AND number = active_number"""
    )
    freeze = sa.text("INSERT INTO frozen_versions VALUES (:ladder_id, :version_id, :activation)")
    for row in connection.execute(candidates.columns(variants=sa.JSON)).all():
        if not row.variants or row.spec in row.variants:
            connection.execute(freeze, row._asdict())
