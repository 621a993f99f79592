machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1
figures:
  - { name: "append: On 50,000,000 rows", unit: millis, ours: 16.3823, against: { name: "On 5,000,000 rows", value: 16.0923 }, goal: 0.5 }
  - { name: "deduplicate: On 50,000,000 rows", unit: millis, ours: 31.3292, against: { name: "On 5,000,000 rows", value: 31.4096 }, goal: 0.5 }
  - { name: "partial-update: On 50,000,000 rows", unit: millis, ours: 39.2431, against: { name: "On 5,000,000 rows", value: 34.1975 }, goal: 0.5 }
  - { name: "aggregation: On 50,000,000 rows", unit: millis, ours: 39.0216, against: { name: "On 5,000,000 rows", value: 39.5181 }, goal: 0.5 }
  - { name: "first-row: On 50,000,000 rows", unit: millis, ours: 67.006, against: { name: "On 5,000,000 rows", value: 50.4223 }, goal: 0.5 }
  - { name: "changelog: On 50,000,000 rows", unit: millis, ours: 95.9468, against: { name: "On 5,000,000 rows", value: 70.4156 }, goal: 0.5 }
  - { name: "deletion-vector: On 50,000,000 rows", unit: millis, ours: 68.1198, against: { name: "On 5,000,000 rows", value: 58.8547 }, goal: 0.5 }
  - { name: "dynamic-bucket: On 50,000,000 rows", unit: millis, ours: 75.3262, against: { name: "On 5,000,000 rows", value: 31.478 }, goal: 0.5 }
  - { name: "cross-partition: On 50,000,000 rows", unit: millis, ours: 121.596, against: { name: "On 5,000,000 rows", value: 66.0118 }, goal: 0.5 }
details: |
  | A commit of 1000 rows: median, mean | On 5,000,000 rows | On 50,000,000 rows | Ratio | Live files |
  | --- | --- | --- | --- | --- |
  | append | 16.1 ms, 19.4 ms | 16.4 ms, 19.8 ms | 1.02x, 1.02x | 8, 8 |
  | deduplicate | 31.4 ms, 32.0 ms | 31.3 ms, 30.6 ms | 1.00x, 0.96x | 9, 11 |
  | partial-update | 34.2 ms, 34.7 ms | 39.2 ms, 49.6 ms | 1.15x, 1.43x | 9, 11 |
  | aggregation | 39.5 ms, 39.2 ms | 39.0 ms, 46.3 ms | 0.99x, 1.18x | 9, 11 |
  | first-row | 50.4 ms, 52.0 ms | 67.0 ms, 67.2 ms | 1.33x, 1.29x | 2, 4 |
  | changelog | 70.4 ms, 71.2 ms | 95.9 ms, 96.2 ms | 1.36x, 1.35x | 9, 12 |
  | deletion-vector | 58.9 ms, 59.7 ms | 68.1 ms, 72.5 ms | 1.16x, 1.21x | 9, 12 |
  | dynamic-bucket | 31.5 ms, 43.9 ms | 75.3 ms, 83.2 ms | 2.39x, 1.89x | 13, 87 |
  | cross-partition | 66.0 ms, 68.4 ms | 122 ms, 126 ms | 1.84x, 1.84x | 16, 104 |
