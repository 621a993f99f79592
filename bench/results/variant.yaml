machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.2
figures:
  - { name: 1 of 50 fields, unit: millis, ours: 14.1826, against: { name: the unpruned read, value: 1155.48 }, goal: 5 }
details: |
  | The sum of 1 of 50 fields, in 100,000 rows | Time | CPU time | Against pruned |
  | --- | --- | --- | --- |
  | Shredded, pruned | 14.2 ms | 17.1 ms | 1.00x, 1.00x |
  | Shredded, unpruned | 1.16 s | 2.25 s | 81.5x, 131.8x |
  | Not shredded | 184 ms | 310 ms | 13.0x, 18.2x |
  | Parsing and writing, shredded | 3.74 s | 6.82 s |  |
  | Parsing and writing, plain | 1.46 s | 2.51 s |  |
