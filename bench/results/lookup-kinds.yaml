machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.2 --only lochan,flink,java
figures:
  - { name: changelog-load, unit: millis, ours: 1952.07, against: { name: Java API, value: 4210.44 }, goal: 2, charted: true }
  - { name: changelog-upsert, unit: millis, ours: 1765.77, against: { name: Java API, value: 9919.73 }, goal: 2, charted: true }
  - { name: changelog-scan, unit: millis, ours: 120.679, against: { name: Java API, value: 447.881 }, goal: 2, charted: true }
  - { name: deletion-vector-load, unit: millis, ours: 1085.03, against: { name: Java API, value: 2446.93 }, goal: 2, charted: true }
  - { name: deletion-vector-upsert, unit: millis, ours: 1028.12, against: { name: Java API, value: 3162.92 }, goal: 2, charted: true }
  - { name: deletion-vector-scan, unit: millis, ours: 120.011, against: { name: Java API, value: 242.954 }, goal: 2, charted: true }
  - { name: "changelog-upsert, against Flink", unit: millis, ours: 1765.77, against: { name: Flink, value: 16228 }, goal: 10 }
  - { name: "deletion-vector-upsert, against Flink", unit: millis, ours: 1028.12, against: { name: Flink, value: 8539 }, goal: 5 }
details: |
  | Time | Lochan | Flink | Java API | Flink / Lochan | Java API / Lochan |
  | --- | --- | --- | --- | --- | --- |
  | changelog-load | 1.95 s | 10.59 s | 4.21 s | 5.43x | 2.16x |
  | changelog-upsert | 1.77 s | 16.23 s | 9.92 s | 9.19x | 5.62x |
  | changelog-scan | 121 ms | 2.41 s | 448 ms | 20.0x | 3.71x |
  | deletion-vector-load | 1.09 s | 6.24 s | 2.45 s | 5.75x | 2.26x |
  | deletion-vector-upsert | 1.03 s | 8.54 s | 3.16 s | 8.31x | 3.08x |
  | deletion-vector-scan | 120 ms | 2.32 s | 243 ms | 19.3x | 2.02x |
