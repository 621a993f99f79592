machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1
figures: []
details: |
  | 10,000,000 rows | Lochan |
  | --- | --- |
  | Launch to first commit | 1.08 s |
  | Snapshot from launch, rows/s | 593,785 |
  | Snapshot after the first commit, rows/s | 634,034 |
  | Snapshot, CPU time | 23.83 s |
  | Peak memory, MiB | 878 |

  The copies' totals equal MySQL's.
