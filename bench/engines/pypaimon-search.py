"""Searches a table with PyPaimon, one query at a time and all at once, and prints the ids and costs as JSON."""
import json
import sys
import time

from pypaimon import CatalogFactory

with open(sys.argv[1]) as file:
    task = json.load(file)
table = CatalogFactory.create({"warehouse": task["warehouse"]}).get_table("default.t")


def configured(builder):
    return builder.with_vector_column("e").with_limit(task["limit"]).with_options(task["options"])


def ids_in(result):
    builder = table.new_read_builder().with_projection(["id"])
    splits = builder.new_scan().with_global_index_result(result).plan().splits()
    return builder.new_read().to_arrow(splits).column("id").to_pylist()


def one_by_one(queries):
    return [ids_in(configured(table.new_vector_search_builder()).with_query_vector(q).execute_local()) for q in queries]


def all_at_once(queries):
    """It gives row ids and reads no rows, which favours PyPaimon. The table's ids are its row ids."""
    results = configured(table.new_batch_vector_search_builder()).with_query_vectors(queries).execute_batch_local()
    return [list(result.results()) for result in results]


def measured(search, queries):
    search(queries[:3])
    wall, cpu = time.perf_counter(), time.process_time()
    ids = search(queries)
    return {"ids": ids, "millis": (time.perf_counter() - wall) * 1000, "cpuMillis": (time.process_time() - cpu) * 1000}


print(json.dumps([measured(one_by_one, task["queries"][: task["singles"]]), measured(all_at_once, task["queries"])]))
