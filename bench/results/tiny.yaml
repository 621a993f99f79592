machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1 --only lochan,java,rust
figures:
  - { name: deduplicate-upsert, unit: millis, ours: 25.2118, against: { name: paimon-rust, value: 13.9875 }, goal: 2, charted: true }
  - { name: deduplicate-scan, unit: millis, ours: 8.44411, against: { name: paimon-rust, value: 12.285 }, goal: 2, charted: true }
  - { name: point-query, unit: millis, ours: 4.31394, against: { name: paimon-rust, value: 6.464 }, goal: 2, charted: true }
  - { name: delete, unit: millis, ours: 20.8939, against: { name: Java API, value: 39.872 }, goal: 2, charted: true }
  - { name: changelog-upsert, unit: millis, ours: 59.8052, against: { name: Java API, value: 114.304 }, goal: 2, charted: true }
  - { name: changelog-scan, unit: millis, ours: 7.276, against: { name: Java API, value: 37.104 }, goal: 2, charted: true }
  - { name: deletion-vector-upsert, unit: millis, ours: 42.0623, against: { name: Java API, value: 151.714 }, goal: 2, charted: true }
  - { name: deletion-vector-scan, unit: millis, ours: 8.48134, against: { name: Java API, value: 52.63 }, goal: 2, charted: true }
  - { name: partial-update-upsert, unit: millis, ours: 21.3517, against: { name: paimon-rust, value: 14.9495 }, goal: 2, charted: true }
  - { name: partial-update-scan, unit: millis, ours: 18.4467, against: { name: paimon-rust, value: 12.402 }, goal: 2, charted: true }
  - { name: aggregation-upsert, unit: millis, ours: 25.8831, against: { name: paimon-rust, value: 17.1945 }, goal: 2, charted: true }
  - { name: aggregation-scan, unit: millis, ours: 21.2368, against: { name: paimon-rust, value: 14.383 }, goal: 2, charted: true }
  - { name: dynamic-bucket-upsert, unit: millis, ours: 18.6639, against: { name: paimon-rust, value: 19.2095 }, goal: 2, charted: true }
  - { name: dynamic-bucket-scan, unit: millis, ours: 6.90549, against: { name: paimon-rust, value: 10.337 }, goal: 2, charted: true }
  - { name: cross-partition-upsert, unit: millis, ours: 49.6286, against: { name: paimon-rust, value: 32.767 }, goal: 2, charted: true }
  - { name: cross-partition-scan, unit: millis, ours: 10.4894, against: { name: paimon-rust, value: 22.678 }, goal: 2, charted: true }
details: |
  | Time | Lochan | Java API | paimon-rust | Java API / Lochan | paimon-rust / Lochan |
  | --- | --- | --- | --- | --- | --- |
  | deduplicate-upsert | 25.2 ms | 41.8 ms | 14.0 ms | 1.66x | 0.55x |
  | deduplicate-scan | 8.4 ms | 33.3 ms | 12.3 ms | 3.95x | 1.45x |
  | point-query | 4.3 ms | 12.7 ms | 6.5 ms | 2.95x | 1.50x |
  | delete | 20.9 ms | 39.9 ms | refused | 1.91x | - |
  | changelog-upsert | 59.8 ms | 114 ms | skips the work | 1.91x | - |
  | changelog-scan | 7.3 ms | 37.1 ms | skips the work | 5.10x | - |
  | deletion-vector-upsert | 42.1 ms | 152 ms | skips the work | 3.61x | - |
  | deletion-vector-scan | 8.5 ms | 52.6 ms | skips the work | 6.21x | - |
  | partial-update-upsert | 21.4 ms | 47.7 ms | 14.9 ms | 2.23x | 0.70x |
  | partial-update-scan | 18.4 ms | 32.7 ms | 12.4 ms | 1.77x | 0.67x |
  | aggregation-upsert | 25.9 ms | 39.5 ms | 17.2 ms | 1.53x | 0.66x |
  | aggregation-scan | 21.2 ms | 34.6 ms | 14.4 ms | 1.63x | 0.68x |
  | dynamic-bucket-upsert | 18.7 ms | 26.9 ms | 19.2 ms | 1.44x | 1.03x |
  | dynamic-bucket-scan | 6.9 ms | 11.8 ms | 10.3 ms | 1.71x | 1.50x |
  | cross-partition-upsert | 49.6 ms | refused | 32.8 ms | - | 0.66x |
  | cross-partition-scan | 10.5 ms | refused | 22.7 ms | - | 2.16x |

  - Java API, refused: java.lang.UnsupportedOperationException: an upsert across partitions needs the operators of Flink's sink (cross-partition-upsert, cross-partition-scan)
  - paimon-rust, refused: Error during planning: DELETE on primary-key tables is not yet supported (delete)
  - paimon-rust, skips the work: writes no changelog (changelog-upsert, changelog-scan)
  - paimon-rust, skips the work: writes no deletion vectors (deletion-vector-upsert, deletion-vector-scan)
