machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.5
figures:
  - { name: "A change through three jobs, p99", unit: millis, ours: 1267, against: { name: the target, value: 2000 }, goal: 1 }
details: |
  | Changes through three jobs | Median | p99 | Slowest |
  | --- | --- | --- | --- |
  | 100 | 932 ms | 1.27 s | 1.31 s |
