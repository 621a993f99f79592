machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 2 --only lochan,java,rust
figures:
  - { name: uuid-key-load, unit: millis, ours: 15688.3, against: { name: paimon-rust, value: 22525.7 }, goal: 2, charted: true }
  - { name: uuid-key-upsert, unit: millis, ours: 2259.6, against: { name: paimon-rust, value: 2322.19 }, goal: 2, charted: true }
  - { name: uuid-key-scan, unit: millis, ours: 656.664, against: { name: paimon-rust, value: 2126.83 }, goal: 2, charted: true }
  - { name: uuid-key-point-query, unit: millis, ours: 19.1549, against: { name: paimon-rust, value: 27.62 }, goal: 2, charted: true }
  - { name: composite-key-load, unit: millis, ours: 9992.7, against: { name: paimon-rust, value: 23564.6 }, goal: 2, charted: true }
  - { name: composite-key-upsert, unit: millis, ours: 1699.83, against: { name: paimon-rust, value: 2255.66 }, goal: 2, charted: true }
  - { name: composite-key-scan, unit: millis, ours: 671.817, against: { name: Java API, value: 1281.9 }, goal: 2, charted: true }
  - { name: composite-key-point-query, unit: millis, ours: 14.7637, against: { name: paimon-rust, value: 20.966 }, goal: 2, charted: true }
  - { name: 200-columns-load, unit: millis, ours: 7632.83, against: { name: paimon-rust, value: 15025.4 }, goal: 2, charted: true }
  - { name: 200-columns-upsert, unit: millis, ours: 2414.39, against: { name: paimon-rust, value: 1771.63 }, goal: 2, charted: true }
  - { name: 200-columns-scan, unit: millis, ours: 1349.35, against: { name: paimon-rust, value: 1611.87 }, goal: 2, charted: true }
  - { name: 200-columns-point-query, unit: millis, ours: 127.77, against: { name: Java API, value: 133.625 }, goal: 2, charted: true }
  - { name: long-strings-load, unit: millis, ours: 4940.31, against: { name: Java API, value: 2936.84 }, goal: 2, charted: true }
  - { name: long-strings-upsert, unit: millis, ours: 1018.76, against: { name: Java API, value: 543.857 }, goal: 2, charted: true }
  - { name: long-strings-scan, unit: millis, ours: 414.921, against: { name: Java API, value: 580.18 }, goal: 2, charted: true }
  - { name: long-strings-point-query, unit: millis, ours: 12.2275, against: { name: paimon-rust, value: 19.023 }, goal: 2, charted: true }
  - { name: nested-load, unit: millis, ours: 5461.52, against: { name: paimon-rust, value: 12076 }, goal: 2, charted: true }
  - { name: nested-upsert, unit: millis, ours: 1099.1, against: { name: paimon-rust, value: 1322.05 }, goal: 2, charted: true }
  - { name: nested-scan, unit: millis, ours: 492.976, against: { name: paimon-rust, value: 1185.68 }, goal: 2, charted: true }
  - { name: nested-point-query, unit: millis, ours: 15.3044, against: { name: paimon-rust, value: 23.381 }, goal: 2, charted: true }
  - { name: skewed-load, unit: millis, ours: 7071.88, against: { name: paimon-rust, value: 14041.7 }, goal: 2, charted: true }
  - { name: skewed-upsert, unit: millis, ours: 470.442, against: { name: paimon-rust, value: 568.673 }, goal: 2, charted: true }
  - { name: skewed-scan, unit: millis, ours: 610.047, against: { name: Java API, value: 1389.09 }, goal: 2, charted: true }
  - { name: skewed-point-query, unit: millis, ours: 11.744, against: { name: paimon-rust, value: 19.513 }, goal: 2, charted: true }
  - { name: mostly-deletes-delete, unit: millis, ours: 6304.14, against: { name: Java API, value: 12880.2 }, goal: 2, charted: true }
  - { name: mostly-deletes-scan, unit: millis, ours: 599.336, against: { name: Java API, value: 2326.97 }, goal: 2, charted: true }
  - { name: mostly-deletes-point-query, unit: millis, ours: 18.7602, against: { name: Java API, value: 83.647 }, goal: 2, charted: true }
  - { name: 2000-partitions-load, unit: millis, ours: 8816.25, against: { name: Java API, value: 20427.3 }, goal: 2, charted: true }
  - { name: 2000-partitions-upsert, unit: millis, ours: 1797.57, against: { name: Java API, value: 7286.59 }, goal: 2, charted: true }
  - { name: 2000-partitions-scan, unit: millis, ours: 1097.09, against: { name: paimon-rust, value: 1519.89 }, goal: 2, charted: true }
  - { name: 2000-partitions-point-query, unit: millis, ours: 12.1249, against: { name: paimon-rust, value: 12.759 }, goal: 2, charted: true }
