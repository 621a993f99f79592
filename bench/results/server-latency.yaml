machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.3
figures:
  - { name: "API, during the first copy, p99", unit: millis, ours: 17.1201, against: { name: the target, value: 100 }, goal: 1 }
  - { name: "API, at 5000 changes/s, p99", unit: millis, ours: 70.1149, against: { name: the target, value: 100 }, goal: 1 }
details: |
  | 300,000 rows, 20 clients | Requests | Median | p99 | Slowest |
  | --- | --- | --- | --- | --- |
  | API, during the first copy | 24 | 6.2 ms | 17.1 ms | 17.1 ms |
  | Queries by key, during the first copy | 104 | 112 ms | 137 ms | 137 ms |
  | Aggregates, during the first copy | 24 | 122 ms | 159 ms | 159 ms |
  | API, at 5000 changes/s | 279 | 7.0 ms | 70.1 ms | 88.2 ms |
  | Queries by key, at 5000 changes/s | 596 | 234 ms | 415 ms | 471 ms |
  | Aggregates, at 5000 changes/s | 98 | 356 ms | 635 ms | 635 ms |

  The copy's totals equal MySQL's.
