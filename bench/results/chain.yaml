machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.2
figures:
  - { name: "All rows, in a new process", unit: millis, ours: 365.836, against: { name: a plain table, value: 319.853 }, goal: 0.666667 }
  - { name: "All rows, again", unit: millis, ours: 67.0084, against: { name: a plain table, value: 62.1608 }, goal: 0.666667 }
  - { name: "One key, in a new process", unit: millis, ours: 77.8046, against: { name: a plain table, value: 68.9794 }, goal: 0.666667 }
  - { name: "One key, again", unit: millis, ours: 14.5976, against: { name: a plain table, value: 10.8705 }, goal: 0.666667 }
details: |
  | 1,000,000 rows and 4 deltas of 5%: time, CPU time | Chain | Plain | Compacted | Chain / plain |
  | --- | --- | --- | --- | --- |
  | All rows, in a new process | 366 ms, 526 ms | 320 ms, 473 ms | 91.7 ms, 128 ms | 1.14x, 1.11x |
  | All rows, again | 67.0 ms, 119 ms | 62.2 ms, 113 ms | 43.2 ms, 77.0 ms | 1.08x, 1.06x |
  | One key, in a new process | 77.8 ms, 80.6 ms | 69.0 ms, 73.6 ms | 49.8 ms, 52.2 ms | 1.13x, 1.09x |
  | One key, again | 14.6 ms, 18.9 ms | 10.9 ms, 14.1 ms | 7.9 ms, 8.1 ms | 1.34x, 1.34x |
