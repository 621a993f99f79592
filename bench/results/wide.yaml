machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.2
figures:
  - { name: "Mosaic: 10 columns, in a new process", unit: millis, ours: 129.092, against: { name: Parquet, value: 328.638 }, goal: 2 }
  - { name: "Mosaic: 10 other columns, after that", unit: millis, ours: 23.7127, against: { name: Parquet, value: 76.6458 }, goal: 2 }
details: |
  | 4,000 rows of 10,000 columns: time, CPU time | Mosaic | Parquet | Parquet / Mosaic |
  | --- | --- | --- | --- |
  | A commit of 1,000 rows | 2.96 s, 3.68 s | 3.72 s, 4.54 s | 1.26x, 1.23x |
  | 10 columns, in a new process | 129 ms, 193 ms | 329 ms, 478 ms | 2.55x, 2.47x |
  | 10 other columns, after that | 23.7 ms, 28.4 ms | 76.6 ms, 93.2 ms | 3.23x, 3.28x |
