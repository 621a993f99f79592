machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1 --only lochan,command,http,port,rust
figures:
  - { name: "load, 100 rows", unit: millis, ours: 42.4123, against: { name: paimon-rust, value: 10.957 }, goal: 2, charted: true }
  - { name: "upsert, 100 rows", unit: millis, ours: 19.2208, against: { name: paimon-rust, value: 12.063 }, goal: 2, charted: true }
  - { name: "aggregate, 100 rows", unit: millis, ours: 8.40119, against: { name: paimon-rust, value: 6.437 }, goal: 2, charted: true }
  - { name: "point query, 100 rows", unit: millis, ours: 9.00853, against: { name: paimon-rust, value: 5.276 }, goal: 2, charted: true }
  - { name: "every row, 100 rows", unit: millis, ours: 8.42653, against: { name: paimon-rust, value: 5.315 }, goal: 2, charted: true }
  - { name: "load, 50,000 rows", unit: millis, ours: 88.7822, against: { name: paimon-rust, value: 58.946 }, goal: 2, charted: true }
  - { name: "upsert, 50,000 rows", unit: millis, ours: 27.5311, against: { name: paimon-rust, value: 15.636 }, goal: 2, charted: true }
  - { name: "aggregate, 50,000 rows", unit: millis, ours: 16.4636, against: { name: paimon-rust, value: 17.516 }, goal: 2, charted: true }
  - { name: "point query, 50,000 rows", unit: millis, ours: 10.8461, against: { name: paimon-rust, value: 8.358 }, goal: 2, charted: true }
  - { name: "every row, 50,000 rows", unit: millis, ours: 98.5711, against: { name: paimon-rust, value: 85.363 }, goal: 2, charted: true }
  - { name: "load, 500,000 rows", unit: millis, ours: 461.681, against: { name: paimon-rust, value: 518.2 }, goal: 2, charted: true }
  - { name: "upsert, 500,000 rows", unit: millis, ours: 53.2789, against: { name: paimon-rust, value: 39.228 }, goal: 2, charted: true }
  - { name: "aggregate, 500,000 rows", unit: millis, ours: 44.0937, against: { name: paimon-rust, value: 90.512 }, goal: 2, charted: true }
  - { name: "point query, 500,000 rows", unit: millis, ours: 10.5298, against: { name: paimon-rust, value: 15.854 }, goal: 2, charted: true }
  - { name: "every row, 500,000 rows", unit: millis, ours: 1112.09, against: { name: paimon-rust, value: 742.483 }, goal: 2, charted: true }
details: |
  | Time | Lochan | `lochan sql` | HTTP | The MySQL port | paimon-rust | paimon-rust / Lochan |
  | --- | --- | --- | --- | --- | --- | --- |
  | load, 100 rows | 22.4 ms | 20.0 ms | 42.4 ms | 26.3 ms | 11.0 ms | 0.49x |
  | upsert, 100 rows | 18.2 ms | 17.0 ms | 18.7 ms | 19.2 ms | 12.1 ms | 0.66x |
  | aggregate, 100 rows | 6.2 ms | 7.0 ms | 8.4 ms | 8.0 ms | 6.4 ms | 1.04x |
  | point query, 100 rows | 6.4 ms | 7.0 ms | 9.0 ms | 8.8 ms | 5.3 ms | 0.82x |
  | every row, 100 rows | 8.4 ms | 6.0 ms | 7.6 ms | 7.6 ms | 5.3 ms | 0.63x |
  | load, 50,000 rows | 76.6 ms | 75.0 ms | 88.8 ms | 74.1 ms | 58.9 ms | 0.77x |
  | upsert, 50,000 rows | 27.5 ms | 22.0 ms | 24.6 ms | 24.5 ms | 15.6 ms | 0.57x |
  | aggregate, 50,000 rows | 14.7 ms | 16.0 ms | 16.5 ms | 12.0 ms | 17.5 ms | 1.19x |
  | point query, 50,000 rows | 9.8 ms | 7.0 ms | 10.8 ms | 8.7 ms | 8.4 ms | 0.86x |
  | every row, 50,000 rows | 35.0 ms | 44.0 ms | 98.6 ms | 63.9 ms | 85.4 ms | 2.44x |
  | load, 500,000 rows | 402 ms | 382 ms | 419 ms | 462 ms | 518 ms | 1.29x |
  | upsert, 500,000 rows | 48.4 ms | 49.0 ms | 49.3 ms | 53.3 ms | 39.2 ms | 0.81x |
  | aggregate, 500,000 rows | 41.1 ms | 41.0 ms | 44.1 ms | 43.7 ms | 90.5 ms | 2.20x |
  | point query, 500,000 rows | 8.3 ms | 9.0 ms | 10.5 ms | 10.0 ms | 15.9 ms | 1.90x |
  | every row, 500,000 rows | 224 ms | 436 ms | 1.11 s | 617 ms | 742 ms | 3.32x |
