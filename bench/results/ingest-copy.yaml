machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1
figures:
  - { name: Launch to first commit, unit: millis, ours: 794.865, against: { name: Flink, value: 18011.3 }, goal: 10, charted: true }
  - { name: "Snapshot after the first commit, rows/s", unit: rate, ours: 824287, against: { name: Flink, value: 65819.6 }, goal: 5, charted: true }
  - { name: "Catch-up, changes/s", unit: rate, ours: 282404, against: { name: Flink, value: 62100.3 }, goal: 5, charted: true }
  - { name: "Peak memory, MiB", unit: mebibytes, ours: 340.324, against: { name: Flink, value: 2264.53 }, goal: 4, charted: false }
details: |
  | 1,000,000 rows, then 500,000 changes | Lochan | Flink | Lochan's lead |
  | --- | --- | --- | --- |
  | Launch to first commit | 795 ms | 18.01 s | 22.7x |
  | Snapshot from launch, rows/s | 500,476 | 33,066 | 15.1x |
  | Snapshot after the first commit, rows/s | 824,287 | 65,820 | 12.5x |
  | Snapshot, CPU time | 2.54 s | 53.35 s | 21.0x |
  | Catch-up, changes/s | 282,404 | 62,100 | 4.55x |
  | Catch-up, CPU time | 2.89 s | 14.15 s | 4.90x |
  | Peak memory, MiB | 340 | 2,265 | 6.65x |

  The copies' totals equal MySQL's.
