machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1 --only lochan,rust
figures:
  - { name: load, unit: millis, ours: 6842.8, against: { name: paimon-rust, value: 12291.9 }, goal: 2, charted: true }
  - { name: upsert, unit: millis, ours: 1762.43, against: { name: paimon-rust, value: 4637.9 }, goal: 2, charted: true }
  - { name: 20 small commits, unit: millis, ours: 4083.15, against: { name: paimon-rust, value: 23022.2 }, goal: 2, charted: true }
  - { name: merged-scan, unit: millis, ours: 1928.36, against: { name: paimon-rust, value: 3440.96 }, goal: 2, charted: true }
  - { name: 2 of 50 columns, unit: millis, ours: 296.088, against: { name: paimon-rust, value: 462.136 }, goal: 2, charted: true }
  - { name: 50 of 50 columns, unit: millis, ours: 1232.35, against: { name: paimon-rust, value: 1634.02 }, goal: 2, charted: true }
  - { name: 10 point queries, unit: millis, ours: 1261.65, against: { name: paimon-rust, value: 5436.66 }, goal: 2, charted: true }
  - { name: Round trips of a small commit, unit: count, ours: 4, against: { name: the target, value: 4 }, goal: 1 }
  - { name: Round trips of a warm point query, unit: count, ours: 2, against: { name: the target, value: 2 }, goal: 1 }
  - { name: Bytes of 2 of 50 columns, unit: percent, ours: 4.53263, against: { name: the target, value: 10 }, goal: 1 }
details: |+
  | Time | Lochan | paimon-rust | paimon-rust / Lochan |
  | --- | --- | --- | --- |
  | load | 6.84 s | 12.29 s | 1.80x |
  | upsert | 1.76 s | 4.64 s | 2.63x |
  | 20 small commits | 4.08 s | 23.02 s | 5.64x |
  | merged-scan | 1.93 s | 3.44 s | 1.78x |
  | 2 of 50 columns | 296 ms | 462 ms | 1.56x |
  | 50 of 50 columns | 1.23 s | 1.63 s | 1.33x |
  | 10 point queries | 1.26 s | 5.44 s | 4.31x |

  | Requests, those in sequence, MB fetched | Lochan | paimon-rust |
  | --- | --- | --- |
  | load | 32, 12, 0 | 55, 54, 0 |
  | upsert | 21, 4.7, 0 | 33, 30.3, 0 |
  | 20 small commits | 23.6, 4.9, 0 | 39.5, 33.5, 0 |
  | merged-scan | 76, 8, 212 | 136, 48, 211.2 |
  | 2 of 50 columns | 28, 6, 7.1 | 31, 13, 7.1 |
  | 50 of 50 columns | 40, 2, 150.1 | 49, 14, 157.2 |
  | 10 point queries | 12, 2, 3.1 | 20.7, 16, 2.4 |

