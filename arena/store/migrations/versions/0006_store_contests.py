"""Store contests, teams, entries, sign-ins and the organisers' log. All that exists becomes the default contest."""

from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    _create_contests()
    _create_other_tables()
    _move_into_contests(
        "bots", [["folded_name"]], sa.Column("team_id", sa.Integer(), sa.ForeignKey("teams.id", name="fk_bots_team_id"))
    )
    _move_into_contests("ladders", [["spec"], ["folded_name"]])
    op.create_table(
        "entry_choices",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("bot_id", sa.Integer(), nullable=False),
        sa.Column("chosen_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["bot_id"], ["bots.id"], name=op.f("fk_entry_choices_bot_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_entry_choices")),
    )
    op.create_index(op.f("ix_entry_choices_bot_id"), "entry_choices", ["bot_id"])
    _add_columns()
    op.execute("INSERT INTO members (contest_id, user_id) SELECT 1, id FROM users")
    op.execute(
        """UPDATE tournaments SET matches_void =
        (SELECT count(*) FROM matches WHERE tournament_id = tournaments.id AND matches.status = 'void')"""
    )
    _number_entrants()


def _flag(name: str, default: bool = False) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean(), server_default=sa.true() if default else sa.false(), nullable=False)


def _text(name: str) -> sa.Column[str]:
    return sa.Column(name, sa.String(), server_default="", nullable=False)


def _number(name: str, default: int = 0) -> sa.Column[int]:
    return sa.Column(name, sa.Integer(), server_default=str(default), nullable=False)


