"""Copies every row from one database to another of the same schema, whichever kind each is."""

from sqlalchemy import Connection, MetaData, Table, delete, func, insert, select, text

_ROWS_AT_ONCE = 2000
# A row of these may hold a megabyte or more.
_BULKY_ROWS_AT_ONCE = {"chunks": 8, "match_games": 50, "bot_logs": 100, "submissions": 100}
_NOT_DATA = ("alembic_version", "workers")


def data_tables(connection: Connection) -> dict[str, Table]:
    """Return the tables by name, each after those it refers to.

    They are read from the database, which may be older than the models.
    """
    metadata = MetaData()
    metadata.reflect(connection)
    return {table.name: table for table in metadata.sorted_tables if table.name not in _NOT_DATA}


def replace_rows(source: Connection, target: Connection, names: list[str]) -> None:
    """Give the target's tables of these names the source's rows, within the transactions that both are in."""
    sources, targets = data_tables(source), data_tables(target)
    for name in reversed(names):
        target.execute(delete(targets[name]))
    for name in names:
        in_order = select(sources[name]).order_by(*sources[name].primary_key)
        options = {"yield_per": _BULKY_ROWS_AT_ONCE.get(name, _ROWS_AT_ONCE)}
        for rows in source.execute(in_order, execution_options=options).partitions():
            target.execute(insert(targets[name]), [row._asdict() for row in rows])
        if target.dialect.name == "postgresql":
            _restart_sequence(target, targets[name])


def _restart_sequence(connection: Connection, table: Table) -> None:
    if "id" not in table.c:
        return
    if sequence := connection.scalar(select(func.pg_get_serial_sequence(table.name, "id"))):
        last = connection.scalar(select(func.max(table.c.id))) or 0
        # Unlike setval, this is undone if the transaction is.
        connection.execute(text(f"ALTER SEQUENCE {sequence} RESTART WITH {int(last) + 1}"))
