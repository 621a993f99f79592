machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.3 --only lochan
figures:
  - { name: "Commit to readable, p99", unit: millis, ours: 537.297, against: { name: the target, value: 1000 }, goal: 1 }
  - { name: "CPU when idle, %", unit: percent, ours: 0.166667, against: { name: the target, value: 2 }, goal: 1 }
details: |
  | 9 s of changes to 300,000 rows | Lochan |
  | --- | --- |
  | Written, changes/s | 5,010 |
  | Commit to readable, median | 290 ms |
  | Commit to readable, p99 | 537 ms |
  | CPU of one core, % | 19.4 |
  | Data files on disk | 106 |
  | Peak memory, MiB | 264 |
  | CPU when idle, % | 0.2 |

  The copies' totals equal MySQL's.
