machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.2
figures:
  - { name: "All rows, in a new process", unit: millis, ours: 318.637, against: { name: a plain table, value: 319.335 }, goal: 0.666667 }
  - { name: "All rows, again", unit: millis, ours: 68.7586, against: { name: a plain table, value: 66.9217 }, goal: 0.666667 }
  - { name: "One key, in a new process", unit: millis, ours: 78.5296, against: { name: a plain table, value: 72.7168 }, goal: 0.666667 }
  - { name: "One key, again", unit: millis, ours: 16.7773, against: { name: a plain table, value: 15.9258 }, goal: 0.666667 }
details: |
  | 1,000,000 rows and 4 deltas of 5%: time, CPU time | Chain | Plain | Compacted | Chain / plain |
  | --- | --- | --- | --- | --- |
  | All rows, in a new process | 319 ms, 469 ms | 319 ms, 469 ms | 92.9 ms, 127 ms | 1.00x, 1.00x |
  | All rows, again | 68.8 ms, 115 ms | 66.9 ms, 117 ms | 39.9 ms, 70.2 ms | 1.03x, 0.98x |
  | One key, in a new process | 78.5 ms, 83.0 ms | 72.7 ms, 77.2 ms | 59.0 ms, 59.5 ms | 1.08x, 1.08x |
  | One key, again | 16.8 ms, 20.8 ms | 15.9 ms, 18.2 ms | 14.9 ms, 15.3 ms | 1.05x, 1.14x |
