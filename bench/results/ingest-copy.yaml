machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1
figures:
  - { name: Launch to first commit, unit: millis, ours: 1009.02, against: { name: Flink, value: 16082.1 }, goal: 10, charted: true }
  - { name: "Snapshot after the first commit, rows/s", unit: rate, ours: 814211, against: { name: Flink, value: 71514.3 }, goal: 5, charted: true }
  - { name: "Catch-up, changes/s", unit: rate, ours: 392420, against: { name: Flink, value: 70573.1 }, goal: 5, charted: true }
  - { name: "Peak memory, MiB", unit: mebibytes, ours: 352.563, against: { name: Flink, value: 2212.01 }, goal: 4, charted: false }
details: |
  | 1,000,000 rows, then 500,000 changes | Lochan | Flink | Lochan's lead |
  | --- | --- | --- | --- |
  | Launch to first commit | 1.01 s | 16.08 s | 15.9x |
  | Snapshot from launch, rows/s | 449,006 | 36,582 | 12.3x |
  | Snapshot after the first commit, rows/s | 814,211 | 71,514 | 11.4x |
  | Snapshot, CPU time | 2.92 s | 48.38 s | 16.6x |
  | Catch-up, changes/s | 392,420 | 70,573 | 5.56x |
  | Catch-up, CPU time | 2.08 s | 11.45 s | 5.50x |
  | Peak memory, MiB | 353 | 2,212 | 6.27x |

  The copies' totals equal MySQL's.
