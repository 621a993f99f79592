machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1 --only lochan,java,rust
figures:
  - { name: load, unit: millis, ours: 5645.15, against: { name: paimon-rust, value: 8511.34 }, goal: 2, charted: true }
  - { name: upsert, unit: millis, ours: 803.652, against: { name: paimon-rust, value: 1327.7 }, goal: 2, charted: true }
  - { name: first-merged-scan, unit: millis, ours: 612.815, against: { name: paimon-rust, value: 1128.22 }, goal: 2, charted: true }
  - { name: merged-scan, unit: millis, ours: 528.278, against: { name: paimon-rust, value: 1109.53 }, goal: 2, charted: true }
  - { name: merged-group-by, unit: millis, ours: 134.46, against: { name: paimon-rust, value: 633.873 }, goal: 2, charted: true }
  - { name: point-query, unit: millis, ours: 9.28487, against: { name: paimon-rust, value: 20.166 }, goal: 2, charted: true }
  - { name: compact, unit: millis, ours: 3250.3, against: { name: Java API, value: 5840.72 }, goal: 2, charted: true }
  - { name: compacted-scan, unit: millis, ours: 416.208, against: { name: Java API, value: 1099.06 }, goal: 2, charted: true }
  - { name: first-answer, unit: millis, ours: 226.678, against: { name: paimon-rust, value: 266.947 }, goal: 2, charted: true }
details: |
  | Time | Lochan | Java API | paimon-rust | Java API / Lochan | paimon-rust / Lochan |
  | --- | --- | --- | --- | --- | --- |
  | load | 5.65 s | 12.96 s | 8.51 s | 2.30x | 1.51x |
  | upsert | 804 ms | 2.02 s | 1.33 s | 2.51x | 1.65x |
  | first-merged-scan | 613 ms | 2.00 s | 1.13 s | 3.26x | 1.84x |
  | merged-scan | 528 ms | 1.71 s | 1.11 s | 3.24x | 2.10x |
  | merged-group-by | 134 ms | 767 ms | 634 ms | 5.70x | 4.71x |
  | point-query | 9.3 ms | 65.4 ms | 20.2 ms | 7.04x | 2.17x |
  | compact | 3.25 s | 5.84 s | refused | 1.80x | - |
  | compacted-scan | 416 ms | 1.10 s | refused | 2.64x | - |
  | first-answer | 227 ms | 1.49 s | 267 ms | 6.58x | 1.18x |

  | CPU time, peak memory so far | Lochan | Java API | paimon-rust |
  | --- | --- | --- | --- |
  | load | 9.85 s, 1585 MiB | 25.35 s, 4150 MiB | 9.25 s, 1436 MiB |
  | upsert | 1.38 s, 1585 MiB | 3.60 s, 4180 MiB | 1.29 s, 1436 MiB |
  | first-merged-scan | 1.16 s, 1585 MiB | 3.84 s, 4373 MiB | 2.23 s, 1436 MiB |
  | merged-scan | 1.01 s, 1585 MiB | 3.36 s, 4373 MiB | 2.17 s, 1436 MiB |
  | merged-group-by | 258 ms, 1585 MiB | 1.48 s, 4373 MiB | 1.23 s, 1436 MiB |
  | point-query | 12.5 ms, 1585 MiB | 100 ms, 4373 MiB | 20.0 ms, 1436 MiB |
  | compact | 5.93 s, 1585 MiB | 11.51 s, 4392 MiB | refused |
  | compacted-scan | 817 ms, 1585 MiB | 2.11 s, 4408 MiB | refused |

  - paimon-rust, refused: Error during planning: Unknown procedure: compact (compact, compacted-scan)
