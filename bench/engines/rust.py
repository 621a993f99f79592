"""Runs a script on paimon-rust and prints it as `peers/flink-sql --time` does: rust.py WAREHOUSE SCRIPT."""

import datetime
import json
import re
import resource
import sys
import time

from pypaimon_rust.datafusion import SQLContext


def notation(value):
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "microseconds").rstrip("0").rstrip(".")
    return str(value) if isinstance(value, datetime.date) else format(value, "f")


def in_own_dialect(statement):
    statement = re.sub(r"/\*\+ OPTIONS\('scan.snapshot-id' = '(\d+)'\) \*/", r"VERSION AS OF \1", statement)
    statement = re.sub(r"MAP<(\w+), (\w+)>", r"MAP(\1, \2)", statement)
    return statement.replace(" NOT ENFORCED", "").replace("ROW<", "STRUCT<")


def run(statement):
    """Its catalogs are registered by calls, and not by SQL."""
    if created := re.match(r"CREATE CATALOG (\w+)", statement):
        context.register_catalog(created[1], dict(re.findall(r"'([^']*)' = '([^']*)'", statement)))
    elif used := re.match(r"USE CATALOG (\w+)", statement):
        context.set_current_catalog(used[1])
        context.set_current_database("default")
    else:
        return context.sql(in_own_dialect(statement))
    return []


warehouse, script = sys.argv[1:]
context = SQLContext()
context.register_catalog("lake", {"warehouse": warehouse})
run("USE CATALOG lake")

with open(script) as file:
    statements = file.read().split(";\n")[:-1]
for statement in statements:
    print(f"{statement};")
    start, cpu = time.perf_counter(), time.process_time()
    try:
        batches, failure = run(statement), None
    except Exception as refusal:
        batches, failure = [], " ".join(str(refusal).split())
    elapsed, cpu = time.perf_counter() - start, time.process_time() - cpu
    if failure is not None:
        print(f"--! {failure}")
    elif statement.startswith(("SELECT", "WITH")):
        print("--:")
        for batch in batches:
            for row in zip(*(column.to_pylist() for column in batch.columns)):
                print("-->", json.dumps(row, default=notation))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(f"--~ {elapsed * 1000:.1f} ms, {cpu * 1000:.0f} ms of CPU, {peak} KiB at peak")
