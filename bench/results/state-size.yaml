machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1
figures:
  - { name: "aggregate: Against 10,000,000 keys", unit: millis, ours: 38.7454, against: { name: "Against 100,000 keys", value: 33.718 }, goal: 0.5 }
  - { name: "join: Against 10,000,000 keys", unit: millis, ours: 28.8022, against: { name: "Against 100,000 keys", value: 23.5998 }, goal: 0.5 }
  - { name: "top-1: Against 10,000,000 keys", unit: millis, ours: 41.5548, against: { name: "Against 100,000 keys", value: 31.5924 }, goal: 0.5 }
details: |
  | A step of 1000 changes: median, mean | Against 100,000 keys | Against 10,000,000 keys | Ratio |
  | --- | --- | --- | --- |
  | aggregate | 33.7 ms, 34.4 ms | 38.7 ms, 39.6 ms | 1.15x, 1.15x |
  | join | 23.6 ms, 27.0 ms | 28.8 ms, 28.3 ms | 1.22x, 1.05x |
  | top-1 | 31.6 ms, 31.2 ms | 41.6 ms, 41.7 ms | 1.32x, 1.34x |
