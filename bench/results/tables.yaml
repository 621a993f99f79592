machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1 --only lochan,flink,java,rust
figures:
  - { name: load, unit: millis, ours: 5237.39, against: { name: paimon-rust, value: 9604.16 }, goal: 2, charted: true }
  - { name: upsert, unit: millis, ours: 860.21, against: { name: paimon-rust, value: 1228.54 }, goal: 2, charted: true }
  - { name: first-merged-scan, unit: millis, ours: 603.682, against: { name: paimon-rust, value: 1125.26 }, goal: 2, charted: true }
  - { name: merged-scan, unit: millis, ours: 549.425, against: { name: paimon-rust, value: 1078.71 }, goal: 2, charted: true }
  - { name: merged-group-by, unit: millis, ours: 140.961, against: { name: paimon-rust, value: 619.005 }, goal: 2, charted: true }
  - { name: point-query, unit: millis, ours: 10.6901, against: { name: paimon-rust, value: 19.892 }, goal: 2, charted: true }
  - { name: compact, unit: millis, ours: 3426.4, against: { name: Java API, value: 6531.77 }, goal: 2, charted: true }
  - { name: compacted-scan, unit: millis, ours: 427.977, against: { name: Java API, value: 1189.81 }, goal: 2, charted: true }
  - { name: first-answer, unit: millis, ours: 223.092, against: { name: paimon-rust, value: 278.786 }, goal: 2, charted: true }
  - { name: "load, against Flink", unit: millis, ours: 5237.39, against: { name: Flink, value: 30593 }, goal: 5 }
  - { name: "upsert, against Flink", unit: millis, ours: 860.21, against: { name: Flink, value: 6660 }, goal: 5 }
  - { name: "merged-scan, against Flink", unit: millis, ours: 549.425, against: { name: Flink, value: 6720 }, goal: 5 }
  - { name: "merged-group-by, against Flink", unit: millis, ours: 140.961, against: { name: Flink, value: 4480 }, goal: 5 }
  - { name: "point-query, against Flink", unit: millis, ours: 10.6901, against: { name: Flink, value: 1099 }, goal: 5 }
  - { name: "compact, against Flink", unit: millis, ours: 3426.4, against: { name: Flink, value: 13125 }, goal: 4 }
  - { name: "first-answer, against Flink", unit: millis, ours: 223.092, against: { name: Flink, value: 5953.43 }, goal: 10 }
details: |
  | Time | Lochan | Flink | Java API | paimon-rust | Flink / Lochan | Java API / Lochan | paimon-rust / Lochan |
  | --- | --- | --- | --- | --- | --- | --- | --- |
  | load | 5.24 s | 30.59 s | 15.15 s | 9.60 s | 5.84x | 2.89x | 1.83x |
  | upsert | 860 ms | 6.66 s | 1.98 s | 1.23 s | 7.74x | 2.30x | 1.43x |
  | first-merged-scan | 604 ms | 9.57 s | 2.10 s | 1.13 s | 15.8x | 3.47x | 1.86x |
  | merged-scan | 549 ms | 6.72 s | 2.13 s | 1.08 s | 12.2x | 3.88x | 1.96x |
  | merged-group-by | 141 ms | 4.48 s | 812 ms | 619 ms | 31.8x | 5.76x | 4.39x |
  | point-query | 10.7 ms | 1.10 s | 58.6 ms | 19.9 ms | 102.8x | 5.48x | 1.86x |
  | compact | 3.43 s | 13.13 s | 6.53 s | refused | 3.83x | 1.91x | - |
  | compacted-scan | 428 ms | 5.89 s | 1.19 s | refused | 13.8x | 2.78x | - |
  | first-answer | 223 ms | 5.95 s | 1.58 s | 279 ms | 26.7x | 7.08x | 1.25x |

  | CPU time, peak memory so far | Lochan | Flink | Java API | paimon-rust |
  | --- | --- | --- | --- | --- |
  | load | 9.13 s, 1478 MiB | 35.03 s, 2877 MiB | 29.60 s, 4040 MiB | 10.29 s, 1422 MiB |
  | upsert | 1.45 s, 1478 MiB | 8.86 s, 2925 MiB | 3.82 s, 4040 MiB | 1.19 s, 1422 MiB |
  | first-merged-scan | 1.14 s, 1478 MiB | 11.39 s, 4369 MiB | 4.05 s, 4220 MiB | 2.20 s, 1422 MiB |
  | merged-scan | 1.08 s, 1478 MiB | 7.89 s, 4505 MiB | 4.11 s, 4771 MiB | 2.14 s, 1422 MiB |
  | merged-group-by | 270 ms, 1478 MiB | 5.56 s, 4580 MiB | 1.59 s, 4967 MiB | 1.22 s, 1422 MiB |
  | point-query | 14.2 ms, 1478 MiB | 1.66 s, 4673 MiB | 90.0 ms, 4967 MiB | 20.0 ms, 1422 MiB |
  | compact | 6.50 s, 1478 MiB | 14.63 s, 4673 MiB | 12.65 s, 4967 MiB | refused |
  | compacted-scan | 842 ms, 1478 MiB | 7.34 s, 4673 MiB | 2.34 s, 4967 MiB | refused |

  - paimon-rust, refused: Error during planning: Unknown procedure: compact (compact, compacted-scan)
