machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1 --only lochan,command,http,port,rust
figures:
  - { name: "load, 100 rows", unit: millis, ours: 35.5083, against: { name: paimon-rust, value: 14.894 }, goal: 2, charted: true }
  - { name: "upsert, 100 rows", unit: millis, ours: 18.6672, against: { name: paimon-rust, value: 16.663 }, goal: 2, charted: true }
  - { name: "aggregate, 100 rows", unit: millis, ours: 10.4454, against: { name: paimon-rust, value: 8.156 }, goal: 2, charted: true }
  - { name: "point query, 100 rows", unit: millis, ours: 8.98404, against: { name: paimon-rust, value: 7.934 }, goal: 2, charted: true }
  - { name: "every row, 100 rows", unit: millis, ours: 9.51536, against: { name: paimon-rust, value: 5.523 }, goal: 2, charted: true }
  - { name: "load, 50,000 rows", unit: millis, ours: 77.6215, against: { name: paimon-rust, value: 48.805 }, goal: 2, charted: true }
  - { name: "upsert, 50,000 rows", unit: millis, ours: 25.8094, against: { name: paimon-rust, value: 19.455 }, goal: 2, charted: true }
  - { name: "aggregate, 50,000 rows", unit: millis, ours: 15.053, against: { name: paimon-rust, value: 15.922 }, goal: 2, charted: true }
  - { name: "point query, 50,000 rows", unit: millis, ours: 11.052, against: { name: paimon-rust, value: 10.159 }, goal: 2, charted: true }
  - { name: "every row, 50,000 rows", unit: millis, ours: 87.0198, against: { name: paimon-rust, value: 66.953 }, goal: 2, charted: true }
  - { name: "load, 500,000 rows", unit: millis, ours: 422.109, against: { name: paimon-rust, value: 566.472 }, goal: 2, charted: true }
  - { name: "upsert, 500,000 rows", unit: millis, ours: 58.4131, against: { name: paimon-rust, value: 43.323 }, goal: 2, charted: true }
  - { name: "aggregate, 500,000 rows", unit: millis, ours: 43.1262, against: { name: paimon-rust, value: 81.711 }, goal: 2, charted: true }
  - { name: "point query, 500,000 rows", unit: millis, ours: 12.5553, against: { name: paimon-rust, value: 14.937 }, goal: 2, charted: true }
  - { name: "every row, 500,000 rows", unit: millis, ours: 1071.57, against: { name: paimon-rust, value: 555.454 }, goal: 2, charted: true }
details: |
  | Time | Lochan | `lochan sql` | HTTP | The MySQL port | paimon-rust | paimon-rust / Lochan |
  | --- | --- | --- | --- | --- | --- | --- |
  | load, 100 rows | 19.5 ms | 20.0 ms | 35.5 ms | 29.0 ms | 14.9 ms | 0.76x |
  | upsert, 100 rows | 12.2 ms | 12.0 ms | 18.7 ms | 17.9 ms | 16.7 ms | 1.37x |
  | aggregate, 100 rows | 5.2 ms | 6.0 ms | 9.2 ms | 10.4 ms | 8.2 ms | 1.57x |
  | point query, 100 rows | 6.2 ms | 5.0 ms | 9.0 ms | 8.4 ms | 7.9 ms | 1.29x |
  | every row, 100 rows | 6.5 ms | 6.0 ms | 9.5 ms | 7.0 ms | 5.5 ms | 0.85x |
  | load, 50,000 rows | 56.7 ms | 64.0 ms | 65.2 ms | 77.6 ms | 48.8 ms | 0.86x |
  | upsert, 50,000 rows | 17.0 ms | 16.0 ms | 24.4 ms | 25.8 ms | 19.5 ms | 1.14x |
  | aggregate, 50,000 rows | 8.3 ms | 8.0 ms | 14.8 ms | 15.1 ms | 15.9 ms | 1.92x |
  | point query, 50,000 rows | 6.2 ms | 5.0 ms | 11.0 ms | 11.1 ms | 10.2 ms | 1.65x |
  | every row, 50,000 rows | 28.5 ms | 29.0 ms | 87.0 ms | 63.6 ms | 67.0 ms | 2.35x |
  | load, 500,000 rows | 290 ms | 262 ms | 328 ms | 422 ms | 566 ms | 1.96x |
  | upsert, 500,000 rows | 41.0 ms | 36.0 ms | 58.4 ms | 49.4 ms | 43.3 ms | 1.06x |
  | aggregate, 500,000 rows | 43.1 ms | 39.0 ms | 42.3 ms | 41.4 ms | 81.7 ms | 1.89x |
  | point query, 500,000 rows | 6.3 ms | 8.0 ms | 12.6 ms | 10.1 ms | 14.9 ms | 2.39x |
  | every row, 500,000 rows | 152 ms | 401 ms | 1.07 s | 414 ms | 555 ms | 3.66x |
