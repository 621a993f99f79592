machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.2 --only lochan,java,rust
figures:
  - { name: partial-update-load, unit: millis, ours: 1204.67, against: { name: Java API, value: 3620.91 }, goal: 2, charted: true }
  - { name: partial-update-upsert, unit: millis, ours: 434.538, against: { name: paimon-rust, value: 600.926 }, goal: 2, charted: true }
  - { name: partial-update-scan, unit: millis, ours: 157.664, against: { name: Java API, value: 388.757 }, goal: 2, charted: true }
  - { name: aggregation-load, unit: millis, ours: 1138.48, against: { name: Java API, value: 3074.37 }, goal: 2, charted: true }
  - { name: aggregation-upsert, unit: millis, ours: 519.044, against: { name: paimon-rust, value: 577.934 }, goal: 2, charted: true }
  - { name: aggregation-scan, unit: millis, ours: 198.126, against: { name: Java API, value: 307.654 }, goal: 2, charted: true }
  - { name: dynamic-bucket-load, unit: millis, ours: 1167.58, against: { name: paimon-rust, value: 1254.45 }, goal: 2, charted: true }
  - { name: dynamic-bucket-upsert, unit: millis, ours: 719.404, against: { name: paimon-rust, value: 725.279 }, goal: 2, charted: true }
  - { name: dynamic-bucket-scan, unit: millis, ours: 104.677, against: { name: Java API, value: 228.043 }, goal: 2, charted: true }
  - { name: cross-partition-load, unit: millis, ours: 1904.89, against: { name: paimon-rust, value: 2452.22 }, goal: 2, charted: true }
  - { name: cross-partition-upsert, unit: millis, ours: 2072.46, against: { name: paimon-rust, value: 6156.31 }, goal: 2, charted: true }
  - { name: cross-partition-scan, unit: millis, ours: 126.726, against: { name: paimon-rust, value: 244.458 }, goal: 2, charted: true }
details: |
  | Time | Lochan | Java API | paimon-rust | Java API / Lochan | paimon-rust / Lochan |
  | --- | --- | --- | --- | --- | --- |
  | partial-update-load | 1.20 s | 3.62 s | 4.31 s | 3.01x | 3.58x |
  | partial-update-upsert | 435 ms | 4.51 s | 601 ms | 10.4x | 1.38x |
  | partial-update-scan | 158 ms | 389 ms | 441 ms | 2.47x | 2.80x |
  | aggregation-load | 1.14 s | 3.07 s | 3.91 s | 2.70x | 3.44x |
  | aggregation-upsert | 519 ms | 3.01 s | 578 ms | 5.80x | 1.11x |
  | aggregation-scan | 198 ms | 308 ms | 452 ms | 1.55x | 2.28x |
  | dynamic-bucket-load | 1.17 s | 3.32 s | 1.25 s | 2.84x | 1.07x |
  | dynamic-bucket-upsert | 719 ms | 3.21 s | 725 ms | 4.46x | 1.01x |
  | dynamic-bucket-scan | 105 ms | 228 ms | 318 ms | 2.18x | 3.04x |
  | cross-partition-load | 1.90 s | refused | 2.45 s | - | 1.29x |
  | cross-partition-upsert | 2.07 s | refused | 6.16 s | - | 2.97x |
  | cross-partition-scan | 127 ms | refused | 244 ms | - | 1.93x |

  - Java API, refused: java.lang.UnsupportedOperationException: an upsert across partitions needs the operators of Flink's sink (cross-partition-load, cross-partition-upsert, cross-partition-scan)
