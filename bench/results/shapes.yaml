machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.2 --only lochan,java,rust
figures:
  - { name: uuid-key-load, unit: millis, ours: 1754.78, against: { name: paimon-rust, value: 1747.84 }, goal: 2, charted: true }
  - { name: uuid-key-upsert, unit: millis, ours: 348.231, against: { name: paimon-rust, value: 249.417 }, goal: 2, charted: true }
  - { name: uuid-key-scan, unit: millis, ours: 101.849, against: { name: paimon-rust, value: 220.076 }, goal: 2, charted: true }
  - { name: uuid-key-point-query, unit: millis, ours: 18.0758, against: { name: paimon-rust, value: 21.658 }, goal: 2, charted: true }
  - { name: composite-key-load, unit: millis, ours: 998.698, against: { name: paimon-rust, value: 1540.17 }, goal: 2, charted: true }
  - { name: composite-key-upsert, unit: millis, ours: 281.458, against: { name: paimon-rust, value: 229.443 }, goal: 2, charted: true }
  - { name: composite-key-scan, unit: millis, ours: 76.0269, against: { name: paimon-rust, value: 191.478 }, goal: 2, charted: true }
  - { name: composite-key-point-query, unit: millis, ours: 11.1405, against: { name: paimon-rust, value: 17.235 }, goal: 2, charted: true }
  - { name: 200-columns-load, unit: millis, ours: 1154.46, against: { name: paimon-rust, value: 1362.46 }, goal: 2, charted: true }
  - { name: 200-columns-upsert, unit: millis, ours: 627.261, against: { name: paimon-rust, value: 268.308 }, goal: 2, charted: true }
  - { name: 200-columns-scan, unit: millis, ours: 216.717, against: { name: paimon-rust, value: 224.428 }, goal: 2, charted: true }
  - { name: 200-columns-point-query, unit: millis, ours: 115.369, against: { name: paimon-rust, value: 107.967 }, goal: 2, charted: true }
  - { name: long-strings-load, unit: millis, ours: 535.599, against: { name: paimon-rust, value: 373.488 }, goal: 2, charted: true }
  - { name: long-strings-upsert, unit: millis, ours: 197.401, against: { name: paimon-rust, value: 97.579 }, goal: 2, charted: true }
  - { name: long-strings-scan, unit: millis, ours: 53.9812, against: { name: paimon-rust, value: 62.129 }, goal: 2, charted: true }
  - { name: long-strings-point-query, unit: millis, ours: 12.8285, against: { name: paimon-rust, value: 10.574 }, goal: 2, charted: true }
  - { name: nested-load, unit: millis, ours: 547.654, against: { name: paimon-rust, value: 788.255 }, goal: 2, charted: true }
  - { name: nested-upsert, unit: millis, ours: 271.547, against: { name: paimon-rust, value: 138.252 }, goal: 2, charted: true }
  - { name: nested-scan, unit: millis, ours: 59.9888, against: { name: paimon-rust, value: 136.717 }, goal: 2, charted: true }
  - { name: nested-point-query, unit: millis, ours: 11.3548, against: { name: paimon-rust, value: 18.296 }, goal: 2, charted: true }
  - { name: skewed-load, unit: millis, ours: 780.872, against: { name: paimon-rust, value: 972.283 }, goal: 2, charted: true }
  - { name: skewed-upsert, unit: millis, ours: 226.436, against: { name: paimon-rust, value: 102.677 }, goal: 2, charted: true }
  - { name: skewed-scan, unit: millis, ours: 70.4982, against: { name: paimon-rust, value: 151.322 }, goal: 2, charted: true }
  - { name: skewed-point-query, unit: millis, ours: 10.1662, against: { name: paimon-rust, value: 19.003 }, goal: 2, charted: true }
  - { name: mostly-deletes-delete, unit: millis, ours: 609.608, against: { name: Java API, value: 1330.23 }, goal: 2, charted: true }
  - { name: mostly-deletes-scan, unit: millis, ours: 70.5992, against: { name: Java API, value: 227.165 }, goal: 2, charted: true }
  - { name: mostly-deletes-point-query, unit: millis, ours: 11.9662, against: { name: Java API, value: 26.89 }, goal: 2, charted: true }
  - { name: 2000-partitions-load, unit: millis, ours: 2475.22, against: { name: paimon-rust, value: 6030.18 }, goal: 2, charted: true }
  - { name: 2000-partitions-upsert, unit: millis, ours: 1173.68, against: { name: Java API, value: 7418.31 }, goal: 2, charted: true }
  - { name: 2000-partitions-scan, unit: millis, ours: 612.487, against: { name: paimon-rust, value: 797.603 }, goal: 2, charted: true }
  - { name: 2000-partitions-point-query, unit: millis, ours: 9.36068, against: { name: paimon-rust, value: 10.189 }, goal: 2, charted: true }
