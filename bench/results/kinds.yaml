machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.2 --only lochan,java,rust
figures:
  - { name: partial-update-load, unit: millis, ours: 1297.74, against: { name: Java API, value: 2978.79 }, goal: 2, charted: true }
  - { name: partial-update-upsert, unit: millis, ours: 393.558, against: { name: paimon-rust, value: 512.064 }, goal: 2, charted: true }
  - { name: partial-update-scan, unit: millis, ours: 154.522, against: { name: Java API, value: 366.69 }, goal: 2, charted: true }
  - { name: aggregation-load, unit: millis, ours: 1090.85, against: { name: Java API, value: 2695.86 }, goal: 2, charted: true }
  - { name: aggregation-upsert, unit: millis, ours: 485.91, against: { name: paimon-rust, value: 631.092 }, goal: 2, charted: true }
  - { name: aggregation-scan, unit: millis, ours: 199.816, against: { name: Java API, value: 223.461 }, goal: 2, charted: true }
  - { name: dynamic-bucket-load, unit: millis, ours: 1185.13, against: { name: paimon-rust, value: 1724.63 }, goal: 2, charted: true }
  - { name: dynamic-bucket-upsert, unit: millis, ours: 592.137, against: { name: paimon-rust, value: 780.832 }, goal: 2, charted: true }
  - { name: dynamic-bucket-scan, unit: millis, ours: 115.186, against: { name: Java API, value: 222.921 }, goal: 2, charted: true }
  - { name: cross-partition-load, unit: millis, ours: 1675.42, against: { name: paimon-rust, value: 2797.67 }, goal: 2, charted: true }
  - { name: cross-partition-upsert, unit: millis, ours: 1735.65, against: { name: paimon-rust, value: 5649.61 }, goal: 2, charted: true }
  - { name: cross-partition-scan, unit: millis, ours: 146.909, against: { name: paimon-rust, value: 318.509 }, goal: 2, charted: true }
details: |
  | Time | Lochan | Java API | paimon-rust | Java API / Lochan | paimon-rust / Lochan |
  | --- | --- | --- | --- | --- | --- |
  | partial-update-load | 1.30 s | 2.98 s | 3.87 s | 2.30x | 2.98x |
  | partial-update-upsert | 394 ms | 3.38 s | 512 ms | 8.60x | 1.30x |
  | partial-update-scan | 155 ms | 367 ms | 393 ms | 2.37x | 2.54x |
  | aggregation-load | 1.09 s | 2.70 s | 3.79 s | 2.47x | 3.48x |
  | aggregation-upsert | 486 ms | 2.56 s | 631 ms | 5.27x | 1.30x |
  | aggregation-scan | 200 ms | 223 ms | 529 ms | 1.12x | 2.65x |
  | dynamic-bucket-load | 1.19 s | 2.90 s | 1.72 s | 2.45x | 1.46x |
  | dynamic-bucket-upsert | 592 ms | 2.71 s | 781 ms | 4.57x | 1.32x |
  | dynamic-bucket-scan | 115 ms | 223 ms | 420 ms | 1.94x | 3.64x |
  | cross-partition-load | 1.68 s | refused | 2.80 s | - | 1.67x |
  | cross-partition-upsert | 1.74 s | refused | 5.65 s | - | 3.26x |
  | cross-partition-scan | 147 ms | refused | 319 ms | - | 2.17x |

  - Java API, refused: java.lang.UnsupportedOperationException: an upsert across partitions needs the operators of Flink's sink (cross-partition-load, cross-partition-upsert, cross-partition-scan)
