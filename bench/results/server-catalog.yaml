machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1
figures:
  - { name: "Opening 5,000 tables", unit: millis, ours: 208.667, against: { name: the target, value: 1000 }, goal: 1 }
details: |
  | 5,000 tables in one database | Time |
  | --- | --- |
  | Catalogs, databases and tables, the first time | 209 ms |
  | The same again | 123 ms |
  | One table's details | 4.7 ms |