details: |
  | Time | Lochan | Java API | paimon-rust | Java API / Lochan | paimon-rust / Lochan |
  | --- | --- | --- | --- | --- | --- |
  | uuid-key-load | 15.69 s | 24.53 s | 22.53 s | 1.56x | 1.44x |
  | uuid-key-upsert | 2.26 s | 16.41 s | 2.32 s | 7.26x | 1.03x |
  | uuid-key-scan | 657 ms | 2.53 s | 2.13 s | 3.85x | 3.24x |
  | uuid-key-point-query | 19.2 ms | 51.0 ms | 27.6 ms | 2.66x | 1.44x |
  | composite-key-load | 9.99 s | 39.50 s | 23.56 s | 3.95x | 2.36x |
  | composite-key-upsert | 1.70 s | 18.62 s | 2.26 s | 11.0x | 1.33x |
  | composite-key-scan | 672 ms | 1.28 s | 1.92 s | 1.91x | 2.86x |
  | composite-key-point-query | 14.8 ms | 55.9 ms | 21.0 ms | 3.79x | 1.42x |
  | 200-columns-load | 7.63 s | 21.90 s | 15.03 s | 2.87x | 1.97x |
  | 200-columns-upsert | 2.41 s | 27.79 s | 1.77 s | 11.5x | 0.73x |
  | 200-columns-scan | 1.35 s | 2.65 s | 1.61 s | 1.96x | 1.19x |
  | 200-columns-point-query | 128 ms | 134 ms | 263 ms | 1.05x | 2.06x |
  | long-strings-load | 4.94 s | 2.94 s | 4.75 s | 0.59x | 0.96x |
  | long-strings-upsert | 1.02 s | 544 ms | 547 ms | 0.53x | 0.54x |
  | long-strings-scan | 415 ms | 580 ms | 666 ms | 1.40x | 1.60x |
  | long-strings-point-query | 12.2 ms | 130 ms | 19.0 ms | 10.6x | 1.56x |
  | nested-load | 5.46 s | 14.72 s | 12.08 s | 2.70x | 2.21x |
  | nested-upsert | 1.10 s | 2.07 s | 1.32 s | 1.88x | 1.20x |
  | nested-scan | 493 ms | 2.09 s | 1.19 s | 4.24x | 2.41x |
  | nested-point-query | 15.3 ms | 75.6 ms | 23.4 ms | 4.94x | 1.53x |
  | skewed-load | 7.07 s | 16.77 s | 14.04 s | 2.37x | 1.99x |
  | skewed-upsert | 470 ms | 10.28 s | 569 ms | 21.9x | 1.21x |
  | skewed-scan | 610 ms | 1.39 s | 1.47 s | 2.28x | 2.41x |
  | skewed-point-query | 11.7 ms | 35.7 ms | 19.5 ms | 3.04x | 1.66x |
  | mostly-deletes-delete | 6.30 s | 12.88 s | refused | 2.04x | - |
  | mostly-deletes-scan | 599 ms | 2.33 s | refused | 3.88x | - |
  | mostly-deletes-point-query | 18.8 ms | 83.6 ms | refused | 4.46x | - |
  | 2000-partitions-load | 8.82 s | 20.43 s | 101.95 s | 2.32x | 11.6x |
  | 2000-partitions-upsert | 1.80 s | 7.29 s | 10.32 s | 4.05x | 5.74x |
  | 2000-partitions-scan | 1.10 s | 10.95 s | 1.52 s | 9.98x | 1.39x |
  | 2000-partitions-point-query | 12.1 ms | 13.1 ms | 12.8 ms | 1.08x | 1.05x |

  - paimon-rust, refused: Error during planning: DELETE on primary-key tables is not yet supported (mostly-deletes-delete, mostly-deletes-scan, mostly-deletes-point-query)
