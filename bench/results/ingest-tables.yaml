machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.3 --only lochan
figures:
  - { name: "Commit to readable, slowest", unit: millis, ours: 6327.15, against: { name: the target, value: 5000 }, goal: 1 }
details: |
  | 9 s of changes to 200 tables | Lochan |
  | --- | --- |
  | Launch to all tables copied | 5.07 s |
  | Written, changes/s | 4,998 |
  | Commit to readable, median | 4.57 s |
  | Commit to readable, slowest | 6.33 s |
  | CPU of one core, % | 124.1 |
  | Data files on disk | 973 |
  | Peak memory, MiB | 291 |

  The copies' totals equal MySQL's.
