machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 0.2
figures:
  - { name: 1 of 50 fields, unit: millis, ours: 13.9549, against: { name: the unpruned read, value: 1461.16 }, goal: 5 }
details: |
  | The sum of 1 of 50 fields, in 100,000 rows | Time | CPU time | Against pruned |
  | --- | --- | --- | --- |
  | Shredded, pruned | 14.0 ms | 15.7 ms | 1.00x, 1.00x |
  | Shredded, unpruned | 1.46 s | 2.77 s | 104.7x, 176.7x |
  | Not shredded | 296 ms | 328 ms | 21.2x, 20.9x |
  | Parsing and writing, shredded | 3.66 s | 6.53 s |  |
  | Parsing and writing, plain | 1.82 s | 3.19 s |  |
