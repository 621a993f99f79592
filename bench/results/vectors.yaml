machine: 2 cores (AMD EPYC), 24 GiB, Node 20.20.2
flags: --scale 1
figures:
  - { name: "ivf-flat, recall", unit: recall, ours: 0.981, against: { name: the target, value: 0.95 }, goal: 1 }
  - { name: "ivf-flat, one at a time, against exact search", unit: rate, ours: 604.493, against: { name: exact search, value: 34.7421 }, goal: 10 }
  - { name: "ivf-flat, 500 at once, against exact search", unit: rate, ours: 2165.91, against: { name: exact search, value: 91.4539 }, goal: 10 }
  - { name: "ivf-flat, one at a time, against PyPaimon", unit: rate, ours: 604.493, against: { name: PyPaimon, value: 37.2641 }, goal: 2, charted: true }
  - { name: "ivf-flat, 500 at once, against PyPaimon", unit: rate, ours: 2165.91, against: { name: PyPaimon, value: 1345.33 }, goal: 2, charted: true }
details: |
  | The nearest 10 | Build | Recall | Queries/s, one at a time | CPU each | Queries/s, 500 at once | CPU each |
  | --- | --- | --- | --- | --- | --- | --- |
  | Exact |  | 1.000 | 35 | 30.03 ms | 91 | 11.05 ms |
  | `ivf-flat`, `ivf.nprobe=4` | 9.90 s (CPU 11.55 s) | 0.981 | 604 | 1.99 ms | 2166 | 0.50 ms |
  | The same, by PyPaimon |  | 0.981 | 37 | 28.32 ms | 1345 | 1.20 ms |
