"""Reflects the database at a SQLAlchemy URL, reads each of its tables, and prints what it found as JSON."""

import json
import sys

import sqlalchemy as sa

engine = sa.create_engine(sys.argv[1], pool_pre_ping=True)
inspector = sa.inspect(engine)
metadata = sa.MetaData()
metadata.reflect(engine, views=True)


def describe(connection, table):
    first = list(table.columns)[0]
    rows = connection.execute(sa.select(table).order_by(first).limit(2).offset(0))
    return {
        "comment": table.comment,
        "key": [column.name for column in table.primary_key],
        "columns": [[c.name, str(c.type), c.nullable, c.comment] for c in table.columns],
        "rows": [[repr(value) for value in row] for row in rows],
        "count": connection.scalar(sa.select(sa.func.count()).select_from(table)),
    }


with engine.connect() as connection:
    found = {
        "schemas": inspector.get_schema_names(),
        "views": inspector.get_view_names(),
        "hasMissing": inspector.has_table("missing"),
        "echo": connection.scalar(sa.select(sa.literal(sys.argv[2]))),
        "tables": {name: describe(connection, table) for name, table in metadata.tables.items()},
    }
print(json.dumps(found))
