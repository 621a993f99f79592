machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1 --only lochan,rust
figures:
  - { name: load, unit: millis, ours: 6660.47, against: { name: paimon-rust, value: 12448.4 }, goal: 2, charted: true }
  - { name: upsert, unit: millis, ours: 1483.02, against: { name: paimon-rust, value: 4272.76 }, goal: 2, charted: true }
  - { name: 20 small commits, unit: millis, ours: 4045.74, against: { name: paimon-rust, value: 21661.9 }, goal: 2, charted: true }
  - { name: merged-scan, unit: millis, ours: 1817.82, against: { name: paimon-rust, value: 3246.7 }, goal: 2, charted: true }
  - { name: 2 of 50 columns, unit: millis, ours: 266.649, against: { name: paimon-rust, value: 450.186 }, goal: 2, charted: true }
  - { name: 50 of 50 columns, unit: millis, ours: 1098.9, against: { name: paimon-rust, value: 1478.89 }, goal: 2, charted: true }
  - { name: 10 point queries, unit: millis, ours: 1039.96, against: { name: paimon-rust, value: 5386.2 }, goal: 2, charted: true }
  - { name: Round trips of a small commit, unit: count, ours: 4, against: { name: the target, value: 4 }, goal: 1 }
  - { name: Round trips of a warm point query, unit: count, ours: 2, against: { name: the target, value: 2 }, goal: 1 }
  - { name: Bytes of 2 of 50 columns, unit: percent, ours: 4.53123, against: { name: the target, value: 10 }, goal: 1 }
details: |+
  | Time | Lochan | paimon-rust | paimon-rust / Lochan |
  | --- | --- | --- | --- |
  | load | 6.66 s | 12.45 s | 1.87x |
  | upsert | 1.48 s | 4.27 s | 2.88x |
  | 20 small commits | 4.05 s | 21.66 s | 5.35x |
  | merged-scan | 1.82 s | 3.25 s | 1.79x |
  | 2 of 50 columns | 267 ms | 450 ms | 1.69x |
  | 50 of 50 columns | 1.10 s | 1.48 s | 1.35x |
  | 10 point queries | 1.04 s | 5.39 s | 5.18x |

  | Requests, those in sequence, MB fetched | Lochan | paimon-rust |
  | --- | --- | --- |
  | load | 32, 12, 0 | 55, 53, 0 |
  | upsert | 21, 4, 0 | 33, 30.3, 0 |
  | 20 small commits | 23.6, 4.9, 0 | 39.5, 33.5, 0 |
  | merged-scan | 76, 8, 212 | 136, 53, 211.2 |
  | 2 of 50 columns | 28, 6, 7.1 | 32, 13, 7.1 |
  | 50 of 50 columns | 40, 2, 150.1 | 49, 14, 157.2 |
  | 10 point queries | 12, 2, 3.1 | 20.7, 16, 2.4 |