details: |
  | Time | Lochan | Java API | paimon-rust | Java API / Lochan | paimon-rust / Lochan |
  | --- | --- | --- | --- | --- | --- |
  | uuid-key-load | 1.75 s | 4.04 s | 1.75 s | 2.30x | 1.00x |
  | uuid-key-upsert | 348 ms | 617 ms | 249 ms | 1.77x | 0.72x |
  | uuid-key-scan | 102 ms | 951 ms | 220 ms | 9.33x | 2.16x |
  | uuid-key-point-query | 18.1 ms | 68.8 ms | 21.7 ms | 3.81x | 1.20x |
  | composite-key-load | 999 ms | 3.43 s | 1.54 s | 3.44x | 1.54x |
  | composite-key-upsert | 281 ms | 580 ms | 229 ms | 2.06x | 0.82x |
  | composite-key-scan | 76.0 ms | 418 ms | 191 ms | 5.50x | 2.52x |
  | composite-key-point-query | 11.1 ms | 68.1 ms | 17.2 ms | 6.11x | 1.55x |
  | 200-columns-load | 1.15 s | 3.98 s | 1.36 s | 3.45x | 1.18x |
  | 200-columns-upsert | 627 ms | 819 ms | 268 ms | 1.31x | 0.43x |
  | 200-columns-scan | 217 ms | 470 ms | 224 ms | 2.17x | 1.04x |
  | 200-columns-point-query | 115 ms | 134 ms | 108 ms | 1.16x | 0.94x |
  | long-strings-load | 536 ms | 420 ms | 373 ms | 0.79x | 0.70x |
  | long-strings-upsert | 197 ms | 190 ms | 97.6 ms | 0.96x | 0.49x |
  | long-strings-scan | 54.0 ms | 88.2 ms | 62.1 ms | 1.63x | 1.15x |
  | long-strings-point-query | 12.8 ms | 61.0 ms | 10.6 ms | 4.75x | 0.82x |
  | nested-load | 548 ms | 1.99 s | 788 ms | 3.63x | 1.44x |
  | nested-upsert | 272 ms | 355 ms | 138 ms | 1.31x | 0.51x |
  | nested-scan | 60.0 ms | 299 ms | 137 ms | 4.99x | 2.28x |
  | nested-point-query | 11.4 ms | 48.5 ms | 18.3 ms | 4.27x | 1.61x |
  | skewed-load | 781 ms | 1.77 s | 972 ms | 2.26x | 1.25x |
  | skewed-upsert | 226 ms | 306 ms | 103 ms | 1.35x | 0.45x |
  | skewed-scan | 70.5 ms | 225 ms | 151 ms | 3.19x | 2.15x |
  | skewed-point-query | 10.2 ms | 31.8 ms | 19.0 ms | 3.13x | 1.87x |
  | mostly-deletes-delete | 610 ms | 1.33 s | refused | 2.18x | - |
  | mostly-deletes-scan | 70.6 ms | 227 ms | refused | 3.22x | - |
  | mostly-deletes-point-query | 12.0 ms | 26.9 ms | refused | 2.25x | - |
  | 2000-partitions-load | 2.48 s | 10.63 s | 6.03 s | 4.30x | 2.44x |
  | 2000-partitions-upsert | 1.17 s | 7.42 s | 8.91 s | 6.32x | 7.59x |
  | 2000-partitions-scan | 612 ms | 9.36 s | 798 ms | 15.3x | 1.30x |
  | 2000-partitions-point-query | 9.4 ms | 10.3 ms | 10.2 ms | 1.10x | 1.09x |

  - paimon-rust, refused: Error during planning: DELETE on primary-key tables is not yet supported (mostly-deletes-delete, mostly-deletes-scan, mostly-deletes-point-query)
