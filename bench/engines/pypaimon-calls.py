"""Runs a script of a library's calls on PyPaimon, whose tables must exist: pypaimon-calls.py WAREHOUSE SCRIPT."""

import functools
import sys

from pypaimon import CatalogFactory
from transcript import Calls, print_transcript

warehouse, script = sys.argv[1:]
catalog = CatalogFactory.create({"warehouse": warehouse})


@functools.cache
def open_table(name):
    return catalog.get_table(f"default.{name}")


def read(table, field=None, values=None):
    builder = open_table(table).new_read_builder()
    if field:
        builder = builder.with_filter(builder.new_predicate_builder().is_in(field, values))
    return builder.new_read().to_arrow(builder.new_scan().plan().splits()).to_batches()


def run_sql(statement):
    if not statement.startswith("CREATE TABLE"):
        raise NotImplementedError("PyPaimon has no SQL engine")


print_transcript(script, Calls(read, open_table), run_sql)
