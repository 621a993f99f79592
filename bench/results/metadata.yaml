machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1
figures:
  - { name: snapshots-list, unit: millis, ours: 1132.9, against: { name: Java API, value: 1011.94 }, goal: 2, charted: true }
  - { name: snapshots-scan, unit: millis, ours: 4.38657, against: { name: paimon-rust, value: 4.121 }, goal: 2, charted: true }
  - { name: snapshots-time-travel, unit: millis, ours: 10.4602, against: { name: paimon-rust, value: 7.246 }, goal: 2, charted: true }
  - { name: snapshots-commit, unit: millis, ours: 11.5302, against: { name: paimon-rust, value: 7.795 }, goal: 2, charted: true }
  - { name: many-tables-first-query, unit: millis, ours: 6.26872, against: { name: paimon-rust, value: 2.685 }, goal: 2, charted: true }
  - { name: many-tables-commit, unit: millis, ours: 9.91256, against: { name: paimon-rust, value: 9.172 }, goal: 2, charted: true }
details: |
  | Time | Lochan | Java API | paimon-rust | Java API / Lochan | paimon-rust / Lochan |
  | --- | --- | --- | --- | --- | --- |
  | snapshots-list | 1.13 s | 1.01 s | refused | 0.89x | - |
  | snapshots-scan | 4.4 ms | 20.0 ms | 4.1 ms | 4.56x | 0.94x |
  | snapshots-time-travel | 10.5 ms | 107 ms | 7.2 ms | 10.2x | 0.69x |
  | snapshots-commit | 11.5 ms | 13.2 ms | 7.8 ms | 1.14x | 0.68x |
  | many-tables-first-query | 6.3 ms | 12.3 ms | 2.7 ms | 1.96x | 0.43x |
  | many-tables-commit | 9.9 ms | 12.2 ms | 9.2 ms | 1.23x | 0.93x |

  - paimon-rust, refused: left out, as it can take over 20 GiB of memory to list 10,000 snapshots (snapshots-list)
