machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.2
figures:
  - { name: "Mosaic: 10 columns, in a new process", unit: millis, ours: 157.12, against: { name: Parquet, value: 320.949 }, goal: 2 }
  - { name: "Mosaic: 10 other columns, after that", unit: millis, ours: 26.4719, against: { name: Parquet, value: 76.4027 }, goal: 2 }
details: |
  | 4,000 rows of 10,000 columns: time, CPU time | Mosaic | Parquet | Parquet / Mosaic |
  | --- | --- | --- | --- |
  | A commit of 1,000 rows | 3.32 s, 3.91 s | 3.63 s, 4.30 s | 1.09x, 1.10x |
  | 10 columns, in a new process | 157 ms, 227 ms | 321 ms, 493 ms | 2.04x, 2.17x |
  | 10 other columns, after that | 26.5 ms, 28.4 ms | 76.4 ms, 89.9 ms | 2.89x, 3.17x |
