"""Store the tools of workers"""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("workers", sa.Column("python", sa.String(), server_default="", nullable=False))
    op.add_column("workers", sa.Column("platform", sa.String(), server_default="", nullable=False))
    op.add_column("workers", sa.Column("tools", sa.JSON(none_as_null=True), nullable=True))
