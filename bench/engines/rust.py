"""Runs a script on paimon-rust: rust.py WAREHOUSE SCRIPT."""

import re
import sys

from pypaimon_rust.datafusion import PaimonCatalog, SQLContext
from transcript import Calls, print_transcript


def in_own_dialect(statement):
    statement = re.sub(r"/\*\+ OPTIONS\('scan.snapshot-id' = '(\d+)'\) \*/", r"VERSION AS OF \1", statement)
    statement = re.sub(r"MAP<(\w+), (\w+)>", r"MAP(\1, \2)", statement)
    return statement.replace(" NOT ENFORCED", "").replace("ROW<", "STRUCT<")


def run_sql(statement):
    """Its catalogs are registered by calls, and not by SQL."""
    if created := re.match(r"CREATE CATALOG (\w+)", statement):
        context.register_catalog(created[1], dict(re.findall(r"'([^']*)' = '([^']*)'", statement)))
    elif used := re.match(r"USE CATALOG (\w+)", statement):
        context.set_current_catalog(used[1])
        context.set_current_database("default")
    elif "$snapshots" in statement:
        raise MemoryError("left out, as it can take over 20 GiB of memory to list 10,000 snapshots")
    else:
        batches = context.sql(in_own_dialect(statement))
        if statement.startswith(("SELECT", "WITH")):
            return (row for batch in batches for row in zip(*(column.to_pylist() for column in batch.columns)))


def read(table, field=None, values=None):
    return context.sql(f"SELECT * FROM {table}" + (f" WHERE {field} IN ({str(values)[1:-1]})" if field else ""))


def open_table(name):
    return PaimonCatalog({"warehouse": warehouse}).get_table(f"default.{name}")


warehouse, script = sys.argv[1:]
context = SQLContext()
context.register_catalog("lake", {"warehouse": warehouse})
run_sql("USE CATALOG lake")
print_transcript(script, Calls(read, open_table), run_sql)
