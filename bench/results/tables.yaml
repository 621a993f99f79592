machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1 --only lochan,java,rust
figures:
  - { name: load, unit: millis, ours: 4785.75, against: { name: paimon-rust, value: 9260.77 }, goal: 2, charted: true }
  - { name: upsert, unit: millis, ours: 801.473, against: { name: paimon-rust, value: 1383.52 }, goal: 2, charted: true }
  - { name: first-merged-scan, unit: millis, ours: 450.081, against: { name: paimon-rust, value: 1191.69 }, goal: 2, charted: true }
  - { name: merged-scan, unit: millis, ours: 417.452, against: { name: paimon-rust, value: 1099.22 }, goal: 2, charted: true }
  - { name: merged-group-by, unit: millis, ours: 93.2536, against: { name: paimon-rust, value: 545.918 }, goal: 2, charted: true }
  - { name: point-query, unit: millis, ours: 10.2624, against: { name: paimon-rust, value: 19.49 }, goal: 2, charted: true }
  - { name: compact, unit: millis, ours: 2643.75, against: { name: Java API, value: 5904.1 }, goal: 2, charted: true }
  - { name: compacted-scan, unit: millis, ours: 397.598, against: { name: Java API, value: 1075.62 }, goal: 2, charted: true }
  - { name: first-answer, unit: millis, ours: 223.736, against: { name: paimon-rust, value: 341.602 }, goal: 2, charted: true }
details: |
  | Time | Lochan | Java API | paimon-rust | Java API / Lochan | paimon-rust / Lochan |
  | --- | --- | --- | --- | --- | --- |
  | load | 4.79 s | 15.06 s | 9.26 s | 3.15x | 1.94x |
  | upsert | 801 ms | 1.87 s | 1.38 s | 2.34x | 1.73x |
  | first-merged-scan | 450 ms | 1.82 s | 1.19 s | 4.04x | 2.65x |
  | merged-scan | 417 ms | 1.65 s | 1.10 s | 3.95x | 2.63x |
  | merged-group-by | 93.3 ms | 734 ms | 546 ms | 7.87x | 5.85x |
  | point-query | 10.3 ms | 57.5 ms | 19.5 ms | 5.61x | 1.90x |
  | compact | 2.64 s | 5.90 s | refused | 2.23x | - |
  | compacted-scan | 398 ms | 1.08 s | refused | 2.71x | - |
  | first-answer | 224 ms | 1.47 s | 342 ms | 6.57x | 1.53x |

  | CPU time, peak memory so far | Lochan | Java API | paimon-rust |
  | --- | --- | --- | --- |
  | load | 8.44 s, 1402 MiB | 29.32 s, 4077 MiB | 9.99 s, 1454 MiB |
  | upsert | 1.42 s, 1402 MiB | 3.48 s, 4112 MiB | 1.35 s, 1454 MiB |
  | first-merged-scan | 822 ms, 1402 MiB | 3.39 s, 4306 MiB | 2.30 s, 1454 MiB |
  | merged-scan | 812 ms, 1402 MiB | 3.08 s, 4306 MiB | 2.13 s, 1454 MiB |
  | merged-group-by | 173 ms, 1402 MiB | 1.39 s, 4306 MiB | 1.00 s, 1454 MiB |
  | point-query | 12.2 ms, 1402 MiB | 80.0 ms, 4306 MiB | 19.0 ms, 1454 MiB |
  | compact | 5.00 s, 1402 MiB | 11.47 s, 4353 MiB | refused |
  | compacted-scan | 680 ms, 1402 MiB | 2.10 s, 4353 MiB | refused |

  - paimon-rust, refused: Error during planning: Unknown procedure: compact (compact, compacted-scan)
