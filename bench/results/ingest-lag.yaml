machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.3 --only lochan
figures:
  - { name: "Commit to readable, p99", unit: millis, ours: 544.045, against: { name: the target, value: 1000 }, goal: 1 }
  - { name: "CPU when idle, %", unit: percent, ours: 0.333333, against: { name: the target, value: 2 }, goal: 1 }
details: |
  | 9 s of changes to 300,000 rows | Lochan |
  | --- | --- |
  | Written, changes/s | 5,009 |
  | Commit to readable, median | 289 ms |
  | Commit to readable, p99 | 544 ms |
  | CPU of one core, % | 24.5 |
  | Data files on disk | 107 |
  | Peak memory, MiB | 270 |
  | CPU when idle, % | 0.3 |

  The copies' totals equal MySQL's.
