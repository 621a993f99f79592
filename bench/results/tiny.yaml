machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1 --only lochan,java,rust
figures:
  - { name: deduplicate-upsert, unit: millis, ours: 21.0956, against: { name: paimon-rust, value: 25.0325 }, goal: 2, charted: true }
  - { name: deduplicate-scan, unit: millis, ours: 7.11231, against: { name: paimon-rust, value: 12.476 }, goal: 2, charted: true }
  - { name: point-query, unit: millis, ours: 4.26247, against: { name: paimon-rust, value: 7.029 }, goal: 2, charted: true }
  - { name: delete, unit: millis, ours: 18.9689, against: { name: Java API, value: 29.097 }, goal: 2, charted: true }
  - { name: changelog-upsert, unit: millis, ours: 65.5466, against: { name: Java API, value: 106.636 }, goal: 2, charted: true }
  - { name: changelog-scan, unit: millis, ours: 9.74151, against: { name: Java API, value: 47.29 }, goal: 2, charted: true }
  - { name: deletion-vector-upsert, unit: millis, ours: 52.2742, against: { name: Java API, value: 138.971 }, goal: 2, charted: true }
  - { name: deletion-vector-scan, unit: millis, ours: 8.84982, against: { name: Java API, value: 44.416 }, goal: 2, charted: true }
  - { name: partial-update-upsert, unit: millis, ours: 20.136, against: { name: paimon-rust, value: 28.3355 }, goal: 2, charted: true }
  - { name: partial-update-scan, unit: millis, ours: 16.0693, against: { name: paimon-rust, value: 19.003 }, goal: 2, charted: true }
  - { name: aggregation-upsert, unit: millis, ours: 25.0197, against: { name: Java API, value: 28.731 }, goal: 2, charted: true }
  - { name: aggregation-scan, unit: millis, ours: 16.0288, against: { name: paimon-rust, value: 17.876 }, goal: 2, charted: true }
  - { name: dynamic-bucket-upsert, unit: millis, ours: 18.2865, against: { name: Java API, value: 26.0395 }, goal: 2, charted: true }
  - { name: dynamic-bucket-scan, unit: millis, ours: 5.22055, against: { name: Java API, value: 11.234 }, goal: 2, charted: true }
  - { name: cross-partition-upsert, unit: millis, ours: 38.9223, against: { name: paimon-rust, value: 46.136 }, goal: 2, charted: true }
  - { name: cross-partition-scan, unit: millis, ours: 7.12725, against: { name: paimon-rust, value: 24.515 }, goal: 2, charted: true }
details: |
  | Time | Lochan | Java API | paimon-rust | Java API / Lochan | paimon-rust / Lochan |
  | --- | --- | --- | --- | --- | --- |
  | deduplicate-upsert | 21.1 ms | 40.8 ms | 25.0 ms | 1.94x | 1.19x |
  | deduplicate-scan | 7.1 ms | 20.4 ms | 12.5 ms | 2.86x | 1.75x |
  | point-query | 4.3 ms | 8.6 ms | 7.0 ms | 2.01x | 1.65x |
  | delete | 19.0 ms | 29.1 ms | refused | 1.53x | - |
  | changelog-upsert | 65.5 ms | 107 ms | skips the work | 1.63x | - |
  | changelog-scan | 9.7 ms | 47.3 ms | skips the work | 4.85x | - |
  | deletion-vector-upsert | 52.3 ms | 139 ms | skips the work | 2.66x | - |
  | deletion-vector-scan | 8.8 ms | 44.4 ms | skips the work | 5.02x | - |
  | partial-update-upsert | 20.1 ms | 57.2 ms | 28.3 ms | 2.84x | 1.41x |
  | partial-update-scan | 16.1 ms | 26.4 ms | 19.0 ms | 1.65x | 1.18x |
  | aggregation-upsert | 25.0 ms | 28.7 ms | 31.1 ms | 1.15x | 1.24x |
  | aggregation-scan | 16.0 ms | 25.3 ms | 17.9 ms | 1.58x | 1.12x |
  | dynamic-bucket-upsert | 18.3 ms | 26.0 ms | 34.8 ms | 1.42x | 1.90x |
  | dynamic-bucket-scan | 5.2 ms | 11.2 ms | 16.0 ms | 2.15x | 3.07x |
  | cross-partition-upsert | 38.9 ms | refused | 46.1 ms | - | 1.19x |
  | cross-partition-scan | 7.1 ms | refused | 24.5 ms | - | 3.44x |

  - Java API, refused: java.lang.UnsupportedOperationException: an upsert across partitions needs the operators of Flink's sink (cross-partition-upsert, cross-partition-scan)
  - paimon-rust, refused: Error during planning: DELETE on primary-key tables is not yet supported (delete)
  - paimon-rust, skips the work: writes no changelog (changelog-upsert, changelog-scan)
  - paimon-rust, skips the work: writes no deletion vectors (deletion-vector-upsert, deletion-vector-scan)
