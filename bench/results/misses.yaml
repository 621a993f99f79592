# Why a workload misses its goal, by a regular expression for `PART: WORKLOAD`. The first that matches counts.
# `npm run bench -- --page` puts the reasons into docs/performance.md.

"s3: (load|merged-scan)": >-
  The store and its proxy take 0.8 s of the same two cores for each 210 MB, whichever engine asks. `node:http` copies each byte
  twice, which takes another 0.5 s.
"s3: 2 of 50 columns": >-
  The first query on a table needs six round trips in sequence: the hint, the snapshot, its lists, the manifests, the footer and
  the data. They are 190 ms of its 270.
"s3: 50 of 50 columns": >-
  Decoding the 50 columns alone takes 0.85 s of CPU, on the two cores that the store and its proxy share.
"commit-size: (dynamic-bucket|cross-partition): .*": >-
  Ten times the rows make several times the buckets, and a commit of scattered keys writes a file in each.
"shapes(-tenfold)?: 2000-partitions-scan": >-
  The engine spends about 0.25 ms on each of the 4,000 small files, to open it and set up its readers. Their rows cost little.
"shapes(-tenfold)?: (200-columns|long-strings)-scan": >-
  Both engines mostly decompress the same pages. With 200 columns, planning the query takes another 50 ms.
"shapes(-tenfold)?: 200-columns-point-query": >-
  The engine takes about 60 ms to parse and plan a query with 200 aggregates, and then decompresses a page of each column.
"(tables|shapes|tiny)(-tenfold)?: .*point-query": >-
  The engine takes 3 to 4 ms to parse and plan the query, and both engines then decompress a page of each column.
"(tables: (first-)?merged|kinds: (cross-partition|dynamic-bucket)|shapes(-tenfold)?: .*)-scan": >-
  Decoding the files takes nine tenths of a repeated scan. The first one also reads the keys, to find the replaced rows.
"kinds: (partial-update|aggregation)-scan": >-
  Decoding the files takes over half of the time, and joining the newer runs to the oldest takes the rest.
".*: (snapshots-(scan|time-travel)|many-tables-first-query)|tiny: .*-scan": >-
  A query of a few rows takes the engine over 2 ms to plan and start. Compiling it and reading its metadata take about as long.
"tpch: q(2|11|22)": >-
  The query is short, so the engine's 15 to 25 ms of planning count, and its WITH query is computed for each of its two uses.
"tpch: q(9|14|16|18)|bare: .*": >-
  Bare DuckDB takes three fifths of the time or more on the same files.
".*: snapshots-list": >-
  A process's first listing reads each snapshot's file, on one thread. Later ones read only the new snapshots.
"tables: compact.*": >-
  It is one query of the engine for each bucket, which decodes, merges and encodes every row and keeps both cores busy.
"(vectors|other-indexes): .*": >-
  A search computes on one thread, so its CPU time is its whole time. The graph indexes' rates are at a recall of 0.99 or so, well
  above the goal's.
"tables: first-answer": >-
  Node with DuckDB and no Lochan takes 125 ms to start, run a query and end. Loading Lochan's compiled code and
  reading the table's metadata take about 90 ms more.
"library: .*-write(, its rate)?": >-
  The main thread takes 1.2 µs for each flat row, to check it, parse its decimals and times and append it to the engine. Only
  then can the engine sort and encode, which takes another 0.9 µs.
"library: .*-columns": >-
  The engine copies each chunk into its stream, at about the cost of decoding it, and its fetch spins on a core while it waits.
"library: .*-get-many(, its rate)?": >-
  Each key costs one read of an index file, which is a third of the time. Most of the rest makes its row, value by value.
"interfaces: every row, .*": >-
  The engine makes an ordered stream on one thread, and one more prints it. The client that reads the text shares their two cores.
"formats: .*-(load|upsert)": >-
  The engine cannot write ORC or Avro, so one JavaScript thread encodes each value and keeps its statistics. That is half of the
  time, and collecting its buffers another sixth.
"formats: .*-scan": >-
  The engine cannot read ORC or Avro, so JavaScript threads decode them into scratch files, which is five sixths of the time.
"tiny: .*|metadata: .*-commit|library: .*-write-one|interfaces: (load|upsert), 100 rows": >-
  A small commit has fixed costs: about 6 ms to compile and run its queries, and 7 ms or more to create its files and sync them.
  HTTP and the port add their round trip.
"shapes(-tenfold)?: (200-columns|long-strings)-upsert|shapes: nested-upsert": >-
  Small files are sorted and encoded on one thread, which is over half of the time, and the engine's planning and reading are the rest.
  With 200 columns it plans for 45 ms.
"(tables|kinds|lookup-kinds|shapes(-tenfold)?): (.*-)?(upsert|delete)|interfaces: upsert, .*": >-
  The engine stages the rows with their buckets, looks for repeated keys, and then sorts and encodes each bucket. For 50,000 rows
  that is about 20, 10 and 35 ms, and the commit takes 10 more. Encoding them in JavaScript instead was no faster on the whole.
"(tables|kinds|lookup-kinds|shapes(-tenfold)?): (.*-)?load|interfaces: load, .*": >-
  The engine's sort, Parquet encoder and zstd take two thirds of the time, and staging the rows with their buckets a quarter.
"lookup-kinds: changelog-upsert, against Flink": >-
  Each commit also looks up the old rows and writes the changelog, which makes it several times a plain upsert.
"library: .*-objects": >-
  Making the objects and their strings takes one thread, and collecting them takes up to three fifths of its time.
"library: flat-get-one": >-
  Each call looks for the table's newest schema and snapshot, so that it sees every commit. Java's look-up is told its files once.
"interfaces: (aggregate|point query), .*": >-
  The engine takes 3 to 4 ms to plan and start a query. HTTP and the port add 3 to 6 ms for the round trip and the client's parsing.
"mysql-port: .*": >-
  The engine decodes the rows on one thread and another prints them, while the client needs one of the same two cores.
