machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.3 --only lochan
figures:
  - { name: "Commit to readable, slowest", unit: millis, ours: 3385.87, against: { name: the target, value: 5000 }, goal: 1 }
details: |
  | 9 s of changes to 200 tables | Lochan |
  | --- | --- |
  | Launch to all tables copied | 3.83 s |
  | Written, changes/s | 5,002 |
  | Commit to readable, median | 2.30 s |
  | Commit to readable, slowest | 3.39 s |
  | CPU of one core, % | 146.0 |
  | Data files on disk | 1,318 |
  | Peak memory, MiB | 284 |

  The copies' totals equal MySQL's.
