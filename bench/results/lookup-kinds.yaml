machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.2 --only lochan,java
figures:
  - { name: changelog-load, unit: millis, ours: 1480.61, against: { name: Java API, value: 6564.45 }, goal: 2, charted: true }
  - { name: changelog-upsert, unit: millis, ours: 1558.18, against: { name: Java API, value: 11149.5 }, goal: 2, charted: true }
  - { name: changelog-scan, unit: millis, ours: 116.833, against: { name: Java API, value: 556.435 }, goal: 2, charted: true }
  - { name: deletion-vector-load, unit: millis, ours: 1062.56, against: { name: Java API, value: 1942.77 }, goal: 2, charted: true }
  - { name: deletion-vector-upsert, unit: millis, ours: 993.445, against: { name: Java API, value: 3007.47 }, goal: 2, charted: true }
  - { name: deletion-vector-scan, unit: millis, ours: 97.8026, against: { name: Java API, value: 294.889 }, goal: 2, charted: true }
details: |
  | Time | Lochan | Java API | Java API / Lochan |
  | --- | --- | --- | --- |
  | changelog-load | 1.48 s | 6.56 s | 4.43x |
  | changelog-upsert | 1.56 s | 11.15 s | 7.16x |
  | changelog-scan | 117 ms | 556 ms | 4.76x |
  | deletion-vector-load | 1.06 s | 1.94 s | 1.83x |
  | deletion-vector-upsert | 993 ms | 3.01 s | 3.03x |
  | deletion-vector-scan | 97.8 ms | 295 ms | 3.02x |
