machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.2 --only lochan,java,rust
figures:
  - { name: uuid-key-load, unit: millis, ours: 1463.48, against: { name: paimon-rust, value: 1856.88 }, goal: 2, charted: true }
  - { name: uuid-key-upsert, unit: millis, ours: 395.022, against: { name: paimon-rust, value: 293.107 }, goal: 2, charted: true }
  - { name: uuid-key-scan, unit: millis, ours: 93.494, against: { name: paimon-rust, value: 220.081 }, goal: 2, charted: true }
  - { name: uuid-key-point-query, unit: millis, ours: 16.7091, against: { name: paimon-rust, value: 22.261 }, goal: 2, charted: true }
  - { name: composite-key-load, unit: millis, ours: 1110.39, against: { name: paimon-rust, value: 1448.26 }, goal: 2, charted: true }
  - { name: composite-key-upsert, unit: millis, ours: 366.278, against: { name: paimon-rust, value: 247.963 }, goal: 2, charted: true }
  - { name: composite-key-scan, unit: millis, ours: 85.1705, against: { name: paimon-rust, value: 200.393 }, goal: 2, charted: true }
  - { name: composite-key-point-query, unit: millis, ours: 14.6484, against: { name: paimon-rust, value: 19.102 }, goal: 2, charted: true }
  - { name: 200-columns-load, unit: millis, against: { name: paimon-rust, value: 1316.13 }, goal: 2, charted: true }
  - { name: 200-columns-upsert, unit: millis, against: { name: paimon-rust, value: 275.614 }, goal: 2, charted: true }
  - { name: 200-columns-scan, unit: millis, against: { name: paimon-rust, value: 229.943 }, goal: 2, charted: true }
  - { name: 200-columns-point-query, unit: millis, against: { name: paimon-rust, value: 91.244 }, goal: 2, charted: true }
  - { name: long-strings-load, unit: millis, ours: 698.175, against: { name: paimon-rust, value: 239.359 }, goal: 2, charted: true }
  - { name: long-strings-upsert, unit: millis, ours: 247.318, against: { name: paimon-rust, value: 96.992 }, goal: 2, charted: true }
  - { name: long-strings-scan, unit: millis, ours: 56.9236, against: { name: paimon-rust, value: 50.174 }, goal: 2, charted: true }
  - { name: long-strings-point-query, unit: millis, ours: 14.5676, against: { name: paimon-rust, value: 11.425 }, goal: 2, charted: true }
  - { name: nested-load, unit: millis, ours: 680.372, against: { name: paimon-rust, value: 590.528 }, goal: 2, charted: true }
  - { name: nested-upsert, unit: millis, ours: 408.503, against: { name: paimon-rust, value: 124.944 }, goal: 2, charted: true }
  - { name: nested-scan, unit: millis, ours: 66.4869, against: { name: paimon-rust, value: 96.007 }, goal: 2, charted: true }
  - { name: nested-point-query, unit: millis, ours: 20.1686, against: { name: paimon-rust, value: 12.83 }, goal: 2, charted: true }
  - { name: skewed-load, unit: millis, ours: 903.894, against: { name: paimon-rust, value: 661.175 }, goal: 2, charted: true }
  - { name: skewed-upsert, unit: millis, ours: 238.336, against: { name: paimon-rust, value: 98.616 }, goal: 2, charted: true }
  - { name: skewed-scan, unit: millis, ours: 80.7075, against: { name: paimon-rust, value: 115.867 }, goal: 2, charted: true }
  - { name: skewed-point-query, unit: millis, ours: 18.2739, against: { name: paimon-rust, value: 15.608 }, goal: 2, charted: true }
  - { name: mostly-deletes-delete, unit: millis, ours: 709.557, against: { name: Java API, value: 1032.1 }, goal: 2, charted: true }
  - { name: mostly-deletes-scan, unit: millis, ours: 86.3495, against: { name: Java API, value: 160.284 }, goal: 2, charted: true }
  - { name: mostly-deletes-point-query, unit: millis, ours: 14.7013, against: { name: Java API, value: 25.219 }, goal: 2, charted: true }
  - { name: 2000-partitions-load, unit: millis, ours: 2610.9, against: { name: paimon-rust, value: 5710.09 }, goal: 2, charted: true }
  - { name: 2000-partitions-upsert, unit: millis, ours: 1472.15, against: { name: paimon-rust, value: 8341.25 }, goal: 2, charted: true }
  - { name: 2000-partitions-scan, unit: millis, ours: 761.12, against: { name: paimon-rust, value: 868.413 }, goal: 2, charted: true }
  - { name: 2000-partitions-point-query, unit: millis, ours: 12.5311, against: { name: paimon-rust, value: 9.76 }, goal: 2, charted: true }
