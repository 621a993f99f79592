machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.2 --only lochan,flink,java
figures:
  - { name: orc-load, unit: millis, ours: 1769.98, against: { name: Java API, value: 3508.29 }, goal: 2, charted: true }
  - { name: orc-upsert, unit: millis, ours: 369.586, against: { name: Java API, value: 560.617 }, goal: 2, charted: true }
  - { name: orc-merged-scan, unit: millis, ours: 395.172, against: { name: Java API, value: 740.409 }, goal: 2, charted: true }
  - { name: avro-load, unit: millis, ours: 1806.09, against: { name: Java API, value: 3137.45 }, goal: 2, charted: true }
  - { name: avro-upsert, unit: millis, ours: 336.034, against: { name: Java API, value: 500.971 }, goal: 2, charted: true }
  - { name: avro-merged-scan, unit: millis, ours: 531.882, against: { name: Java API, value: 523.273 }, goal: 2, charted: true }
details: |
  | Time | Lochan | Flink | Java API | Flink / Lochan | Java API / Lochan |
  | --- | --- | --- | --- | --- | --- |
  | orc-load | 1.77 s | 6.23 s | 3.51 s | 3.52x | 1.98x |
  | orc-upsert | 370 ms | 3.97 s | 561 ms | 10.7x | 1.52x |
  | orc-merged-scan | 395 ms | 2.52 s | 740 ms | 6.38x | 1.87x |
  | avro-load | 1.81 s | 6.35 s | 3.14 s | 3.51x | 1.74x |
  | avro-upsert | 336 ms | 3.73 s | 501 ms | 11.1x | 1.49x |
  | avro-merged-scan | 532 ms | 2.80 s | 523 ms | 5.27x | 0.98x |
