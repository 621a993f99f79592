machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.5
figures:
  - { name: "A change through three jobs, p99", unit: millis, ours: 758.313, against: { name: the target, value: 2000 }, goal: 1 }
details: |
  | Changes through three jobs | Median | p99 | Slowest |
  | --- | --- | --- | --- |
  | 100 | 507 ms | 758 ms | 778 ms |
