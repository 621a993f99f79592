"""Runs a script and prints it as `peers/flink-sql --time` does. calls.ts describes the statements that are not SQL."""

import datetime
import json
import resource
import time

STRIDE = 7919


def notation(value):
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "microseconds").rstrip("0").rstrip(".")
    return str(value) if isinstance(value, datetime.date) else format(value, "f")


class Calls:
    """Makes the calls with `read(table, field, values)`, which gives Arrow batches, and `open_table(name)`."""

    def __init__(self, read, open_table):
        self.read, self.open_table = read, open_table

    def hold(self, table):
        batches = [batch.drop_columns(["round_no"]) for batch in self.read(table, "round_no", [0])]
        self.schema, self.held = batches[0].schema, [row for batch in batches for row in batch.to_pylist()]

    def write(self, table, start, end):
        import pyarrow

        builder = self.open_table(table).new_batch_write_builder()
        write, commit = builder.new_write(), builder.new_commit()
        batch = pyarrow.RecordBatch.from_pylist(self.held[start:end], self.schema)
        getattr(write, "write_arrow_batch", write.write_arrow)(batch)
        commit.commit(write.prepare_commit())
        write.close()
        commit.close()

    def objects(self, table, *condition):
        keys = [row["id"] for batch in self.read(table, *condition) for row in batch.to_pylist()]
        return [[len(keys), sum(keys)]]

    def columns(self, table):
        import pyarrow.compute

        parts = [(len(batch), pyarrow.compute.sum(batch.column(0)).as_py() or 0) for batch in self.read(table)]
        return [[sum(part) for part in zip(*parts)]]

    def get(self, table, start, end, rows):
        return self.objects(table, "id", [i * STRIDE % rows for i in range(start, end)])


def print_transcript(script, calls, run_sql):
    """`run_sql` gives the rows of an answer, or None."""
    with open(script) as file:
        statements = file.read().split(";\n")[:-1]
    for statement in statements:
        verb, table, *rest = statement.split()
        is_call = verb in ("HOLD", "WRITE", "OBJECTS", "COLUMNS", "GET")
        start, cpu, rows, failure = time.perf_counter(), time.process_time(), None, None
        try:
            rows = getattr(calls, verb.lower())(table, *map(int, rest[1::2])) if is_call else run_sql(statement)
        except Exception as refusal:
            failure = " ".join(str(refusal).split())
        elapsed, cpu = time.perf_counter() - start, time.process_time() - cpu
        print(f"{statement};")
        if failure is not None:
            print(f"--! {failure}")
        elif rows is not None:
            print("--:")
            for row in rows:
                print("-->", json.dumps(row, default=notation))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        print(f"--~ {elapsed * 1000:.3f} ms, {cpu * 1000:.0f} ms of CPU, {peak} KiB at peak")
