machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.4
figures:
  - { name: append-load, unit: millis, ours: 1064.82, against: { name: paimon-rust, value: 1251.6 }, goal: 2, charted: true }
  - { name: append-scan, unit: millis, ours: 166.446, against: { name: paimon-rust, value: 349.577 }, goal: 2, charted: true }
  - { name: compacted-scan, unit: millis, ours: 163.486, against: { name: paimon-rust, value: 227.2 }, goal: 2, charted: true }
  - { name: compacted-group-by, unit: millis, ours: 31.2765, against: { name: paimon-rust, value: 56.884 }, goal: 2, charted: true }
  - { name: compacted-point-query, unit: millis, ours: 7.60366, against: { name: paimon-rust, value: 7.716 }, goal: 2, charted: true }
details: |
  | Time | Lochan | Java API | paimon-rust | DuckDB | Java API / Lochan | paimon-rust / Lochan | DuckDB / Lochan |
  | --- | --- | --- | --- | --- | --- | --- | --- |
  | append-load | 1.06 s | 2.40 s | 1.25 s | 662 ms | 2.25x | 1.18x | 0.62x |
  | append-scan | 166 ms | 738 ms | 350 ms | 133 ms | 4.44x | 2.10x | 0.80x |
  | compacted-scan | 163 ms | 819 ms | 227 ms | 158 ms | 5.01x | 1.39x | 0.97x |
  | compacted-group-by | 31.3 ms | 146 ms | 56.9 ms | 28.6 ms | 4.65x | 1.82x | 0.91x |
  | compacted-point-query | 7.6 ms | 20.1 ms | 7.7 ms | 4.5 ms | 2.65x | 1.01x | 0.59x |
