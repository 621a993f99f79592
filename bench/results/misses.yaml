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
"shapes: 2000-partitions-scan": >-
  The engine spends about 0.25 ms on each of the 4,000 small files, to open it and set up its readers. Their rows cost little.
"shapes: (200-columns|long-strings)-scan": >-
  Both engines mostly decompress the same pages. With 200 columns, planning the query takes another 50 ms.
"shapes: 200-columns-point-query": >-
  The engine takes about 60 ms to parse and plan a query with 200 aggregates, and then decompresses a page of each column.
"(tables|shapes): .*point-query": >-
  The engine takes 3 to 4 ms to parse and plan the query, and both engines then decompress a page of each column.
"(tables: (first-)?merged|kinds: (cross-partition|dynamic-bucket)|shapes: .*-key)-scan": >-
  Decoding the files takes nine tenths of a repeated scan. The first one also reads the keys, to find the replaced rows.
"kinds: (partial-update|aggregation)-scan": >-
  Decoding the files takes over half of the time, and joining the newer runs to the oldest takes the rest.
".*: (snapshots-(scan|time-travel)|many-tables-first-query)": >-
  A query of a few rows takes the engine over 2 ms to plan and start. Compiling it and reading its metadata take about as long.
"tpch: q(2|11|22)": >-
  The query is short, so the engine's 15 to 25 ms of planning count, and its WITH query is computed for each of its two uses.
"tpch: q16": >-
  Bare DuckDB takes as long on the same files.
".*: snapshots-list": >-
  A process's first listing reads each snapshot's file, on one thread. Later ones read only the new snapshots.
"tables: first-answer": >-
  Node with DuckDB and no Lochan takes 125 ms to start, run a query and end, which is paimon-rust's whole time. Loading Lochan's
  compiled code and reading the table's metadata take about 90 ms more.
"library: .*-write(, its rate)?": >-
  The main thread takes 1.2 µs for each flat row, to check it, parse its decimals and times and append it to the engine. Only
  then can the engine sort and encode, which takes another 0.9 µs.
"library: .*-columns": >-
  The engine copies each chunk into its stream, at about the cost of decoding it, and its fetch spins on a core while it waits.
"library: .*-get-many(, its rate)?": >-
  Each key costs one read of an index file, which is a third of the time. Most of the rest makes its row, value by value.
"interfaces: every row, .*": >-
  The engine makes an ordered stream on one thread, and one more prints it. The client that reads the text shares their two cores.
"mysql-port: .*": >-
  The engine decodes the rows on one thread and another prints them, while the client needs one of the same two cores.
