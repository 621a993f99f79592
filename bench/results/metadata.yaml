machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1
figures:
  - { name: snapshots-list, unit: millis, ours: 1077.37, against: { name: Java API, value: 1399.83 }, goal: 2, charted: true }
  - { name: snapshots-scan, unit: millis, ours: 9.01471, against: { name: paimon-rust, value: 5.188 }, goal: 2, charted: true }
  - { name: snapshots-time-travel, unit: millis, ours: 13.6283, against: { name: paimon-rust, value: 9.286 }, goal: 2, charted: true }
  - { name: snapshots-commit, unit: millis, ours: 14.3453, against: { name: paimon-rust, value: 14.069 }, goal: 2, charted: true }
  - { name: many-tables-first-query, unit: millis, ours: 7.79386, against: { name: paimon-rust, value: 3.552 }, goal: 2, charted: true }
  - { name: many-tables-commit, unit: millis, ours: 15.1544, against: { name: paimon-rust, value: 13.66 }, goal: 2, charted: true }
details: |
  | Time | Lochan | Java API | paimon-rust | Java API / Lochan | paimon-rust / Lochan |
  | --- | --- | --- | --- | --- | --- |
  | snapshots-list | 1.08 s | 1.40 s | refused | 1.30x | - |
  | snapshots-scan | 9.0 ms | 20.7 ms | 5.2 ms | 2.30x | 0.58x |
  | snapshots-time-travel | 13.6 ms | 90.9 ms | 9.3 ms | 6.67x | 0.68x |
  | snapshots-commit | 14.3 ms | 16.3 ms | 14.1 ms | 1.14x | 0.98x |
  | many-tables-first-query | 7.8 ms | 12.5 ms | 3.6 ms | 1.61x | 0.46x |
  | many-tables-commit | 15.2 ms | 15.7 ms | 13.7 ms | 1.03x | 0.90x |

  - paimon-rust, refused: left out, as it can take over 20 GiB of memory to list 10,000 snapshots (snapshots-list)