details: |
  | Time | Lochan | Java API | paimon-rust | Java API / Lochan | paimon-rust / Lochan |
  | --- | --- | --- | --- | --- | --- |
  | uuid-key-load | 1.46 s | 3.04 s | 1.86 s | 2.08x | 1.27x |
  | uuid-key-upsert | 395 ms | 1.28 s | 293 ms | 3.24x | 0.74x |
  | uuid-key-scan | 93.5 ms | 716 ms | 220 ms | 7.66x | 2.35x |
  | uuid-key-point-query | 16.7 ms | 58.5 ms | 22.3 ms | 3.50x | 1.33x |
  | composite-key-load | 1.11 s | 4.40 s | 1.45 s | 3.96x | 1.30x |
  | composite-key-upsert | 366 ms | 584 ms | 248 ms | 1.59x | 0.68x |
  | composite-key-scan | 85.2 ms | 461 ms | 200 ms | 5.42x | 2.35x |
  | composite-key-point-query | 14.6 ms | 68.3 ms | 19.1 ms | 4.66x | 1.30x |
  | 200-columns-load | wrong answer | 3.32 s | 1.32 s | - | - |
  | 200-columns-upsert | wrong answer | 754 ms | 276 ms | - | - |
  | 200-columns-scan | wrong answer | 378 ms | 230 ms | - | - |
  | 200-columns-point-query | wrong answer | 103 ms | 91.2 ms | - | - |
  | long-strings-load | 698 ms | 314 ms | 239 ms | 0.45x | 0.34x |
  | long-strings-upsert | 247 ms | 163 ms | 97.0 ms | 0.66x | 0.39x |
  | long-strings-scan | 56.9 ms | 62.2 ms | 50.2 ms | 1.09x | 0.88x |
  | long-strings-point-query | 14.6 ms | 41.9 ms | 11.4 ms | 2.88x | 0.78x |
  | nested-load | 680 ms | 1.72 s | 591 ms | 2.52x | 0.87x |
  | nested-upsert | 409 ms | 301 ms | 125 ms | 0.74x | 0.31x |
  | nested-scan | 66.5 ms | 234 ms | 96.0 ms | 3.52x | 1.44x |
  | nested-point-query | 20.2 ms | 33.7 ms | 12.8 ms | 1.67x | 0.64x |
  | skewed-load | 904 ms | 1.25 s | 661 ms | 1.38x | 0.73x |
  | skewed-upsert | 238 ms | 206 ms | 98.6 ms | 0.87x | 0.41x |
  | skewed-scan | 80.7 ms | 228 ms | 116 ms | 2.82x | 1.44x |
  | skewed-point-query | 18.3 ms | 28.0 ms | 15.6 ms | 1.53x | 0.85x |
  | mostly-deletes-delete | 710 ms | 1.03 s | refused | 1.45x | - |
  | mostly-deletes-scan | 86.3 ms | 160 ms | refused | 1.86x | - |
  | mostly-deletes-point-query | 14.7 ms | 25.2 ms | refused | 1.72x | - |
  | 2000-partitions-load | 2.61 s | 12.86 s | 5.71 s | 4.92x | 2.19x |
  | 2000-partitions-upsert | 1.47 s | 8.73 s | 8.34 s | 5.93x | 5.67x |
  | 2000-partitions-scan | 761 ms | 7.33 s | 868 ms | 9.63x | 1.14x |
  | 2000-partitions-point-query | 12.5 ms | 13.9 ms | 9.8 ms | 1.11x | 0.78x |

  - Lochan, wrong answer: missing [50000,149998,275130580,3.74814525E7,"value-9999",349868455,225000,4.9965483625E7,"value-9999",449530393,474635360,0.0,"value-9999",549348426,574064152,7.490755625E7,"value-9",649037833,673946396,8.7380466E7,"value-9999",599988,773490480,9.9852617E7,"value-9999",848412985,774704,1.12347320125E8,"value-9999",947903230,973213000,112465.25,"value-9999",1053257497,1072868692,1.3712405375E8,"va (200-columns-load, 200-columns-upsert, 200-columns-scan, 200-columns-point-query)
  - paimon-rust, refused: Error during planning: DELETE on primary-key tables is not yet supported (mostly-deletes-delete, mostly-deletes-scan, mostly-deletes-point-query)
