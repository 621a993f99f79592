machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.4
figures:
  - { name: append-load, unit: millis, ours: 739.102, against: { name: paimon-rust, value: 1310.8 }, goal: 2, charted: true }
  - { name: append-scan, unit: millis, ours: 135.698, against: { name: paimon-rust, value: 382.326 }, goal: 2, charted: true }
  - { name: compacted-scan, unit: millis, ours: 171.951, against: { name: paimon-rust, value: 257.244 }, goal: 2, charted: true }
  - { name: compacted-group-by, unit: millis, ours: 26.8979, against: { name: paimon-rust, value: 75.419 }, goal: 2, charted: true }
  - { name: compacted-point-query, unit: millis, ours: 7.44571, against: { name: paimon-rust, value: 9.961 }, goal: 2, charted: true }
details: |
  | Time | Lochan | Java API | paimon-rust | DuckDB | Java API / Lochan | paimon-rust / Lochan | DuckDB / Lochan |
  | --- | --- | --- | --- | --- | --- | --- | --- |
  | append-load | 739 ms | 2.86 s | 1.31 s | 673 ms | 3.86x | 1.77x | 0.91x |
  | append-scan | 136 ms | 1.83 s | 382 ms | 137 ms | 13.5x | 2.82x | 1.01x |
  | compacted-scan | 172 ms | 984 ms | 257 ms | 158 ms | 5.72x | 1.50x | 0.92x |
  | compacted-group-by | 26.9 ms | 157 ms | 75.4 ms | 26.7 ms | 5.84x | 2.80x | 0.99x |
  | compacted-point-query | 7.4 ms | 29.1 ms | 10.0 ms | 6.1 ms | 3.91x | 1.34x | 0.82x |
