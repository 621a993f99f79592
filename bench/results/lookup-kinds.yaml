machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.2 --only lochan,java
figures:
  - { name: changelog-load, unit: millis, ours: 2019.48, against: { name: Java API, value: 5299.89 }, goal: 2, charted: true }
  - { name: changelog-upsert, unit: millis, ours: 1745.36, against: { name: Java API, value: 9356.02 }, goal: 2, charted: true }
  - { name: changelog-scan, unit: millis, ours: 114.402, against: { name: Java API, value: 487.948 }, goal: 2, charted: true }
  - { name: deletion-vector-load, unit: millis, ours: 1031.51, against: { name: Java API, value: 2621.9 }, goal: 2, charted: true }
  - { name: deletion-vector-upsert, unit: millis, ours: 1028.87, against: { name: Java API, value: 3930.22 }, goal: 2, charted: true }
  - { name: deletion-vector-scan, unit: millis, ours: 110.626, against: { name: Java API, value: 268.152 }, goal: 2, charted: true }
details: |
  | Time | Lochan | Java API | Java API / Lochan |
  | --- | --- | --- | --- |
  | changelog-load | 2.02 s | 5.30 s | 2.62x |
  | changelog-upsert | 1.75 s | 9.36 s | 5.36x |
  | changelog-scan | 114 ms | 488 ms | 4.27x |
  | deletion-vector-load | 1.03 s | 2.62 s | 2.54x |
  | deletion-vector-upsert | 1.03 s | 3.93 s | 3.82x |
  | deletion-vector-scan | 111 ms | 268 ms | 2.42x |
