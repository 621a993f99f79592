machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1
figures:
  - { name: "deduplicate: Commit 10,000", unit: millis, ours: 22.5971, against: { name: Commit 100, value: 28.2977 }, goal: 0.5 }
  - { name: "append: Commit 10,000", unit: millis, ours: 11.9104, against: { name: Commit 100, value: 15.4305 }, goal: 0.5 }
details: |
  | A commit of 1000 rows: median, mean | Commit 100 | Commit 10,000 | Ratio | Live files |
  | --- | --- | --- | --- | --- |
  | deduplicate | 28.3 ms, 31.9 ms | 22.6 ms, 22.0 ms | 0.80x, 0.69x | 10, 6 |
  | append | 15.4 ms, 19.3 ms | 11.9 ms, 14.7 ms | 0.77x, 0.76x | 2, 7 |
