machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.3
figures:
  - { name: "API, during the first copy, p99", unit: millis, ours: 58.5233, against: { name: the target, value: 100 }, goal: 1 }
  - { name: "API, at 5000 changes/s, p99", unit: millis, ours: 66.9212, against: { name: the target, value: 100 }, goal: 1 }
details: |
  | 300,000 rows, 20 clients | Requests | Median | p99 | Slowest |
  | --- | --- | --- | --- | --- |
  | API, during the first copy | 8 | 12.4 ms | 58.5 ms | 58.5 ms |
  | Queries by key, during the first copy | 32 | 211 ms | 338 ms | 338 ms |
  | Aggregates, during the first copy | 7 | 345 ms | 361 ms | 361 ms |
  | API, at 5000 changes/s | 220 | 16.0 ms | 66.9 ms | 120 ms |
  | Queries by key, at 5000 changes/s | 527 | 281 ms | 379 ms | 424 ms |
  | Aggregates, at 5000 changes/s | 112 | 318 ms | 462 ms | 508 ms |

  The copy's totals equal MySQL's.
