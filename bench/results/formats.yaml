machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.2 --only lochan,java
figures:
  - { name: orc-load, unit: millis, ours: 1740.06, against: { name: Java API, value: 2011.45 }, goal: 2, charted: true }
  - { name: orc-upsert, unit: millis, ours: 348.732, against: { name: Java API, value: 518.971 }, goal: 2, charted: true }
  - { name: orc-merged-scan, unit: millis, ours: 390.858, against: { name: Java API, value: 434.941 }, goal: 2, charted: true }
  - { name: avro-load, unit: millis, ours: 1760.43, against: { name: Java API, value: 2214.21 }, goal: 2, charted: true }
  - { name: avro-upsert, unit: millis, ours: 371.446, against: { name: Java API, value: 640.079 }, goal: 2, charted: true }
  - { name: avro-merged-scan, unit: millis, ours: 527.62, against: { name: Java API, value: 398.669 }, goal: 2, charted: true }
details: |
  | Time | Lochan | Java API | Java API / Lochan |
  | --- | --- | --- | --- |
  | orc-load | 1.74 s | 2.01 s | 1.16x |
  | orc-upsert | 349 ms | 519 ms | 1.49x |
  | orc-merged-scan | 391 ms | 435 ms | 1.11x |
  | avro-load | 1.76 s | 2.21 s | 1.26x |
  | avro-upsert | 371 ms | 640 ms | 1.72x |
  | avro-merged-scan | 528 ms | 399 ms | 0.76x |