def _create_contests() -> None:
    contests = op.create_table(
        "contests",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("folded_name", sa.String(), nullable=False),
        *map(_text, ("title", "text", "contact")),
        _flag("private"),
        _flag("shows_owners", True),
        sa.Column("quota_mb", sa.Integer(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.Column("archived_at", sa.DateTime(), nullable=True),
        _flag("deleted"),
        sa.Column("round_served_at", sa.DateTime(), nullable=True),
        sa.Column("newcomer_served_at", sa.DateTime(), nullable=True),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_contests")),
        sa.UniqueConstraint("folded_name", name=op.f("uq_contests_folded_name")),
    )
    # As the first row, it gets the id 1.
    now = datetime.now(UTC).replace(tzinfo=None)
    op.execute(contests.insert().values(name="default", folded_name="default", created_at=now))


def _create_other_tables() -> None:
    op.create_table(
        "teams",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("contest_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("folded_name", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["contest_id"], ["contests.id"], name=op.f("fk_teams_contest_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_teams")),
        sa.UniqueConstraint("contest_id", "folded_name", name=op.f("uq_teams_contest_id_folded_name")),
    )
    op.create_table(
        "members",
        sa.Column("contest_id", sa.Integer(), nullable=False),
        sa.Column("user_id", sa.Integer(), nullable=False),
        _flag("organiser"),
        sa.Column("team_id", sa.Integer(), nullable=True),
        *map(_text, ("student_id", "email")),
        sa.ForeignKeyConstraint(["contest_id"], ["contests.id"], name=op.f("fk_members_contest_id")),
        sa.ForeignKeyConstraint(["team_id"], ["teams.id"], name=op.f("fk_members_team_id")),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name=op.f("fk_members_user_id")),
        sa.PrimaryKeyConstraint("contest_id", "user_id", name=op.f("pk_members")),
    )
    op.create_index(op.f("ix_members_user_id"), "members", ["user_id"])
    op.create_table(
        "log_entries",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("contest_id", sa.Integer(), nullable=False),
        sa.Column("by_id", sa.Integer(), nullable=False),
        sa.Column("action", sa.String(), nullable=False),
        sa.Column("owner_key", sa.Integer(), nullable=True),
        sa.Column("bot_id", sa.Integer(), nullable=True),
        sa.Column("detail", sa.String(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["by_id"], ["users.id"], name=op.f("fk_log_entries_by_id")),
        sa.ForeignKeyConstraint(["contest_id"], ["contests.id"], name=op.f("fk_log_entries_contest_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_log_entries")),
    )
    op.create_index(op.f("ix_log_entries_contest_id"), "log_entries", ["contest_id"])
    op.create_table(
        "sign_ins",
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("token_digest", sa.String(), nullable=False),
        sa.Column("expires_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(
            ["token_digest"], ["tokens.digest"], name=op.f("fk_sign_ins_token_digest"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_sign_ins")),
    )
    op.create_index(op.f("ix_sign_ins_token_digest"), "sign_ins", ["token_digest"])


def _add_columns() -> None:
    for table in ("users", "bots"):
        op.add_column(table, _flag("deleted"))
    op.add_column("users", _number("added_in", 1))
    op.add_column("entrants", sa.Column("member_ids", sa.JSON(), nullable=True))
    op.add_column("matches", sa.Column("also_void_for", sa.JSON(), nullable=True))
    op.add_column("tokens", sa.Column("salt", sa.String(), nullable=True))
    op.add_column("invites", _number("contest_id", 1))
    op.add_column("versions", _flag("pruned"))
    op.add_column("bot_logs", sa.Column("hidden_by", sa.Integer(), nullable=True))
    for table in ("tournaments", "schedules"):
        op.add_column(table, sa.Column("selection", sa.JSON(), server_default="{}", nullable=False))
        op.add_column(table, _flag("hidden"))
        op.add_column(table, _number("settle"))
    for name in ("matches_void", "most_rounds"):
        op.add_column("tournaments", _number(name))
    for name in ("unrated_from", "settled"):
        op.add_column("tournaments", sa.Column(name, sa.Integer(), nullable=True))
    op.add_column("entrants", _number("number"))
    op.add_column("matches", sa.Column("void_bot_id", sa.Integer(), nullable=True))


def _move_into_contests(name: str, unique: list[list[str]], *added: sa.Column[int]) -> None:
    """Give a table's rows a contest, and make what was unique on the server unique in each contest."""
    contest = sa.ForeignKey("contests.id", name=f"fk_{name}_contest_id")
    added = (sa.Column("contest_id", sa.Integer(), contest, server_default="1", nullable=False), *added)
    old = {f"uq_{name}_{'_'.join(columns)}" for columns in unique}
    new = {f"uq_{name}_contest_id_{'_'.join(columns)}": ["contest_id", *columns] for columns in unique}
    connection = op.get_bind()
    if connection.dialect.name != "sqlite":
        for column in added:
            op.add_column(name, column)
        for constraint in old:
            op.drop_constraint(constraint, name)
        for constraint, columns in new.items():
            op.create_unique_constraint(constraint, name, columns)
        return
    # SQLite cannot drop a constraint, so the table is made anew. The rows that refer to it are checked at the commit.
    table = sa.Table(name, sa.MetaData(), autoload_with=connection)
    kept = ", ".join(f'"{column.name}"' for column in table.columns)
    table.constraints = {each for each in table.constraints if each.name not in old}
    for column in added:
        table.append_column(column)
        for key in column.foreign_keys:
            sa.Table(key.target_fullname.partition(".")[0], table.metadata, autoload_with=connection)
    for constraint, columns in new.items():
        table.append_constraint(sa.UniqueConstraint(*columns, name=constraint))
    op.execute("PRAGMA defer_foreign_keys=ON")
    op.execute(f"CREATE TABLE old_rows AS SELECT * FROM {name}")
    op.execute(f"DROP TABLE {name}")
    table.create(connection)
    op.execute(f"INSERT INTO {name} ({kept}) SELECT {kept} FROM old_rows")
    op.execute("DROP TABLE old_rows")


def _number_entrants() -> None:
    """Number them by their bots' names, as the plans did. Python sorts them, as a database's order may differ."""
    connection = op.get_bind()
    entrants = connection.execute(
        sa.text(
            """SELECT folded_name, tournament_id, version_id
            FROM entrants JOIN versions ON versions.id = version_id JOIN bots ON bots.id = bot_id"""
        )
    ).all()
    order = {name: number for number, name in enumerate(sorted({row.folded_name for row in entrants}))}
    if rows := [{"number": order[name], "id": id_, "version": version} for name, id_, version in entrants]:
        numbering = "UPDATE entrants SET number = :number WHERE tournament_id = :id AND version_id = :version"
        connection.execute(sa.text(numbering), rows)
