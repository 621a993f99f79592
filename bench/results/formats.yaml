machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.2 --only lochan,java
figures:
  - { name: orc-load, unit: millis, ours: 1810.16, against: { name: Java API, value: 2757.88 }, goal: 2, charted: true }
  - { name: orc-upsert, unit: millis, ours: 383.579, against: { name: Java API, value: 822.848 }, goal: 2, charted: true }
  - { name: orc-merged-scan, unit: millis, ours: 305.203, against: { name: Java API, value: 636.573 }, goal: 2, charted: true }
  - { name: avro-load, unit: millis, ours: 2065.41, against: { name: Java API, value: 3289.54 }, goal: 2, charted: true }
  - { name: avro-upsert, unit: millis, ours: 326.823, against: { name: Java API, value: 742.788 }, goal: 2, charted: true }
  - { name: avro-merged-scan, unit: millis, ours: 609.502, against: { name: Java API, value: 558.936 }, goal: 2, charted: true }
details: |
  | Time | Lochan | Java API | Java API / Lochan |
  | --- | --- | --- | --- |
  | orc-load | 1.81 s | 2.76 s | 1.52x |
  | orc-upsert | 384 ms | 823 ms | 2.15x |
  | orc-merged-scan | 305 ms | 637 ms | 2.09x |
  | avro-load | 2.07 s | 3.29 s | 1.59x |
  | avro-upsert | 327 ms | 743 ms | 2.27x |
  | avro-merged-scan | 610 ms | 559 ms | 0.92x |
